//! Starts and stops the daemon.
//!
//! A new daemon prints one line when it listens, or why it cannot. Its starter waits for that line,
//! so nobody polls.

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::{env, thread};

use everfind_query::{CancelToken, Error};

use super::connection::Connection;
use super::succession::{self, Profile};
use super::{Absent, Call, Client, Failure, Info, Outcome, Settings};
use super::{os, server, settings, versions_in, wire};
use crate::home::{self, Home};
use crate::program;

/// Starts the daemon unless one runs already that is as good.
pub fn start(home: &Home) -> Result<Info, Error> {
    let client = Client::new(home.clone());
    let reason =
        match client.call(&Call::Status, Absent::Start, &CancelToken::default(), &mut Vec::new()) {
            Ok(Outcome::Status(info, _)) => return Ok(info),
            Ok(other) => return Err(other.misplaced()),
            Err(Failure::Call(error)) => return Err(error),
            Err(Failure::NotRunning | Failure::Confined) => "it is not running".into(),
            Err(Failure::Unusable(reason)) => reason,
        };
    Err(Error::Unavailable(format!("the daemon cannot be used: {reason}")))
}

/// Has the daemon of any release save and exit, and waits for that. Says whether one was running.
pub fn stop(home: &Home) -> Result<bool, Error> {
    let failed = |reason| Error::Unavailable(format!("the daemon cannot be stopped: {reason}"));
    let others = versions_in(home).filter(|&version| version != wire::VERSION);
    let mut was_running = false;
    for version in others.chain([wire::VERSION]) {
        match connect(home, version) {
            Ok(stream) => succession::end(home, version, stream).map_err(failed)?,
            Err(Failure::Unusable(reason)) => return Err(failed(reason)),
            Err(_) => continue,
        }
        was_running = true;
    }
    Ok(was_running)
}

/// Has the running daemon make way, if it is one that `must_go`.
pub(super) fn dismiss_if(home: &Home, must_go: impl Fn(&Profile) -> bool) {
    if let Ok(stream) = connect(home, wire::VERSION)
        && let Ok((connection, daemon)) = Connection::open(stream, &CancelToken::default())
        && must_go(&daemon)
    {
        // If it stays, the caller finds that out when it next connects.
        let _ = succession::dismiss(connection);
    }
}

/// A new connection to the daemon.
pub(super) fn reach(home: &Home, absent: Absent) -> Result<os::Stream, Failure> {
    let others = succession::end_older(home);
    match connect(home, wire::VERSION) {
        Err(Failure::NotRunning) if others.has_newer => {
            return Err(Failure::Unusable("it is of a newer release than this program".into()));
        }
        Err(Failure::NotRunning) if absent == Absent::Start || others.had_older => {}
        connected => return connected,
    }
    // A mistyped setting is the user's to mend, and no reason to do without the daemon.
    Settings::from_env().map_err(Failure::Call)?;
    let mut said = String::new();
    // Twice, since a daemon may be killed or told to stop just as it has begun.
    for _ in 0..2 {
        said =
            spawn(home).map_err(|error| Failure::Unusable(format!("it cannot start: {error}")))?;
        match connect(home, wire::VERSION) {
            Err(Failure::NotRunning) if said.is_empty() || said.starts_with(server::READY) => {}
            Err(Failure::NotRunning) => break,
            connected => return connected,
        }
    }
    Err(Failure::Unusable(format!("it did not start: {}", said.trim())))
}

fn connect(home: &Home, version: u32) -> Result<os::Stream, Failure> {
    os::connect(home, version, wire::BEAT).map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::ConnectionRefused => {
            Failure::NotRunning
        }
        _ => Failure::Unusable(format!("it cannot be reached: {error}")),
    })
}

/// Runs `everfind daemon run` apart from this process, and returns its first line.
fn spawn(home: &Home) -> io::Result<String> {
    home.create()?;
    let (output, writer) = io::pipe()?;
    let mut command = Command::new(program::newest()?);
    command.args(["daemon", "run"]).env_clear().env(home::VARIABLE, home.state());
    command.envs(settings::VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    os::spawn_detached(command)?;

    let (sender, line) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut line = String::new();
        sender.send(BufReader::new(output).read_line(&mut line).map(|_| line))
    })?;
    line.recv_timeout(server::LOCK_WAIT * 2).map_err(|_| ErrorKind::TimedOut)?
}
