//! Many clients, and clients that are slow, vanish or send nonsense.

use std::io::{BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};

use everfind_daemon::protocol::{Reply, frame};

use super::rig::{Daemon, Server, added, assert_live, grid, indexed, socket, unindexed};
use crate::support::{Run, Tree, wait_until};

fn clients(tree: &Tree) -> u64 {
    tree.status()["daemon"]["clients"].as_u64().unwrap()
}

/// A search that has begun to print more than the pipe and the socket hold, and is not being read.
fn stalled_search() -> (Tree, Child) {
    let folder = vec!["f".repeat(250); 8].join("/");
    let tree = indexed((0..1000).map(|number| format!("{folder}/{number}.txt")));
    let mut search = tree.command(["search", "txt"]);
    let mut search = search.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    search.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    (tree, search)
}

#[test]
fn twenty_clients_that_start_at_once_get_one_daemon() {
    let tree = unindexed(grid(10, 10));
    let start = |_| tree.command(["count", "txt"]).stdout(Stdio::piped()).spawn().unwrap();
    for client in (0..20).map(start).collect::<Vec<_>>() {
        assert_eq!(Run::from(client.wait_with_output().unwrap()).success().lines(), ["100"]);
    }
    let log = std::fs::read_to_string(tree.state().join("daemon.log")).unwrap();
    assert_eq!(log.matches("started").count(), 1, "{log}");
    assert_eq!(tree.status()["roots"].as_array().unwrap().len(), 1);
}

#[test]
fn eight_agents_share_one_index_and_one_set_of_watches() {
    let tree = added(Tree::with_files(grid(30, 1)).with_env("EVERFIND_WATCHER", "inotify"));
    let mut servers: Vec<_> = (0..8).map(|_| Server::start(&tree)).collect();
    for _ in 0..3 {
        servers.iter_mut().for_each(|server| assert_eq!(server.search("txt").total(), 30));
    }
    wait_until("each has one connection, as has the status", || clients(&tree) == 9);
    assert_eq!(Daemon::of(&tree).watches(), 31);
}

#[test]
fn a_client_that_does_not_read_holds_up_nobody() {
    let (tree, search) = stalled_search();
    tree.write("new.md", "");
    assert_eq!(tree.search("md").paths(), ["new.md"]);
    tree.run(["index", "rebuild", "."]).success();
    assert_eq!(Run::from(search.wait_with_output().unwrap()).success().lines().len(), 1000);
}

#[test]
fn a_client_killed_in_the_middle_of_an_answer_leaves_nothing_running() {
    let (tree, mut search) = stalled_search();
    search.kill().unwrap();
    search.wait().unwrap();
    wait_until("only the status is connected", || clients(&tree) == 1);
}

#[test]
fn a_heavy_search_holds_up_nobody_and_ends_when_its_client_is_killed() {
    let names = (0..4000).map(|number| format!("{number}{}", "ab".repeat(60)));
    let tree = added(Tree::with_files(names).with_env("EVERFIND_WATCHER", "inotify"));
    let daemon = Daemon::of(&tree);
    // Back-references, so that each name takes thousands of steps for each of the terms.
    let terms: Vec<_> = (1..=8).map(|n| format!(r#"regex:"^(.*)(.*)\2\1\W{{{n}}}""#)).collect();
    let before = daemon.cpu_ticks();
    let mut heavy = tree.command(["count", &terms.join(" | ")]).spawn().unwrap();
    wait_until("it is under way", || daemon.cpu_ticks() > before + 20);

    tree.write("new.md", "");
    assert_eq!(tree.search("new").paths(), ["new.md"]);
    assert!(heavy.try_wait().unwrap().is_none(), "the heavy search was too light to show that");
    heavy.kill().unwrap();
    heavy.wait().unwrap();
    daemon.await_rest();
}

#[test]
fn an_answer_cut_off_by_the_daemons_death_is_an_error() {
    let (tree, search) = stalled_search();
    Daemon::of(&tree).kill();
    let message = Run::from(search.wait_with_output().unwrap()).error();
    assert!(message.contains("in the middle of the answer"), "{message}");
}

#[test]
fn a_request_that_cannot_be_read_is_refused_and_harms_nobody() {
    let tree = indexed(["a.txt"]);
    let daemon = Daemon::of(&tree);
    for nonsense in [&b"\xFF\xFF\xFF\xFF"[..], b"\x02\0\0\0\x7F\x7F", b"\0\0\0\0"] {
        let mut stream = UnixStream::connect(socket(&tree.state())).unwrap();
        stream.write_all(nonsense).unwrap();
        let (mut replies, mut last) = (BufReader::new(stream), Vec::new());
        while frame::read(&mut replies, &mut last, frame::MAX_REPLY_BYTES).is_ok() {}
        let Ok(Reply::End(Err(error))) = frame::decode(&last) else { panic!("{last:?}") };
        assert!(error.to_string().contains("cannot read the request"));
    }
    assert_live(&tree);
    assert_eq!(Daemon::of(&tree), daemon);
}

#[test]
fn a_client_past_the_limit_answers_for_itself() {
    let tree = indexed(["a.txt"]);
    let (daemon, socket) = (Daemon::of(&tree), socket(&tree.state()));
    let mut crowd = Vec::new();
    wait_until("the daemon is full", || {
        crowd.extend((0..100).map(|_| UnixStream::connect(&socket).unwrap()));
        tree.run(["status"]).stdout.contains("too many clients")
    });
    assert_eq!(crowd.len(), 300);
    tree.write("b.txt", "");
    assert_live(&tree);
    drop(crowd);
    wait_until("there is room again", || tree.status()["daemon"]["pid"] == daemon.0);
}
