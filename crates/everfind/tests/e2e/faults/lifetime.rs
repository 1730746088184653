//! How the daemon starts and ends, and what it takes from the client that starts it.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use rustix::process::Signal;

use super::rig::{Daemon, Server, added, assert_live, indexed, socket, unindexed};
use crate::support::{EVERFIND, Runnable, Tree};

fn has_daemon(tree: &Tree) -> bool {
    !tree.status()["daemon"]["pid"].is_null()
}

#[test]
fn a_search_starts_it_and_stop_waits_for_its_exit() {
    let tree = unindexed(["a.txt"]);
    assert!(!has_daemon(&tree) && !has_daemon(&tree), "status starts none");
    assert_live(&tree);
    let daemon = Daemon::of(&tree);
    tree.run(["daemon", "start"]).success();
    tree.run(["daemon", "run"]).success();
    assert_eq!(Daemon::of(&tree), daemon);

    tree.run(["daemon", "stop"]).success();
    assert!(!daemon.is_running() && !has_daemon(&tree));
    tree.run(["daemon", "stop"]).success();
}

#[test]
fn none_starts_when_it_is_turned_off() {
    let tree = unindexed(["a.txt"]);
    assert_eq!(tree.command(["count"]).env("EVERFIND_NO_DAEMON", "1").run().lines(), ["1"]);
    assert!(!has_daemon(&tree));
    assert_eq!(tree.command(["count"]).env("EVERFIND_NO_DAEMON", "0").run().lines(), ["1"]);
    assert!(has_daemon(&tree));
}

#[test]
fn it_keeps_nothing_of_the_client_but_its_own_settings() {
    let tree = unindexed(["a.txt"]).with_env("API_KEY", "x").with_env("EVERFIND_MAX_WATCHES", "9");
    let script = r#"exec "$0" count 7>&1 8<a.txt"#;
    let mut client = tree.program("sh");
    // This would wait for the daemon if that held the other end of the output.
    client.args(["-c", script, EVERFIND]).run().success();

    let daemon = Daemon::of(&tree);
    let process = std::path::PathBuf::from(format!("/proc/{}", daemon.0));
    let environment = fs::read_to_string(process.join("environ")).unwrap();
    let names: Vec<_> =
        environment.split_terminator('\0').flat_map(|v| v.split('=').next()).collect();
    let own = ["EVERFIND_AS_DAEMON", "EVERFIND_HOME", "EVERFIND_MAX_WATCHES", "EVERFIND_WATCHER"];
    assert_eq!(names, [&own[..], &["HOME"]].concat());
    assert_eq!(fs::read_link(process.join("cwd")).unwrap().to_str(), Some("/"));
    assert!(daemon.list("fd").flat_map(fs::read_link).all(|file| file != tree.path("a.txt")));
    // In a container our session can be 0, which rustix's `getsid` panics on.
    // SAFETY: this call only reads a number.
    let session = |pid| unsafe { libc::getsid(pid) };
    assert!(session(daemon.0) > 0 && session(daemon.0) != session(0));
}

#[test]
fn a_mistyped_setting_is_an_error_that_names_it() {
    let tree = Tree::new();
    for name in ["EVERFIND_WATCHER", "EVERFIND_MAX_WATCHES", "EVERFIND_DAEMON_IDLE_SECONDS"] {
        let message = tree.command(["count"]).env(name, "lots").run().error();
        assert!(message.contains(name) && message.contains("lots"), "{message}");
    }
}

#[test]
fn a_home_too_long_for_a_sockets_address_still_has_a_daemon() {
    let tree = unindexed(["a.txt"]);
    let state = tree.outside(&"long".repeat(60));
    let tree = added(tree.with_env("EVERFIND_HOME", &state));
    assert!(has_daemon(&tree) && socket(&state).exists());
}

#[test]
fn a_server_given_only_home_finds_the_shells_daemon() {
    let tree = unindexed(["a.txt"]).with_env("EVERFIND_HOME", "");
    let mut in_shell = tree.command(["index", "add", "."]);
    for name in ["XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"] {
        in_shell.env(name, tree.outside("xdg"));
    }
    in_shell.run().success();
    let bare = tree.command(["status", "--json"]).env_clear().env("HOME", tree.home()).run().json();
    assert!(bare["daemon"]["pid"].is_number() && bare["roots"][0]["entries"] == 1, "{bare}");
}

#[test]
fn it_leaves_when_idle_and_a_connected_client_starts_another() {
    let tree = unindexed(["a.txt"]).with_env("EVERFIND_DAEMON_IDLE_SECONDS", "1");
    let mut server = Server::start(&tree);
    assert_eq!(server.search("txt").total(), 1);
    let log = || fs::read_to_string(tree.state().join("daemon.log")).unwrap();
    crate::support::wait_until("it leaves", || log().contains("Idle"));
    tree.write("b.txt", "");
    assert_eq!(server.search("txt").total(), 2);
    assert_eq!(log().matches("started").count(), 2);
}

#[test]
fn it_does_not_tick_while_a_client_is_connected_and_silent() {
    let tree = Tree::with_files(["a.txt"]).with_env("EVERFIND_WATCHER", "inotify");
    let mut server = Server::start(&tree);
    server.search("txt");
    Daemon::of(&tree).await_rest();
}

#[test]
fn it_leaves_when_its_home_is_deleted_and_does_not_bring_it_back() {
    let tree = indexed(["a.txt"]);
    let daemon = Daemon::of(&tree);
    tree.write("unsaved.txt", "");
    assert_live(&tree);
    tree.remove(tree.state());
    daemon.await_exit();
    assert!(!tree.state().exists());
}

#[test]
fn in_the_foreground_it_ends_cleanly_on_a_signal() {
    let tree = unindexed(["a.txt"]);
    let mut run = tree.command(["daemon", "run"]).stdout(Stdio::piped()).spawn().unwrap();
    run.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_live(&tree);
    assert_eq!(Daemon::of(&tree).0 as u32, run.id());
    let socket = socket(&tree.state());
    Daemon::of(&tree).signal(Signal::TERM);
    assert!(run.wait().unwrap().success() && !socket.exists());
    assert_eq!(tree.status()["roots"][0]["entries"], 1, "the index was saved");
}

#[test]
fn a_connected_client_outlives_any_number_of_killed_daemons() {
    let tree = indexed(["0.txt"]);
    let mut server = Server::start(&tree);
    for number in 1..4 {
        assert_eq!(server.search("txt").total(), number);
        Daemon::of(&tree).kill();
        tree.write(format!("{number}.txt"), "");
    }
}

#[test]
fn one_that_has_stopped_answering_is_done_without_and_can_be_stopped() {
    let tree = indexed(["a.txt"]);
    let daemon = Daemon::of(&tree);
    daemon.paused(|| {
        let mut server = Server::start(&tree);
        tree.write("b.txt", "");
        let answer = server.search("txt");
        assert_eq!((answer.total(), answer.freshness()), (2, "live"));
        tree.run(["daemon", "stop"]).success();
        assert!(!daemon.is_running());
    });
}
