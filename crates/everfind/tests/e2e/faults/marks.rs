//! `ignored:` and `vendored:` follow the files that decide them, wherever those lie.

use super::rig::{added, indexed, shell, unindexed};
use crate::support::Tree;

#[test]
fn a_changed_ignore_file_marks_what_was_there_already() {
    let tree = indexed([".git/HEAD", "out/app.bin", "env/lib/a.py", "main.c"]);
    let project = || tree.search("file: project: !.gitignore").sorted_paths();
    assert_eq!(project(), ["env/lib/a.py", "main.c", "out/app.bin"]);
    tree.write(".gitignore", "out/\n");
    tree.write("env/pyvenv.cfg", "");
    assert_eq!(project(), ["main.c"]);
    tree.remove(".gitignore");
    assert_eq!(project(), ["main.c", "out/app.bin"]);
}

/// Each change turns `app/src/a.log` from a project's file into another, or back.
const CHANGES: [&str; 14] = [
    "echo '*.log' >.gitignore",
    "mkdir -p app/.git/info; touch app/.git/HEAD",
    "rm -r app/.git",
    "rm .gitignore",
    "echo '*.log' >.git/info/exclude",
    "mv .git/info .git/aside",
    "mv .git/aside .git/info",
    "mv .git aside",
    "mv aside .git",
    "rm -r .git/info",
    "mkdir .git/info; echo a.log >.git/info/exclude",
    ": >.git/info/exclude",
    "touch pyvenv.cfg",
    "rm pyvenv.cfg",
];

#[track_caller]
fn assert_follows_rules(tree: Tree) {
    let tree = added(tree);
    for scope in [".", "app/src"].repeat(3) {
        for (step, change) in CHANGES.into_iter().enumerate() {
            shell(&tree, change);
            let total = tree.search_with("project: a.log", &["--in", scope]).total();
            assert_eq!(total, step as u64 % 2, "in {scope}, after {change}");
        }
    }
}

const FILES: [&str; 3] = [".git/HEAD", ".git/info/exclude", "app/src/a.log"];

#[test]
fn rules_that_come_and_go_show_in_the_next_answer() {
    assert_follows_rules(unindexed(FILES));
}

#[test]
fn rules_above_a_scope_are_checked_where_no_watcher_follows_them() {
    for (name, value) in [("EVERFIND_WATCHER", "poll"), ("EVERFIND_NO_DAEMON", "1")] {
        assert_follows_rules(Tree::with_files(FILES).with_env(name, value));
    }
}
