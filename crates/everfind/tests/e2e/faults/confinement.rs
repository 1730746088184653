//! A daemon inherits its starter's sandbox, groups and limits. No other client's answer suffers.

use std::fs;

use super::rig::{Daemon, Sandbox, Server, Unprivileged, assert_live, chmod, shell, unindexed};
use crate::support::{EVERFIND, Runnable, Tree};

const FILES: [&str; 3] = ["a/one.txt", "b/two.txt", "b/sub/three.txt"];

fn starts(tree: &Tree) -> usize {
    fs::read_to_string(tree.state().join("daemon.log")).unwrap().matches("started").count()
}

/// Counts the text files in a folder, with the right to list only some.
fn count_listing_only(tree: &Tree, folders: &[&str], scope: &str) -> String {
    let mut count = tree.command(["count", "ext:txt", "--in", scope]);
    count.listing_only(tree, folders).run().stdout.trim().into()
}

#[test]
fn a_daemon_under_landlock_makes_way_for_a_client_outside_it() {
    for (scope, total) in [(".", 3), ("b", 2), ("b/sub", 1)] {
        let tree = unindexed(FILES);
        assert_eq!(count_listing_only(&tree, &["a"], scope), "0");
        let confined = Daemon::of(&tree);
        let answer = tree.search_with("ext:txt", &["--in", scope]);
        assert_eq!((answer.total(), answer.freshness(), &*answer.notes()), (total, "live", ""));
        confined.await_exit();

        assert_eq!(count_listing_only(&tree, &["a"], "a"), "1");
        assert_live(&tree);
        assert_eq!(starts(&tree), 2, "the confined client replaces nothing");
    }
}

#[test]
fn clients_in_different_sandboxes_get_right_answers_and_do_not_take_turns() {
    let tree = unindexed(FILES);
    for _ in 0..4 {
        assert_eq!(count_listing_only(&tree, &["a"], "a"), "1");
        assert_eq!(count_listing_only(&tree, &["b"], "b"), "2");
    }
    assert_eq!(starts(&tree), 2);
    let added = tree.command(["index", "add", "a"]).listing_only(&tree, &["a"]).run().success();
    assert!(added.stderr.ends_with(": 1 entry.\n"), "{added:?}");
}

#[test]
fn an_index_saved_in_a_sandbox_misleads_nobody() {
    for (saver_is_alone, reader_is_alone) in [("0", "0"), ("0", "1"), ("1", "0"), ("1", "1")] {
        let tree = unindexed(FILES).with_env("EVERFIND_NO_DAEMON", reader_is_alone);
        let mut add = tree.command(["index", "add", "b"]);
        add.env("EVERFIND_NO_DAEMON", saver_is_alone).listing_only(&tree, &["a"]).run().success();
        tree.run(["daemon", "stop"]).success();
        let status = tree.run(["status"]).stdout;
        assert!(status.contains("is open to you") && !status.contains("not be read"), "{status}");
        assert_eq!(tree.search_with("ext:txt", &["--in", "b"]).total(), 2);
    }
}

#[test]
fn a_sandbox_does_not_empty_the_saved_index_of_an_added_folder() {
    let tree = unindexed(FILES);
    tree.run(["index", "add", "b"]).success();
    tree.run(["daemon", "stop"]).success();
    count_listing_only(&tree, &["a"], "b");
    tree.run(["daemon", "stop"]).success();
    assert_eq!(tree.status()["roots"][0]["entries"], 3);
}

#[test]
fn a_folder_that_nobody_can_read_replaces_no_daemon() {
    let Unprivileged { tree } = &Unprivileged::with_files(FILES);
    chmod(tree.path("b/sub"), 0o000);
    for _ in 0..3 {
        assert_eq!(count_listing_only(tree, &["."], "."), "2");
    }
    assert_eq!(starts(tree), 1);
}

#[test]
fn a_daemon_with_low_limits_or_priority_makes_way() {
    for prefix in
        ["ulimit -n 64;", "ulimit -f 1000;", "ulimit -t 1000;", "ulimit -v 64000000;", "nice -n 19"]
    {
        let tree = unindexed(FILES);
        let script = format!(r#"{prefix} "$0" count ext:txt"#);
        let limited = || tree.program("sh").args(["-c", &script, EVERFIND]).run().success();
        for _ in 0..2 {
            assert_eq!(limited().lines(), ["3"]);
            assert_eq!(Server::start(&tree).search("ext:txt").total(), 3);
        }
        assert_eq!(starts(&tree), 2, "{prefix}");
    }
}

#[test]
fn without_statx_answers_are_the_same() {
    for error in [libc::ENOSYS, libc::EPERM] {
        let tree = unindexed(FILES);
        let search = |query| {
            let mut search = tree.command(["search", query]);
            search.refusing(libc::SYS_statx, error).run().success().stdout.trim().to_owned()
        };
        assert_eq!(search("three"), tree.text("b/sub/three.txt"));
        tree.write("a/new.md", "hello");
        for query in ["file: size:5", "content:hello", "ext:md dm:today"] {
            assert_eq!(search(query), tree.text("a/new.md"));
        }
        assert_eq!(starts(&tree), 1);
        assert_live(&tree);
    }
}

#[test]
fn a_folder_lost_to_a_read_error_makes_the_answer_partial() {
    let tree = unindexed(FILES).with_env("EVERFIND_NO_DAEMON", "1");
    let mut search = tree.command(["search", "--json", "txt"]);
    let answer = search.refusing(libc::SYS_getdents64, libc::EIO).run().json();
    assert_eq!(answer["freshness"], "partial", "{answer}");
}

/// A tree of which `a` is open to group 7001 and `b` to 7002, beside many that are open to nobody.
fn shared_by_groups() -> Unprivileged {
    let closed = (0..300).map(|number| format!("0-closed/{number}/"));
    let rig = Unprivileged::with_files(closed.chain(FILES.map(String::from)));
    shell(&rig.tree, "chmod 000 0-closed/*");
    for (folder, group) in [("a", 7001), ("b", 7002)] {
        std::os::unix::fs::chown(rig.tree.path(folder), Some(7000), Some(group)).unwrap();
        chmod(rig.tree.path(folder), 0o750);
    }
    rig
}

fn count_in_groups(tree: &Tree, groups: &'static [u32], scope: &str) -> String {
    tree.command(["count", "ext:txt", "--in", scope]).in_groups(groups).run().stdout.trim().into()
}

#[test]
#[ignore = "needs root"]
fn a_client_that_has_joined_a_group_replaces_the_daemon() {
    let Unprivileged { tree } = &shared_by_groups();
    assert_eq!(count_in_groups(tree, &[7001], "."), "1");
    assert_eq!(count_in_groups(tree, &[7001, 7002], "."), "3");
    assert_eq!(count_in_groups(tree, &[7001], "a"), "1");
    assert_eq!(starts(tree), 2);
}

#[test]
#[ignore = "needs root"]
fn clients_in_different_groups_each_find_their_own_files() {
    let Unprivileged { tree } = &shared_by_groups();
    let finds = |groups, scope, file: &str| {
        let found = tree.command(["search", "ext:txt", "--in", scope]).in_groups(groups).run();
        assert!(found.lines().contains(&&*tree.text(file)), "{found:?}");
    };
    for _ in 0..3 {
        finds(&[7001], ".", "a/one.txt");
        finds(&[7002], "b/sub", "b/sub/three.txt");
        finds(&[7002], ".", "b/two.txt");
        finds(&[7001], "a", "a/one.txt");
    }
    assert_eq!(starts(tree), 2);
}
