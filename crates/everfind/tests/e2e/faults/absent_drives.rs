//! What the front ends make of a drive that is unplugged, or a mount that has gone silent.

use serde_json::json;

use super::rig::{Daemon, Mounts, Remote, shell};
use crate::support::wait_until;

#[test]
#[ignore = "needs root"]
fn an_unplugged_drive_can_be_named_though_its_mount_point_is_gone() {
    let Mounts { tree } = &Mounts::with_files(["media/usb/"]);
    shell(tree, "mount -t tmpfs none media/usb; mkdir media/usb/trip; touch media/usb/trip/a.jpg");
    tree.run(["index", "add", "media/usb"]).success();
    for step in ["umount media/usb", "rm -r media"] {
        shell(tree, step);
        for scope in ["media", "media/usb", "media/usb/trip"] {
            let by_tool = tree.mcp().search(json!({ "query": "jpg", "scope": scope })).answer();
            for answer in [tree.search_with("jpg", &["--in", scope]), by_tool] {
                assert_eq!(answer.paths(), ["media/usb/trip/a.jpg"], "{scope} after {step}");
                assert_eq!(answer.freshness(), "stale");
            }
        }
        let unread = tree.search_with("content:x", &["--in", "media/usb"]);
        assert_eq!(unread.freshness(), "partial", "{unread:?}");
        assert!(tree.run(["search", "--in", "media/usb/tirp"]).error().contains("does not exist"));
        for (path, state) in [("trip/a.jpg", "present"), ("trip/b.jpg", "missing")] {
            let status = tree.run(["status", "--json", &format!("media/usb/{path}")]).json();
            assert_eq!(status["path"]["state"], state);
            assert!(status["path"]["explanation"].to_string().contains("not mounted"));
        }
        tree.run(["daemon", "stop"]).success();
    }
    // That would replace the only copy with nothing.
    tree.run(["index", "rebuild", "media/usb"]).error();
}

#[test]
#[ignore = "needs root"]
fn what_changed_on_a_drive_is_saved_when_it_is_unplugged() {
    let Mounts { tree } = &Mounts::with_files(["usb/"]);
    shell(tree, "mount -t tmpfs none usb; touch usb/a.jpg");
    tree.run(["index", "add", "usb"]).success();
    let photos = || tree.search_with("jpg", &["--in", "usb"]).sorted_paths();
    tree.write("usb/b.jpg", "");
    assert_eq!(photos(), ["usb/a.jpg", "usb/b.jpg"]);
    shell(tree, "umount usb");
    assert_eq!(photos(), ["usb/a.jpg", "usb/b.jpg"]);
    wait_until("it is saved", || tree.status()["roots"][0]["changes"] == 0);
    Daemon::of(tree).kill();
    assert_eq!(photos(), ["usb/a.jpg", "usb/b.jpg"]);
}

#[test]
#[ignore = "needs root"]
fn indexing_the_bare_mount_point_of_an_unplugged_drive_keeps_its_index() {
    for is_added_before_mounting in [false, true] {
        let Mounts { tree } = &Mounts::with_files(["usb/"]);
        if is_added_before_mounting {
            tree.run(["index", "add", "usb"]).success();
        }
        shell(tree, "mount -t tmpfs none usb; touch usb/a.jpg");
        tree.run(["index", "add", "usb"]).success();
        shell(tree, "umount usb");
        for command in ["rebuild", "add", "rebuild"] {
            assert!(tree.run(["index", command, "usb"]).error().contains("not mounted"));
            assert_eq!(tree.search_with("jpg", &["--in", "usb"]).paths(), ["usb/a.jpg"]);
            tree.run(["daemon", "stop"]).success();
        }
        tree.run(["index", "remove", "usb"]).success();
        tree.run(["index", "add", "usb"]).success();
    }
}

#[test]
#[ignore = "needs root"]
fn a_search_that_a_silent_mount_cut_short_exits_with_2_unless_the_caller_expects_that() {
    let mounts = Mounts::with_files(["local/a.txt"]);
    let (tree, server) = (&mounts.tree, mounts.tree.outside("server"));
    tree.write(server.join("sub/b.txt"), "");
    tree.symlink("../share/sub", "local/link");
    let remote = Remote::mount(&mounts, &server, "share");
    assert_eq!(tree.count("txt"), 2);
    remote.set_hanging(true);

    for command in [&["search"][..], &["search", "-0"], &["search", "--format", "csv"], &["count"]]
    {
        let run = tree.run([command, &["a.txt"]].concat()).exits(2);
        assert!(!run.stdout.is_empty() && run.stderr.contains("share"), "{run:?}");
    }
    tree.run(["search", "absent"]).exits(2);
    for aware in ["--json", "--wait=5", "--timeout=30"] {
        tree.run(["search", "a.txt", aware]).success();
    }
    let beside = tree.run(["search", "b.txt", "--in", "local"]).exits(1);
    assert!(beside.stderr.contains("local/link"), "{beside:?}");
}
