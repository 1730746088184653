//! Seeded patterns, flags and trees, for which `everfind grep` must print what `rg` prints.

use bstr::{BString, ByteSlice};
use fastrand::Rng;

use super::git;
use crate::support::{Run, Runnable, Tree};

const FOLDERS: [&str; 9] =
    ["", "", "src/", "src/deep/", "src.d/", "build/", "build/keep/", ".config/", "node_modules/m/"];
const NAMES: [&str; 9] =
    ["a.rs", "B.rs", "lib.py", "x.log", "keep.log", ".env", ".hide.rs", "two words.md", "한글.txt"];
const WORDS: [&str; 12] =
    ["foo", "Foo", "FOO", "bar", "foobar", "foo_bar", "a.b", "f(x)", "é", "É", "12", "-n"];
const RULES: [&str; 12] = [
    "*.log",
    "!keep.log",
    "build/",
    "!build/",
    "deep",
    "a.rs",
    "!a.rs",
    "!.env",
    "!.config",
    "node_modules",
    "*.py",
    "keep",
];
const PATTERNS: [&str; 14] = [
    "foo", "Foo", "foo|bar", r"\bbar", "^foo", "bar$", "a.b", r"\d+", "é", "", "f(x)", "fo*",
    r"\w+ \w+", "absent",
];
const MULTILINE_PATTERNS: [&str; 3] = [r"foo\n", r"bar\s+foo", r"\w\n\w"];
const FLAGS: &str = "-i,-s,-S,-F,-w,-x,-v,-n,-N,-l,-c,-o,-m1,-m2,-q,-A1,-B2,-C1,-H,-I,-a,-u,-uu,-uuu,\
    -g *.rs,-g !*.rs,-g !src,-g src/**,-g *.log,-g *,--iglob b.RS,-t rust,-t py,-T rust,--hidden,\
    --no-ignore,--no-ignore-vcs,--no-ignore-dot,--json,--vimgrep,--column,--heading,--no-heading,\
    --color always,--null,--max-columns 12,--count-matches,--files-without-match,--binary,-e bar";
const PATHS: [&str; 12] = [
    "",
    "",
    "",
    "",
    ".",
    "src",
    "./src/",
    "src build",
    ".config",
    "missing src",
    "FILE",
    "FILE FILE src",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn text(rng: &mut Rng) -> Vec<u8> {
    let end = if rng.u8(..8) == 0 { "\r\n" } else { "\n" };
    let line = |_| {
        let words: Vec<_> = (0..rng.usize(..5)).map(|_| pick(rng, &WORDS)).collect();
        words.join(" ") + end
    };
    let text: String = (0..9).map(line).collect();
    match rng.u8(..14) {
        0 => Vec::new(),
        1 => text.trim_end().into(),
        2 => format!("\u{feff}{text}").into(),
        3 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        4 => format!("{text}\0{text}").into(),
        5 => [b"caf\xe9 ", text.as_bytes()].concat(),
        _ => text.into(),
    }
}

/// Fills the tree, and returns its files.
fn fill(tree: &Tree, rng: &mut Rng) -> Vec<String> {
    if rng.u8(..4) > 0 {
        git(tree, &["init", "--quiet", "--template="]);
    }
    FOLDERS.iter().for_each(|folder| tree.mkdir(folder));
    let files: Vec<_> =
        (0..30).map(|_| [pick(rng, &FOLDERS), pick(rng, &NAMES)].concat()).collect();
    files.iter().for_each(|file| tree.write(file, text(rng)));
    for name in [".gitignore", ".gitignore", ".gitignore", ".ignore", ".ignore", ".rgignore"] {
        let rules: Vec<_> = (0..rng.usize(..4)).map(|_| pick(rng, &RULES)).collect();
        tree.write([pick(rng, &["", "", "src/"]), name].concat(), rules.join("\n"));
    }
    tree.symlink(tree.path(&files[0]), "link.rs");
    tree.symlink("src", "linked");
    files
}

fn arguments(rng: &mut Rng, files: &[String]) -> Vec<String> {
    let flags: Vec<_> = FLAGS.split(',').collect();
    let mut chosen: Vec<_> = (0..rng.usize(..5)).map(|_| pick(rng, &flags)).collect();
    // Here these overrule -u and -t in any order; in ripgrep, only if they come later.
    chosen.sort_by_key(|flag| matches!(*flag, "-a" | "-T rust"));
    let mut arguments = vec!["--sort", "path"];
    arguments.extend(chosen.iter().flat_map(|flag| flag.split(' ')));
    match rng.u8(..8) {
        0 | 1 if !arguments.contains(&"-e") => arguments.push("--files"),
        2 => arguments.extend(["-U", "-e", pick(rng, &MULTILINE_PATTERNS)]),
        _ => arguments.extend(["-e", pick(rng, &PATTERNS)]),
    }
    for path in pick(rng, &PATHS).split_whitespace() {
        arguments.push(if path == "FILE" { &files[rng.usize(..files.len())] } else { path });
    }
    arguments.into_iter().map(String::from).collect()
}

/// The exit status and the output, less the times in JSON.
fn outcome(run: Run) -> (Option<i32>, BString) {
    let mut output = Vec::new();
    for line in run.bytes.lines_with_terminator() {
        let mut rest = line;
        while let Some((before, time)) = rest.split_once_str(r#""elapsed"#) {
            output.extend_from_slice(before);
            rest = time.split_once_str("}").unwrap().1;
        }
        output.extend_from_slice(rest);
    }
    (run.code, output.into())
}

#[test]
fn grep_prints_what_ripgrep_prints() {
    let seeds = std::env::var("GREP_TEST_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    let mut differences = Vec::new();
    for seed in 0..seeds {
        let (tree, rng) = (Tree::new(), &mut Rng::with_seed(seed));
        let version = tree.program("rg").arg("--version").output().expect("this test needs rg");
        let major =
            version.stdout.split_str(".").next().unwrap().trim_start_with(|c| !c.is_numeric());
        let is_current = major.to_str().unwrap().parse::<u32>().unwrap() >= 15;
        let files = fill(&tree, rng);
        for _ in 0..40 {
            let arguments = arguments(rng, &files);
            if !is_current && has_changed_in_ripgrep(&arguments) {
                continue;
            }
            let ours = outcome(tree.command(["grep"]).args(&arguments).run());
            let theirs = outcome(tree.program("rg").arg("--no-config").args(&arguments).run());
            if ours != theirs {
                differences.push(format!("seed {seed}: {arguments:?}\n{ours:?}\n{theirs:?}"));
            }
        }
    }
    assert!(differences.is_empty(), "everfind, then rg:\n{}", differences.join("\n\n"));
}

/// Whether a ripgrep before 15 may answer otherwise.
fn has_changed_in_ripgrep(arguments: &[String]) -> bool {
    let has = |flags: &[&str]| arguments.iter().any(|argument| flags.contains(&argument.as_str()));
    arguments.iter().filter(|argument| argument.starts_with("-u")).count() > 1
        || has(&["--json", "-U", "-m1", "-m2", "-w", "--files-without-match", "--count-matches"])
        || (has(&["-C1"]) && has(&["-A1", "-B2"]))
        || (has(&["-l", "-c"]) && has(&["--files", "-o"]))
}
