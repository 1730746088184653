//! Replays runs that were recorded from es.exe, and compares every byte.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use serde::Deserialize;

use crate::support::{Runnable, Tree};

#[derive(Deserialize)]
struct Recording {
    tree: Vec<Entry>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Entry {
    path: String,
    size: u64,
    modified: String,
}

#[derive(Deserialize)]
struct Case {
    args: Vec<String>,
    exit: i32,
    stdout: String,
    #[serde(default)]
    stderr: String,
    file: Option<String>,
    help_follows_on: Option<String>,
}

/// The recorded tree, as an added folder.
pub fn tree() -> Tree {
    let (tree, entries) = (Tree::new(), recording().tree);
    for Entry { path, size, .. } in &entries {
        match path.strip_suffix('/') {
            Some(folder) => tree.mkdir(folder),
            None => tree.write_sized(path, *size),
        }
    }
    for Entry { path, modified, .. } in &entries {
        let instant: jiff::Timestamp = modified.parse().unwrap();
        set_modified(&tree.path(path), instant.try_into().unwrap());
    }
    // Wine makes a name with a dot before it hidden, and Windows does not.
    if cfg!(windows) {
        tree.program("attrib").args(["+h", ".hidden"]).run();
    }
    tree.run(["index", "add", "."]).success();
    tree
}

fn set_modified(path: &Path, time: SystemTime) {
    let mut options = File::options();
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        const OPENS_FOLDERS: u32 = 0x0200_0000;
        options.write(true).custom_flags(OPENS_FOLDERS);
    }
    options.read(true).open(path).unwrap().set_modified(time).unwrap();
}

fn recording() -> Recording {
    serde_json::from_str(include_str!("recorded.json")).unwrap()
}

/// What ES wrote on Windows, as it is to be written on this system.
fn expected(recorded: &str, root: &str) -> String {
    let is_json = recorded.starts_with("[{");
    if cfg!(windows) {
        return recorded
            .replace("{root}", &if is_json { root.replace('\\', r"\\") } else { root.into() });
    }
    let date = regex::Regex::new(r"\d+/\d+/\d{4} \d+:\d\d:\d\d [AP]M").unwrap();
    let text = date.replace_all(recorded, |found: &regex::Captures| {
        jiff::civil::DateTime::strptime("%m/%d/%Y %I:%M:%S %p", &found[0]).unwrap().to_string()
    });
    // A date that is wider than its column takes a space from the next one's padding.
    let text = match recorded.starts_with(char::is_numeric) && recorded.contains("M  ") {
        true => {
            let widen = |(old, new): (&str, &str)| {
                let (date, rest) = new.split_at(19);
                format!("{date}{}{rest}\r\n", " ".repeat(old.len() - new.len()))
            };
            recorded.lines().zip(text.lines()).map(widen).collect()
        }
        false => text.into_owned(),
    };
    text.replace(if is_json { r"\\" } else { r"\" }, "/")
        .replace("\r\n", "\n")
        .replace("{root}", root)
}

/// Replays every other run, so that two tests share the work.
fn replay(half: usize) {
    let tree = tree();
    let (root, out) = (tree.text(""), tree.outside("out"));
    let help = tree.run(["es", "-h"]).success().stdout;
    let mut wrong = Vec::new();
    for case in recording().cases.iter().skip(half).step_by(2) {
        let spelled =
            |it: &String| it.replace("{root}", &root).replace("{out}", out.to_str().unwrap());
        let run = tree.command(["es", "-cp", "65001"]).args(case.args.iter().map(spelled)).run();
        let file = fs::read_to_string(&out).ok().inspect(|_| fs::remove_file(&out).unwrap());
        let stdout =
            case.help_follows_on.as_ref().map_or(expected(&case.stdout, &root), |_| help.clone());
        let recorded_file = case.file.as_ref().map(|it| expected(it, &root));
        let wanted = (Some(case.exit), stdout, expected(&case.stderr, &root), recorded_file);
        let found = (run.code, run.stdout, run.stderr, file);
        if found != wanted {
            wrong.push(format!("{:?}\n   found {found:?}\n  wanted {wanted:?}", case.args));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_even_runs_agree() {
    replay(0);
}

#[test]
fn the_odd_runs_agree() {
    replay(1);
}
