//! Replays the answers that were recorded from Everything 1.5.

use std::fs::{self, FileTimes};
use std::time::{Duration, SystemTime};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::set_times;
use crate::support::Tree;

/// Slips that Everything answers with nothing or with everything, and we with an error.
const REFUSED: [&str; 8] = [
    "file: size:> 100mb",
    "lib size:abc",
    "lib dm:notadate",
    "lib dm:2024-13-45",
    "regex:(",
    "main || lib",
    "lib|",
    "|lib",
];

/// Answers that hold only under Everything's reading of paths, brackets and operator words.
const ONLY_EVERYTHING: &[&str] = &[
    "main AND test",
    "main OR lib",
    "main NOT test",
    "main && test",
    "(main|lib)",
    "file[12].log",
    r"src\*\",
    r".\src",
];

/// Globs that we read as agents do, each with a recorded query that has our answer.
const GLOBS: [(&str, &[&str]); 4] = [
    ("src/**/*.rs", &[r"src\**.rs"]),
    (r"{root}\src\**\*.rs", &[r"src\**.rs"]),
    ("**/main.rs", &["wfn:main.rs"]),
    ("*.{rs,js}", &["*.rs", "*.js"]),
];

#[test]
fn every_recorded_answer_is_ours_too() {
    let recording: Value = serde_json::from_str(include_str!("recorded.json")).unwrap();
    let cases = recording["cases"].as_array().unwrap();
    let tree = plant(recording["tree"].as_array().unwrap());
    let answer =
        |case: &Value| -> Vec<String> { serde_json::from_value(case["expect"].clone()).unwrap() };
    let recorded =
        |query: &&str| answer(cases.iter().find(|case| case["query"] == *query).unwrap());

    let mut wrong = Vec::new();
    // A process is slow to start under Wine, so Windows takes its own cases and a fifth of the rest.
    let is_due = |(at, case): &(usize, &Value)| match case["windows_only"] == true {
        true => cfg!(windows),
        false => !cfg!(windows) || at % 5 == 0,
    };
    for (_, case) in cases.iter().enumerate().filter(is_due) {
        let written = case["query"].as_str().unwrap();
        let query = written.replace("{root}", tree.root().to_str().unwrap());
        if REFUSED.contains(&written) {
            let run = tree.run(["search", "--dialect", "everything", "--", &query]);
            assert!(run.error().contains("at column"), "{query}");
            continue;
        }
        let mut expected = match GLOBS.iter().find(|(glob, _)| *glob == written) {
            Some((_, alike)) => alike.iter().flat_map(recorded).collect(),
            None => answer(case),
        };
        let is_ours_too = !ONLY_EVERYTHING.contains(&written);
        for dialect in ["everything"].into_iter().chain(is_ours_too.then_some("everfind")) {
            let flags = [flags(&case["options"]), vec!["--dialect", dialect]].concat();
            let mut found = tree.search_with(&query, &flags).paths();
            if case["options"]["sort"].is_null() {
                found.sort();
                expected.sort();
            }
            if found != expected {
                wrong.push(format!("{written} {flags:?}\n  {found:?}\n  {expected:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "ours, then Everything's:\n{}", wrong.join("\n"));
}

fn flags(options: &Value) -> Vec<&str> {
    let switches = [
        ("match_case", "--case"),
        ("match_path", "--match-path"),
        ("match_diacritics", "--diacritics"),
        ("whole_word", "--whole-word"),
        ("regex", "--regex"),
    ];
    let set = switches.into_iter().filter(|(option, _)| options[option] == true);
    let mut flags: Vec<_> = set.map(|(_, flag)| flag).collect();
    if let Some(key) = options["sort"].as_str() {
        flags.extend([
            "--sort",
            key,
            if options["descending"] == true { "--desc" } else { "--asc" },
        ]);
    }
    flags
}

fn plant(entries: &[Value]) -> Tree {
    // In this zone it is about noon, so no midnight passes during the test.
    let now = SystemTime::now();
    let hour = now.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs() / 3600 % 24;
    let zone = format!("NOON{}", hour as i64 - 12);
    let tree = Tree::new().with_env("TZ", &zone);
    let instant = |time: &Value| -> SystemTime {
        let Some(local) = time.as_str() else {
            return now - Duration::from_hours(24 * time["days_ago"].as_u64().unwrap());
        };
        let local: DateTime = local.parse().unwrap();
        TimeZone::posix(&zone).unwrap().to_timestamp(local).unwrap().try_into().unwrap()
    };

    for entry in entries {
        let path = entry["path"].as_str().unwrap();
        match (entry["content"].as_str(), entry["size"].as_u64()) {
            _ if entry["kind"] == "folder" => tree.mkdir(path),
            (Some(content), _) => tree.write(path, content),
            (None, size) => tree.write_sized(path, size.unwrap()),
        }
    }
    for entry in entries {
        let path = tree.path(entry["path"].as_str().unwrap());
        let modified = instant(&entry["modified"]);
        let accessed = entry.get("accessed").map_or(modified, instant);
        let times = FileTimes::new().set_modified(modified).set_accessed(accessed);
        #[cfg(windows)]
        let times = std::os::windows::fs::FileTimesExt::set_created(times, modified);
        set_times(&path, times);
        for letter in entry["attributes"].as_str().unwrap_or_default().chars() {
            if letter == 'R' {
                let mut permissions = fs::metadata(&path).unwrap().permissions();
                permissions.set_readonly(true);
                fs::set_permissions(&path, permissions).unwrap();
            } else if cfg!(windows) {
                let mut attrib = tree.program("attrib");
                assert!(attrib.arg(format!("+{letter}")).arg(&path).status().unwrap().success());
            }
        }
    }
    tree
}
