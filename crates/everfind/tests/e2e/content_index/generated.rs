//! Seeded files, edits, faults and patterns, for which the answers must be those of `rg`, and of an
//! everfind that has no content index.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{files_read, index_contents, segments};
use crate::support::{Mcp, Runnable, Tree, wait_until};

const FOLDERS: [&str; 4] = ["a", "b", "b/deep", "c"];
/// Each is cased, folded or composed in a way of its own. The third from last has a Kelvin sign.
#[rustfmt::skip]
const WORDS: [&str; 24] = [
    "mutex_lock", "Mutex", "unlock(", "x.y[0]", "a_b", "12345", "color", "colour", "Straße",
    "STRASSE", "ſtop", "ΟΔΟΣ", "οδος", "Отчёт", "İstanbul", "ıslak", "résumé", "re\u{301}sume",
    "ﬁnal", "보고서", "合同书", "\u{212A}elvin", "ǅungla", "\u{1112}\u{1161}\u{11AB}글",
];
/// The size of the blocks in which a file is read.
const BLOCK: usize = 64 << 10;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn text(rng: &mut Rng) -> Vec<u8> {
    let word = |_| [pick(rng, &WORDS), pick(rng, &[" ", " ", "", "\n", "\r\n"])].concat();
    let text: String = (0..5).map(word).collect();
    match rng.u8(..16) {
        0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => format!("{text}\0\u{1}{text}").into(),
        3 => [b"r\xe9sum\xe9 ", text.as_bytes()].concat(),
        4 => text.to_uppercase().into(),
        // A word lies across the end of a block.
        5 | 6 => [&"-\n".repeat(BLOCK / 2)[rng.usize(1..12)..], &text].concat().into(),
        7 => format!("{text}{}\0{text}", "-\n".repeat(BLOCK)).into(),
        _ => text.into(),
    }
}

/// A part of a word, in any case.
fn literal(rng: &mut Rng) -> String {
    let word: Vec<char> = pick(rng, &WORDS).chars().collect();
    let part: String = word[rng.usize(..2)..word.len() - rng.usize(..2)].iter().collect();
    match rng.u8(..5) {
        0 => part.to_uppercase(),
        1 => part.to_lowercase(),
        _ => part,
    }
}

fn regex(rng: &mut Rng, depth: u8) -> String {
    if depth == 0 {
        let literal = literal(rng);
        let escape = |c: char| match rng.u8(..24) {
            0 => ".".to_owned(),
            1 => format!(r"[q\x{{{:x}}}]", u32::from(c)),
            2 if c.is_alphabetic() => format!("{c}{}", pick(rng, &["?", "+", "*"])),
            _ if ".[(".contains(c) => format!(r"\{c}"),
            _ => c.into(),
        };
        return literal.chars().map(escape).collect();
    }
    let (a, b) = (regex(rng, depth - 1), regex(rng, depth - 1));
    match rng.u8(..10) {
        0 | 1 => format!("({a}|{b})"),
        2 => format!("{a}{}{b}", pick(rng, &[".*", r"\s*", " ?", r"[\w\s]+"])),
        3 => format!("({a}){}{b}", pick(rng, &["?", "*", "{0,2}"])),
        4 => format!("({a}){}", pick(rng, &["+", "{1,2}"])),
        5 => format!("{}{a}", pick(rng, &["^", r"\b", "(?i)"])),
        _ => a,
    }
}

struct World {
    tree: Tree,
    rng: Rng,
    files: Vec<String>,
}

impl World {
    fn write_new_file(&mut self) {
        let name = format!("{}/{}.txt", pick(&mut self.rng, &FOLDERS), self.rng.u32(..));
        self.tree.write(&name, text(&mut self.rng));
        self.files.push(name);
    }

    fn edit(&mut self) {
        let World { tree, rng, files } = self;
        let (at, other) = (rng.usize(..files.len()), rng.usize(..files.len()));
        let (file, path) = (files[at].clone(), tree.path(&files[at]));
        match rng.u8(..7) {
            0 => tree.write(&file, text(rng)),
            // The same size and modified time.
            1 | 2 => {
                let (before, mut bytes) = (path.metadata().unwrap(), text(rng));
                // Not one long line: a searcher whose buffer has grown sees a late NUL sooner.
                bytes.resize(before.len() as usize, b'\n');
                tree.write(&file, bytes);
                let file = fs::File::options().write(true).open(path).unwrap();
                file.set_modified(before.modified().unwrap()).unwrap();
            }
            3 if at != other => swap(tree, &file, &files[other]),
            4 => {
                swap(tree, "a", "c");
                for name in files.iter_mut().filter(|name| !name.starts_with('b')) {
                    name.replace_range(..1, if name.starts_with('a') { "c" } else { "a" });
                }
            }
            5 => {
                let link = format!("b/{}.txt", rng.u32(..));
                fs::hard_link(path, tree.path(&link)).unwrap();
                tree.write(&link, text(rng));
                files.push(link);
            }
            _ => self.write_new_file(),
        }
    }

