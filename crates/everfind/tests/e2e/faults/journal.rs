//! A cursor outlives whatever happens to the daemon, and no gap passes for "no changes".

use std::fs;
use std::process::Stdio;

use super::rig::{Daemon, Mounts, Unprivileged, chmod, indexed, shell, unindexed};
use crate::support::Tree;

fn journals(tree: &Tree) -> Vec<std::path::PathBuf> {
    let files = tree.state().join("index").read_dir().unwrap().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|end| end == "journal")).collect()
}

#[test]
fn a_cursor_survives_a_stop_and_a_kill_in_an_added_folder_or_any_other() {
    let names = ["seen", "missed", "folder/a"];
    for (tree, kills) in
        [(indexed(names), true), (unindexed(names), true), (unindexed(names), false)]
    {
        let start = tree.cursor();
        tree.remove("seen");
        let middle = tree.changes(&start).cursor();
        if kills {
            Daemon::of(&tree).kill();
        } else {
            tree.run(["daemon", "stop"]).success();
        }
        shell(&tree, "rm missed; mv folder moved");

        let changes = tree.changes(&middle);
        assert_eq!(changes.exact(), ["renamed folder moved", "deleted missed"]);
        assert_eq!(changes.json["items"][1]["approximate"], true);
        assert!(changes.notes().contains("approximate"));
        let all = tree.changes(&start);
        assert_eq!(all.exact(), ["renamed folder moved", "deleted missed", "deleted seen"]);
        assert!(all.json["items"][2]["approximate"].is_null());
    }
}

#[test]
fn a_cursor_survives_compaction_and_adding_the_folder() {
    let tree = unindexed(["gone", "many/"]);
    let cursor = tree.cursor();
    shell(&tree, "rm gone; cd many; seq 9000 | xargs touch");
    tree.run(["index", "add", "."]).success();
    shell(&tree, "cd many; seq 2 9000 | xargs rm");
    tree.run(["daemon", "stop"]).success();
    assert_eq!(tree.changes(&cursor).exact(), ["deleted gone", "created many/1"]);
}

#[test]
fn a_damaged_or_lost_journal_is_a_reset() {
    for damage in [|path| fs::write(path, "noise"), fs::remove_file] {
        let tree = indexed(["old"]);
        let cursor = tree.cursor();
        shell(&tree, "rm old; echo > new");
        tree.cursor();
        tree.run(["daemon", "stop"]).success();
        journals(&tree).into_iter().try_for_each(damage).unwrap();
        let items = tree.changes(&cursor).after_reset("history");
        assert!(items.iter().any(|item| item.ends_with(" new")), "{items:?}");
    }
}

#[test]
fn what_becomes_unreadable_was_not_deleted_nor_is_it_created_again() {
    let Unprivileged { tree } = &Unprivileged::with_files(["locked/a", "locked/sub/b"]);
    let start = tree.cursor();
    chmod(tree.path("locked"), 0);
    let closed = tree.changes(&start);
    assert!(closed.items().is_empty() && closed.notes().contains("unreadable"), "{}", closed.json);

    chmod(tree.path("locked"), 0o755);
    assert!(
        tree.changes(&closed.cursor()).after_reset("Unreadable or excluded at first").is_empty()
    );
    assert!(tree.changes(&start).exact().is_empty());
}

#[test]
fn nor_was_what_moved_and_then_became_unreadable() {
    let Unprivileged { tree } = &Unprivileged::with_files(["open/a", "open/sub/b"]);
    let start = tree.cursor();
    shell(tree, "mv open locked; chmod 0 locked");
    let changes = tree.changes(&start);
    assert_eq!(changes.items(), ["renamed open locked"]);
    assert!(changes.notes().contains("not listed as deleted"), "{}", changes.json);
}

#[test]
fn a_write_in_a_folder_without_a_watch_is_in_the_next_answer() {
    let Unprivileged { tree } = &Unprivileged::with_budget(["a/b/c/file", "d/"], 1);
    let mut cursor = tree.cursor();
    for letter in 'a'..'k' {
        tree.write("a/b/c/file", [letter as u8]);
        let changes = tree.changes(&cursor);
        assert_eq!(changes.exact(), ["modified a/b/c/file"]);
        cursor = changes.cursor();
    }
    tree.remove("a/b");
    assert_eq!(tree.changes_with(&cursor, &["--in", "a/b/c"]).exact(), ["deleted a/b/c/file"]);
}

#[test]
fn everfinds_own_folder_is_not_journalled() {
    let tree = unindexed(["file"]);
    let base = tree.outside("").into_os_string().into_string().unwrap();
    let cursor = tree.changes_with("now", &["--in", &base]).cursor();
    tree.run(["index", "add", "."]).success();
    tree.remove("file");
    assert_eq!(tree.changes_with(&cursor, &["--in", &base]).exact(), ["deleted file"]);
}

#[test]
fn a_follower_that_does_not_read_holds_up_nobody() {
    let tree = indexed(["many/"]);
    let cursor = tree.cursor();
    let mut follow = tree.command(["changes", "--follow", "--since", &cursor]);
    let mut follower = follow.stdout(Stdio::piped()).spawn().unwrap();
    for round in 1..=3 {
        shell(&tree, &format!("cd many; seq -f '{round}-%g' 2000 | xargs touch"));
        assert_eq!(tree.changes(&cursor).exact().len(), round * 2000);
    }
    follower.kill().unwrap();
    follower.wait().unwrap();
}

#[test]
#[ignore = "needs root"]
fn what_a_mount_covers_was_not_deleted() {
    let Mounts { tree } = &Mounts::with_files(["point/covered.txt"]);
    let cursor = tree.cursor();
    shell(tree, "mount -t tmpfs none point");
    let mounted = tree.changes(&cursor);
    assert!(mounted.after_reset("mounted").is_empty());
    shell(tree, "touch point/new");
    assert_eq!(tree.changes(&mounted.cursor()).exact(), ["created point/new"]);
}
