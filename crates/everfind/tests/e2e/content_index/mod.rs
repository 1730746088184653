//! The content index saves reading, and changes no answer.

mod behaviour;
mod generated;

use std::fs;
use std::path::PathBuf;

use crate::support::Tree;

#[track_caller]
fn index_contents(tree: &Tree) {
    tree.run(["index", "add", ".", "--contents"]).success();
}

/// How many files a search of `content:` reads.
#[track_caller]
fn files_read(tree: &Tree, query: &str) -> u64 {
    let notes = tree.search(query).notes();
    let count = notes
        .lines()
        .find_map(|note| note.strip_prefix("Read the contents of ")?.split(' ').next());
    count.map_or(0, |count| count.parse().unwrap())
}

fn segments(tree: &Tree) -> Vec<PathBuf> {
    let list = |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let mut segments: Vec<_> = list(tree.state().join("index/contents")).flat_map(list).collect();
    segments.retain(|path| path.extension().is_some_and(|it| it == "segment"));
    segments.sort();
    segments
}
