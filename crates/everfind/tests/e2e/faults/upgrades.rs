//! The newer program takes over from a running daemon, and an older one never does.

use std::fs;
use std::path::{Path, PathBuf};

use super::rig::{Daemon, Server, assert_live, indexed, socket, unindexed};
use crate::support::{EVERFIND, Runnable, Tree};

/// Puts a build of that date beside the tree, as an installer would, over any that was there.
pub fn install(tree: &Tree, name: &str, date: &str) -> PathBuf {
    let (path, script) =
        (tree.outside(name), r#"cp "$0" "$1.new"; touch -d $2 "$1.new"; mv "$1.new" "$1""#);
    tree.program("sh").args(["-ec", script, EVERFIND]).arg(&path).arg(date).run().success();
    path
}

pub fn program_of(daemon: Daemon) -> PathBuf {
    fs::read_link(format!("/proc/{}/exe", daemon.0)).unwrap()
}

/// The daemon, as a program sees it that may be older than the one under test.
fn daemon_for(tree: &Tree, program: &Path) -> Daemon {
    let status = tree.program(program).args(["status", "--json"]).run().json();
    Daemon(status["daemon"]["pid"].as_i64().unwrap() as i32)
}

/// Starts a daemon that looks like one of another protocol version. A second name for its socket
/// would be found under this version too, so it runs in a home of its own.
pub fn start_as_version(tree: &Tree, version: u32) -> Daemon {
    let elsewhere = tree.outside(&format!("state-{version}"));
    let run = |arguments: &[&str]| tree.command(arguments).env("EVERFIND_HOME", &elsewhere).run();
    run(&["daemon", "start"]).success();
    fs::hard_link(socket(&elsewhere), tree.state().join(format!("daemon-{version}.sock"))).unwrap();
    Daemon(run(&["status", "--json"]).json()["daemon"]["pid"].as_i64().unwrap() as i32)
}

#[test]
fn a_newer_build_takes_over_and_the_older_one_uses_it() {
    let tree = unindexed(["a.txt"]);
    let old = install(&tree, "old", "1999-01-01");
    let mut server = Server::of_program(&tree, &old);
    assert_eq!(server.search("txt").total(), 1);
    let before = daemon_for(&tree, &old);

    assert_live(&tree);
    before.await_exit();
    let after = Daemon::of(&tree);
    tree.write("b.txt", "");
    assert_eq!(server.search("txt").total(), 2);
    assert_eq!(tree.program(&old).args(["count", "txt"]).run().lines(), ["2"]);
    assert_eq!((Daemon::of(&tree), program_of(after)), (after, EVERFIND.into()));
}

#[test]
fn a_server_whose_program_was_replaced_or_deleted_still_starts_a_daemon() {
    let tree = unindexed(["a.txt"]);
    let path = install(&tree, "everfind", "1999-01-01");
    let mut server = Server::of_program(&tree, &path);
    install(&tree, "everfind", "1999-02-01");
    assert_eq!(server.search("txt").total(), 1);
    assert_eq!(program_of(daemon_for(&tree, &path)), path);

    tree.run(["daemon", "stop"]).success();
    fs::remove_file(path).unwrap();
    assert_eq!(server.search("txt").total(), 1);
    assert!(socket(&tree.state()).exists());
}

#[test]
fn a_daemon_of_an_older_protocol_is_ended_whichever_came_first() {
    let tree = unindexed(["a.txt"]);
    for version in [1, 2] {
        let old = start_as_version(&tree, version);
        assert_live(&tree);
        assert!(!old.is_running() && Daemon::of(&tree).is_running());
    }
}

#[test]
fn a_daemon_of_a_newer_protocol_is_left_alone_until_it_is_stopped() {
    let tree = indexed(["a.txt"]);
    tree.run(["daemon", "stop"]).success();
    let newer = start_as_version(&tree, 9999);
    assert_live(&tree);
    tree.run(["daemon", "run"]).success();
    assert!(newer.is_running() && tree.run(["status"]).stdout.contains("newer release"));

    assert!(tree.run(["daemon", "stop"]).success().stderr.contains("has stopped"));
    assert!(!newer.is_running());
}
