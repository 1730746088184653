//! What an answer promises about folders that have no watch.

use serde_json::json;

use super::rig::{Unprivileged, added, assert_live, chmod, grid, shell};
use crate::support::{Answer, Tree, wait_until};

/// Only the top folder is watched.
fn unwatched(tree: Tree) -> Tree {
    added(tree.with_env("EVERFIND_WATCHER", "inotify").with_env("EVERFIND_MAX_WATCHES", "1"))
}

/// Its folders' stamps are quick to check, but its sizes are not. Three files have contents.
fn too_large_for_sizes() -> Tree {
    let tree = Tree::with_files(grid(2100, 1));
    for (number, size) in [(1, 300), (2, 200), (3, 100)] {
        tree.write_sized(format!("folder-{number}/file-{number}.txt"), size);
    }
    unwatched(tree)
}

fn sizes(answer: &Answer) -> Vec<u64> {
    let items = answer.json["items"].as_array().unwrap();
    items.iter().map(|item| item["size"].as_u64().unwrap()).collect()
}

#[track_caller]
fn assert_live_with(answer: &Answer, paths: &[&str]) {
    assert_eq!(answer.sorted_paths(), paths);
    assert_eq!(answer.freshness(), "live");
    assert!(answer.json["checkedAt"].is_null(), "{}", answer.json);
}

#[test]
fn a_quick_check_comes_first_and_the_answer_is_live() {
    let tree = unwatched(Tree::with_files(grid(20, 2)));
    for change in [
        "touch folder-1/new; mkdir -p folder-2/a/b folder-2/c; touch folder-2/a/b/x folder-2/c/y",
        "seq 99 >>folder-4/file-8.txt; chmod a-w folder-5/file-10.txt",
        "cd folder-2; mv a swap; mv c a; mv swap c",
        "rm -r folder-2/c folder-6/file-12.txt; ln -s nowhere folder-6/file-12.txt",
    ] {
        shell(&tree, change);
        assert_live(&tree);
    }
}

#[test]
fn a_longer_check_is_left_out_and_the_answer_says_when_the_last_was() {
    let before = jiff::Timestamp::now().as_second();
    let tree = too_large_for_sizes();
    let answer = tree.search("file: size:>0");
    assert_eq!((answer.total(), answer.freshness()), (3, "recent"));
    let checked_at: jiff::Timestamp = answer.json["checkedAt"].as_str().unwrap().parse().unwrap();
    assert!((before..=jiff::Timestamp::now().as_second()).contains(&checked_at.as_second()));

    assert!(tree.run(["count", "--json", "size:>0"]).json()["checkedAt"].is_string());
    let note = tree.run(["search", "size:>0"]).success().stderr;
    assert!(note.contains("last checked at") && note.contains("--fresh"), "{note}");
    let mut mcp = tree.mcp();
    for tool in ["everything_search", "everything_count"] {
        let reply = mcp.call(tool, json!({"query": "size:>0"}));
        assert!(reply.payload()["checkedAt"].is_string() && reply.text().contains("checked at"));
    }
}

#[test]
fn fresh_content_and_an_empty_answer_always_check_first() {
    let tree = too_large_for_sizes();
    tree.write_sized("folder-4/file-4.txt", 50);
    let answer = tree.search_with("file: size:>0", &["--fresh"]);
    assert_eq!((answer.total(), answer.freshness()), (4, "live"));
    tree.write_sized("folder-5/file-5.txt", 50);
    assert_eq!(tree.run(["count", "--fresh", "file: size:>0"]).success().lines(), ["5"]);
    tree.write_sized("folder-6/file-6.txt", 50);
    let reply =
        tree.mcp().call("everything_count", json!({"query": "file: size:>0", "fresh": true}));
    assert_eq!(*reply.payload(), json!({"count": 6, "freshness": "live"}));

    tree.write_sized("folder-7/file-7.txt", 5000);
    assert_live_with(&tree.search("file: size:>1000"), &["folder-7/file-7.txt"]);
    assert_live_with(&tree.search("file: size:>9000"), &[]);

    tree.write("folder-8/file-8.txt", "needle");
    assert_live_with(&tree.search("size:>0 content:needle"), &["folder-8/file-8.txt"]);
    // The index still takes this file for empty.
    tree.write("folder-9/file-9.txt", "thimble");
    assert_live_with(&tree.search("content:thimble"), &["folder-9/file-9.txt"]);
}

