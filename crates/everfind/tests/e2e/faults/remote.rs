//! Network and FUSE mounts change with no event, and may stop responding.

use std::process::Stdio;

use serde_json::json;

use super::rig::{Daemon, Mounts, Remote, assert_live_in, assert_settles, shell};
use crate::support::{Run, Tree, wait_until};

/// The filesystem comes first, so that it is dropped first and its hang ends before the clean-up.
fn mounted() -> (Remote, Mounts) {
    let mounts = Mounts::with_files(["local/a.txt"]);
    let server = mounts.tree.outside("server");
    mounts.tree.write(server.join("sub/b.txt"), "");
    let remote = Remote::mount(&mounts, &server, "share");
    (remote, mounts)
}

/// Fails, rather than hangs, if the command does not end.
#[track_caller]
fn run_bounded(tree: &Tree, arguments: &[&str]) -> Run {
    let mut command = tree.command(arguments);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the command ends", || child.try_wait().unwrap().is_some());
    child.wait_with_output().unwrap().into()
}

#[test]
#[ignore = "needs root"]
fn changes_made_on_the_other_side_are_found() {
    let (_remote, Mounts { tree }) = &mounted();
    assert_settles(tree);
    for change in ["touch sub/c.txt; mkdir new", "seq 99 >sub/b.txt", "mv sub new/sub"] {
        shell(tree, &format!("cd ../server; {change}"));
        assert_settles(tree);
    }
}

#[test]
#[ignore = "needs root"]
fn a_mount_too_slow_to_check_in_time_is_answered_stale_and_says_as_of_when() {
    let (remote, Mounts { tree }) = &mounted();
    shell(tree, "cd ../server; touch $(seq 100)");
    assert_settles(tree);
    let checked = jiff::Timestamp::now().as_second() + 1;
    wait_until("the clock has moved on", || jiff::Timestamp::now().as_second() >= checked);
    assert_settles(tree);

    remote.set_delay(30);
    let answer = tree.search("txt");
    assert_eq!((answer.total(), answer.freshness()), (2, "stale"));
    let notes = answer.notes();
    let as_of = notes.split_once("as of ").unwrap().1.trim_end_matches('.');
    assert!(as_of.parse::<jiff::Timestamp>().unwrap().as_second() >= checked, "{notes}");
}

#[test]
#[ignore = "needs root"]
fn a_mount_that_hangs_stalls_only_the_searches_that_need_it() {
    let (remote, Mounts { tree }) = &mounted();
    assert_settles(tree);
    let daemon = Daemon::of(tree);
    remote.set_hanging(true);

    let whole = run_bounded(tree, &["search", "--json", "txt", "--in", "."]).success();
    assert_ne!(whole.json()["freshness"], "live");
    assert!(whole.stdout.contains("local/a.txt"), "{whole:?}");
    assert!(whole.json()["notes"].to_string().contains(&tree.text("share")), "{whole:?}");

    tree.write("local/new.txt", "");
    assert_live_in(tree, &tree.path("local"));
    run_bounded(tree, &["status"]);

    tree.write(tree.outside("server/sub/later.txt"), "");
    remote.set_hanging(false);
    assert_settles(tree);
    assert_eq!(Daemon::of(tree), daemon);
}

#[test]
#[ignore = "needs root"]
fn a_mount_that_hangs_from_the_start_holds_up_neither_the_crawl_nor_the_exit() {
    let (remote, Mounts { tree }) = &mounted();
    remote.set_hanging(true);
    let whole = run_bounded(tree, &["search", "--json", "txt", "--in", "."]).success();
    assert_eq!(whole.json()["freshness"], "partial");
    assert!(whole.stdout.contains("local/a.txt"), "{whole:?}");
    assert!(whole.json()["notes"].to_string().contains(&tree.text("share")), "{whole:?}");

    // Its last thread may be stuck in the mount, but a successor need not wait for that.
    let old = Daemon::of(tree);
    old.signal(rustix::process::Signal::TERM);
    wait_until("it has left", || tree.status()["daemon"]["pid"].is_null());
    assert_live_in(tree, &tree.path("local"));
    assert_ne!(Daemon::of(tree), old);
}

#[test]
#[ignore = "needs root"]
fn a_search_inside_a_mount_that_hangs_ends_and_names_it() {
    let (remote, Mounts { tree }) = &mounted();
    assert_settles(tree);
    remote.set_hanging(true);
    let inside = run_bounded(tree, &["search", "txt", "--in", "share/sub"]);
    assert!(inside.stderr.contains(&tree.text("share")), "{inside:?}");
}

#[test]
#[ignore = "needs root"]
fn the_files_of_a_mount_that_hangs_are_not_touched() {
    let (remote, Mounts { tree }) = &mounted();
    tree.write("local/a.txt", "needle");
    tree.write(tree.outside("server/sub/b.txt"), "needle");
    assert_eq!(tree.count("content:needle"), 2);
    remote.set_hanging(true);

    let read = run_bounded(tree, &["search", "--json", "content:needle"]).success();
    assert_eq!(
        (&read.json()["totalCount"], &read.json()["freshness"]),
        (&json!(1), &json!("partial"))
    );
    assert!(read.json()["notes"].to_string().contains(&tree.text("share")), "{read:?}");
    // A file list has created times, which only the disk knows.
    let listed = run_bounded(tree, &["search", "--format", "efu", "txt"]);
    assert!(listed.stdout.contains("local/a.txt"), "{listed:?}");
}

#[test]
#[ignore = "needs root"]
fn a_read_that_hangs_ends_at_the_deadline_and_holds_up_no_other_call() {
    let (remote, Mounts { ref tree }) = mounted();
    tree.write("local/a.txt", "needle");
    tree.write(tree.outside("server/trap"), "needle");
    tree.configure("timeout_seconds = 3");
    let mut mcp = tree.mcp();
    // Dropped before the server, which cannot exit during the hang.
    let _remote = remote;

    let stuck = mcp.find("trap content:needle");
    assert_eq!((stuck.total(), stuck.freshness()), (0, "partial"));
    let local = json!({ "query": "content:needle", "scope": tree.text("local") });
    let local = mcp.search(local).answer();
    assert_eq!((local.total(), local.freshness()), (1, "live"));
}

#[test]
#[ignore = "needs root"]
fn a_cloud_drive_is_searched_only_if_it_is_named() {
    let mounts = Mounts::with_files(["a.txt"]);
    let (tree, server) = (&mounts.tree, mounts.tree.outside("server"));
    tree.write(server.join("sub/b.txt"), "");
    let _remote = Remote::mount_as("rclone", &mounts, &server, "drive");
    let answer = tree.search("txt");
    assert_eq!((answer.paths(), answer.freshness()), (vec!["a.txt".into()], "live"));
    assert!(answer.notes().contains(&tree.text("drive")), "{}", answer.json);
    assert_eq!(tree.search("empty: folder:").total(), 0);
    assert_eq!(tree.search_with("txt", &["--in", "drive/sub"]).paths(), ["drive/sub/b.txt"]);

    let both = tree.search_with("txt", &["--in", ".", "--in", "drive"]);
    assert_eq!(both.paths(), ["a.txt", "drive/sub/b.txt"]);
    assert_eq!(both.notes(), "");
}
