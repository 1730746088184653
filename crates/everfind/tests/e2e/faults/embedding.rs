//! Another program, here the test itself, uses the daemon through an installed everfind.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use everfind_daemon::{Client, DaemonEnvironment, DaemonError, Program, StateDir};

use super::rig::{Daemon, indexed, unindexed};
use super::upgrades::{install, program_of, start_as_version};
use crate::support::{EVERFIND, Runnable, Tree};

/// The daemon that a new host process would get.
fn start(tree: &Tree, program: &Path) -> Result<Daemon, DaemonError> {
    let environment =
        DaemonEnvironment::capture(|name| (name == "HOME").then(|| tree.home().into()));
    let client = Client::new(StateDir::new(tree.state()), Program::at(program), environment);
    client.start().map(|info| Daemon(info.pid as i32))
}

/// Stands for a package manager's launcher, whose date says nothing of the program's.
fn script(tree: &Tree, text: &str) -> PathBuf {
    let path = tree.outside("launcher");
    // Written by a child, since a file that this process has open for writing cannot be run.
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#;
    tree.program("sh").args(["-ec", write]).arg(&path).arg(text).run().success();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

#[test]
fn a_host_runs_the_named_program_and_only_a_newer_program_replaces_the_daemon() {
    let tree = unindexed(["a.txt"]);
    let (old, new) = (install(&tree, "old", "1999-01-01"), install(&tree, "new", "2999-01-01"));
    let first = start(&tree, &old).unwrap();
    assert_eq!((program_of(first), start(&tree, &old).unwrap()), (old.clone(), first));

    let second = start(&tree, &new).unwrap();
    first.await_exit();
    assert_eq!(program_of(second), new);
    for program in [&old, &new, &script(&tree, &format!("exec '{}' \"$@\"", old.display()))] {
        assert_eq!(start(&tree, program).unwrap(), second);
    }
}

#[test]
fn a_host_does_not_stop_the_daemon_of_a_program_with_an_older_protocol() {
    let tree = indexed(["a.txt"]);
    tree.run(["daemon", "stop"]).success();
    let older = start_as_version(&tree, 1);
    let program = script(&tree, "echo The daemon is running already.");
    assert!(matches!(start(&tree, &program), Err(DaemonError::OlderProtocol)));
    assert!(older.is_running());

    start(&tree, EVERFIND.as_ref()).unwrap();
    older.await_exit();
}

#[test]
fn a_host_keeps_its_signals_umask_and_limits() {
    let snapshot = || {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let is_kept = |line: &&str| line.starts_with("SigIgn") || line.starts_with("Umask");
        let lines: Vec<_> = status.lines().filter(is_kept).map(str::to_owned).collect();
        (lines, fs::read_to_string("/proc/self/limits").unwrap())
    };
    let (tree, before) = (unindexed(["a.txt"]), snapshot());
    start(&tree, EVERFIND.as_ref()).unwrap();
    assert_eq!(snapshot(), before);
}

#[test]
fn a_missing_program_is_an_error() {
    let tree = unindexed(["a.txt"]);
    assert!(matches!(start(&tree, &tree.outside("absent")), Err(DaemonError::Spawn(_))));
}