#[test]
fn no_row_of_a_recent_answer_is_gone_or_out_of_date() {
    let tree = too_large_for_sizes();
    let largest = |limit| tree.search_with("file: size:>50 sort:size", &["--long", "-n", limit]);
    tree.write_sized("folder-3/file-3.txt", 400);
    assert_eq!(sizes(&largest("9")), [400, 300, 200]);

    // The row that takes the place of a dropped one is looked at too.
    tree.write_sized("folder-3/file-3.txt", 10);
    tree.remove("folder-1");
    tree.write_sized("folder-2/file-2.txt", 250);
    let answer = largest("1");
    assert_eq!((sizes(&answer), answer.total(), answer.freshness()), (vec![250], 1, "recent"));

    tree.remove("folder-2/file-2.txt");
    tree.write_sized("folder-9/file-9.txt", 60);
    assert_live_with(&largest("1"), &["folder-9/file-9.txt"]);
}

#[test]
fn showing_sizes_and_testing_project_need_no_check_of_every_file() {
    let tree = too_large_for_sizes();
    shell(
        &tree,
        "git init -q .; echo other >folder-1/.gitignore; touch folder-1/a.log folder-2/b.log",
    );
    assert_live_with(&tree.search("ext:log project:"), &["folder-1/a.log", "folder-2/b.log"]);
    shell(&tree, "echo '*.log' >>folder-1/.gitignore");
    assert_live_with(&tree.search("ext:log project:"), &["folder-2/b.log"]);

    for (size, query) in [(777, "wfn:file-3.txt"), (888, "wfn:folder-3")] {
        tree.write_sized("folder-3/file-3.txt", size);
        let answer = tree.search_with(query, &["--long"]);
        assert_eq!((sizes(&answer), answer.freshness()), (vec![size], "live"));
    }
}

#[test]
fn names_too_are_only_recent_among_very_many_unwatched_folders() {
    let tree = Tree::with_files(["a/old.txt", "b/gone.txt"]);
    (0..12_100).for_each(|number| tree.mkdir(format!("many/{}/{number}", number / 200)));
    let tree = unwatched(tree);
    tree.remove("b/gone.txt");
    let answer = tree.search("ext:txt");
    assert_eq!((answer.paths(), answer.freshness()), (vec!["a/old.txt".into()], "recent"));

    tree.write("many/7/new.md", "");
    assert_live_with(&tree.search("ext:md"), &["many/7/new.md"]);
    // The repair rests on the check that the empty answer made.
    tree.write("many/8/notes.org", "");
    assert!(tree.search("*.org *.tex").notes().contains("notes.org"));
    tree.write("a/new.txt", "");
    assert_live_with(&tree.search_with("ext:txt", &["--in", "a"]), &["a/new.txt", "a/old.txt"]);
}

#[test]
fn new_files_and_sizes_are_found_with_no_search() {
    let tree = unwatched(Tree::with_files(["sub/a.txt"]));
    let root = |field: &str| tree.status()["roots"][0][field].as_u64().unwrap();
    let changes = root("changes");
    shell(&tree, "seq 99 >>sub/a.txt");
    wait_until("the size is in the index", || root("changes") > changes);
    tree.write("sub/b.txt", "");
    wait_until("the file is in the index", || root("entries") == 3);
}

#[test]
fn a_folder_that_opens_below_an_unwatched_one_is_listed() {
    let Unprivileged { tree, .. } = &Unprivileged::with_files(["sub/closed/a.txt"]);
    chmod(tree.path("sub/closed"), 0o000);
    let count = || {
        let mut command = tree.command(["count", "a.txt"]);
        command.env("EVERFIND_MAX_WATCHES", "1").output().unwrap().stdout
    };
    assert_eq!(count(), b"0\n");
    chmod(tree.path("sub/closed"), 0o755);
    assert_eq!(count(), b"1\n");
}
