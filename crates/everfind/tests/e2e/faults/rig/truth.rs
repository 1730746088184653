//! Compares everfind's answers with what `find` sees.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use everfind_query::Flags;
use serde_json::Value;

use crate::support::{Runnable, Tree, wait_until};

/// Files over this size are counted by a query of their own, which only the index can answer.
const BIG: u64 = 20;

/// The whole tree is answered `live`, and rightly, at the first asking.
#[track_caller]
pub fn assert_live(tree: &Tree) {
    assert_live_in(tree, tree.root());
}

#[track_caller]
pub fn assert_live_in(tree: &Tree, scope: &Path) {
    assert!(is_live_and_true(tree, scope), "the answer is not live: {}", tree.status());
}

/// No answer is wrong and `live`, and in the end one is `live`.
#[track_caller]
pub fn assert_settles(tree: &Tree) {
    wait_until("the answer is live", || is_live_and_true(tree, tree.root()));
}

/// Panics if a `live` answer is wrong, or another kind has no note to say why.
#[track_caller]
pub fn is_live_and_true(tree: &Tree, scope: &Path) -> bool {
    let scope = scope.to_str().unwrap();
    // Asked first, so that the walk gives the daemon no time to catch up.
    let big = tree.search_with(&format!("file: size:>{BIG}"), &["--in", scope, "--limit", "1"]);
    let all = tree.search_with("", &["--in", scope, "--long"]);
    let found = find(tree, scope);

    if all.freshness() == "live" {
        let items = all.json["items"].as_array().unwrap();
        let listed: BTreeSet<Entry> = items.iter().map(Entry::of).collect();
        let missing: Vec<_> = found.difference(&listed).take(5).collect();
        let extra: Vec<_> = listed.difference(&found).take(5).collect();
        assert!(listed == found, "a live answer lacks {missing:#?} and has {extra:#?}");
        assert_eq!(all.total(), found.len() as u64, "a live answer has doubles");
    }
    if big.freshness() == "live" {
        let expected = found.iter().filter(|entry| entry.size > Some(BIG)).count();
        assert_eq!(big.total(), expected as u64, "a live answer has old sizes");
    }
    [big, all].iter().all(|answer| {
        let is_explained = !answer.notes().is_empty() || answer.json["checkedAt"].is_string();
        assert!(answer.freshness() == "live" || is_explained, "{}", answer.json);
        answer.freshness() == "live"
    })
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    path: String,
    /// `None` for a folder.
    size: Option<u64>,
    modified: Option<i64>,
    read_only: bool,
}

impl Entry {
    fn of(item: &Value) -> Entry {
        let attributes = item["attributes"].as_str().unwrap().trim_start_matches("0x");
        let flags = Flags::from_bits_retain(u32::from_str_radix(attributes, 16).unwrap());
        let modified = item["dateModified"].as_str().map(|date| date.parse().unwrap());
        let path = item["path"].as_str().unwrap();
        Entry {
            path: path.into(),
            size: item["size"].as_u64().filter(|_| !flags.is_folder()),
            modified: modified.map(jiff::Timestamp::as_second).filter(|_| !is_closed(path)),
            read_only: flags.contains(Flags::READ_ONLY),
        }
    }
}

/// A folder that may not be read cannot be watched, so `live` does not vouch for its own date.
fn is_closed(path: &str) -> bool {
    Path::new(path)
        .symlink_metadata()
        .is_ok_and(|entry| entry.is_dir() && entry.mode() & 0o400 == 0)
}

fn find(tree: &Tree, scope: &str) -> BTreeSet<Entry> {
    let arguments = [scope, "-mindepth", "1", "-printf", r"%y %s %Ts %m %p\0"];
    let run = tree.program("find").env("LC_ALL", "C").args(arguments).run();
    assert!(run.stderr.lines().all(|line| line.ends_with("Permission denied")), "{}", run.stderr);
    let entry = |record: &str| {
        let fields: Vec<&str> = record.splitn(5, ' ').collect();
        Entry {
            path: fields[4].into(),
            size: (fields[0] != "d").then(|| fields[1].parse().unwrap()),
            modified: (!is_closed(fields[4])).then(|| fields[2].parse().unwrap()),
            read_only: u32::from_str_radix(fields[3], 8).unwrap() & 0o222 == 0,
        }
    };
    run.stdout.split_terminator('\0').map(entry).collect()
}