    fn kill_daemon(&self) {
        let pid = self.tree.status()["daemon"]["pid"].to_string();
        Command::new("sh").args(["-c", r#"kill -9 "$0""#, &pid]).run().success();
        wait_until("the daemon is gone", || self.tree.status()["daemon"]["pid"].is_null());
    }

    fn damage_a_segment(&mut self) {
        let Some(segment) = self.rng.choice(segments(&self.tree)) else { return };
        let mut bytes = fs::read(&segment).unwrap();
        let at = self.rng.usize(..bytes.len());
        if self.rng.bool() {
            bytes[at] ^= 0x55
        } else {
            bytes.truncate(at)
        }
        fs::write(segment, bytes).unwrap();
    }

    fn compare_with_ripgrep(&mut self, context: &str) {
        let rng = &mut self.rng;
        let flag = pick(rng, &["-s", "-i", "-i", "-S", "-ai", "-Ui", "-ic", "--binary"]);
        let arguments = ["--sort", "path", "-n", flag, "-e", &regex(rng, 2)];
        let ours = self.tree.command(["grep"]).args(arguments).run();
        let theirs = self.tree.program("rg").arg("--no-config").args(arguments).run();
        assert_eq!((ours.code, ours.bytes), (theirs.code, theirs.bytes), "{context} {arguments:?}");
    }

    fn call(&mut self) -> (&'static str, Value) {
        let rng = &mut self.rng;
        let (a, b, regex) = (literal(rng), literal(rng), regex(rng, 1));
        let query = match rng.u8(..10) {
            0 => format!(r#"content:"{a}""#),
            1 => format!(r#"content:"{a}"|content:"{b}""#),
            2 => format!(r#"content:"{a}" !content:"{b}""#),
            3 => format!(r#"{}:content:"{a}""#, pick(rng, &["case", "diacritics", "ww"])),
            4 => format!(r#"regex:content:"{regex}""#),
            _ => {
                let (ignore_case, multiline) = (rng.bool(), rng.u8(..4) == 0);
                let arguments =
                    json!({ "pattern": regex, "ignore_case": ignore_case, "multiline": multiline });
                return ("everything_grep", arguments);
            }
        };
        ("everything_search", json!({ "query": query, "limit": 100 }))
    }
}

fn swap(tree: &Tree, a: &str, b: &str) {
    [(a, "aside"), (b, a), ("aside", b)].iter().for_each(|(from, to)| tree.rename(from, to));
}

fn server_without_index(tree: &Tree) -> Mcp {
    let home = tree.outside("other-state");
    tree.write(home.join("config.toml"), "content_index_mb = 0");
    let mut command = tree.command(["mcp", "--root", &tree.text("")]);
    command.env("EVERFIND_HOME", home).env("EVERFIND_NO_DAEMON", "1");
    Mcp::start(&mut command, tree.root()).initialized()
}

/// The answer, less the note that counts the files read.
fn answer(server: &mut Mcp, (tool, arguments): &(&str, Value)) -> Value {
    let mut answer = server.call(tool, arguments.clone()).payload().clone();
    if let Some(notes) = answer["notes"].as_array_mut() {
        notes.retain(|note| !note.as_str().unwrap().starts_with("Read "));
    }
    answer
}

#[test]
fn the_answers_are_those_without_an_index() {
    for seed in 0..std::env::var("CONTENT_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap()) {
        // With an odd seed, most folders have no watch.
        let tree = Tree::with_files(FOLDERS.map(|folder| format!("{folder}/")));
        let tree = if seed % 2 == 1 { tree.with_env("EVERFIND_MAX_WATCHES", "2") } else { tree };
        let mut world = World { tree, rng: Rng::with_seed(seed), files: Vec::new() };
        (0..40).for_each(|_| world.write_new_file());
        index_contents(&world.tree);
        assert!(files_read(&world.tree, "content:absent") < 30, "the index rules files out");

        let (mut server, mut oracle) = (world.tree.mcp(), server_without_index(&world.tree));
        for round in 0..8 {
            let context = format!("seed {seed}, round {round}:");
            (0..3).for_each(|_| world.edit());
            match round {
                2 => world.kill_daemon(),
                4 => world.damage_a_segment(),
                1 | 5 => index_contents(&world.tree),
                _ => {}
            }
            (0..2).for_each(|_| world.edit());
            (0..4).for_each(|_| world.compare_with_ripgrep(&context));
            for _ in 0..10 {
                let call = world.call();
                let (ours, theirs) = (answer(&mut server, &call), answer(&mut oracle, &call));
                assert_eq!(ours, theirs, "{context} {call:?}");
            }
        }
    }
}
