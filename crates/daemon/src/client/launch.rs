//! Starts the daemon.
//!
//! A new daemon prints one line when it is listening, or why it cannot. The client waits for that
//! line, so it does not poll.

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;

use super::shutdown::{connect, running, stop_older};
use crate::error::{ClientError, DaemonError};
use crate::program::Program;
use crate::protocol::{LOCK_TIMEOUT, READY_LINE, VERSION};
use crate::settings::{DAEMON_VARIABLE, DaemonEnvironment, HOME_VARIABLE};
use crate::state::StateDir;
use crate::sys::{self, Stream};

/// What to do when no daemon is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfAbsent {
    /// Start one.
    Start,
    /// Return [`ClientError::NotRunning`]. A running daemon is replaced only if it is outdated.
    Fail,
}

/// All that is needed to start a daemon.
pub struct Launcher {
    pub state: StateDir,
    pub program: Program,
    pub environment: DaemonEnvironment,
}

impl Launcher {
    /// A new connection to the daemon.
    pub fn connect(&self, if_absent: IfAbsent) -> Result<Stream, ClientError> {
        let state = &self.state;
        // A program of unknown build may itself speak the older protocol, and start it again.
        let stopped_older = self.program.build().is_some() && stop_older(state);
        if let Some(stream) = connect(state, VERSION)? {
            return Ok(stream);
        }
        if running(state, |&version| version > VERSION).next().is_some() {
            return Err(DaemonError::NewerProtocol.into());
        }
        #[cfg(windows)]
        if sys::would_shut_out_user() {
            return Err(DaemonError::Elevated.into());
        }
        if if_absent == IfAbsent::Fail && !stopped_older {
            return Err(ClientError::NotRunning);
        }
        // An invalid setting is reported to the user, not hidden by searching in process.
        self.environment.settings().map_err(ClientError::Call)?;
        let mut line = String::new();
        // Twice, since a daemon may be killed or told to stop just after it has started.
        for _ in 0..2 {
            line = self.spawn().map_err(|error| DaemonError::Spawn(error.into()))?;
            if let Some(stream) = connect(state, VERSION)? {
                return Ok(stream);
            }
            if !line.is_empty() && !line.starts_with(READY_LINE) {
                break;
            }
            match running(state, |&version| version != VERSION).next() {
                Some((..VERSION, _)) => return Err(DaemonError::OlderProtocol.into()),
                Some(_) => return Err(DaemonError::NewerProtocol.into()),
                None => {}
            }
        }
        Err(DaemonError::Startup { output: line.trim().to_owned() }.into())
    }

    /// Runs `everfind daemon run` detached from this process, and returns its first line.
    pub fn spawn(&self) -> io::Result<String> {
        self.state.create()?;
        let (output, writer) = io::pipe()?;
        let mut command = Command::new(self.program.newest_path()?);
        command.args(["daemon", "run"]).env_clear().env(HOME_VARIABLE, self.state.path());
        command.envs(&self.environment.0).env(DAEMON_VARIABLE, "1");
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        sys::spawn_detached(command)?;

        let (sender, line) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let mut line = String::new();
            sender.send(BufReader::new(output).read_line(&mut line).map(|_| line))
        })?;
        line.recv_timeout(LOCK_TIMEOUT * 2).map_err(|_| ErrorKind::TimedOut)?
    }
}
