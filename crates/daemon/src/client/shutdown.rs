//! Finds running daemons, of this release or another, and shuts them down.

use std::fs;
use std::io::ErrorKind;
use std::time::Duration;

use everfind_query::CancelToken;

use super::connection::{Connection, ConnectionError};
use crate::error::DaemonError;
use crate::protocol::{Greeting, HEARTBEAT_INTERVAL, VERSION};
use crate::state::StateDir;
use crate::sys::{self, Process, Stream};

/// How long a daemon may take to save and exit, and again to exit once it is killed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(10);

/// Connects to the daemon that speaks one version of the protocol, if it is running.
pub fn connect(state: &StateDir, version: u32) -> Result<Option<Stream>, DaemonError> {
    use ErrorKind::{ConnectionRefused, NotADirectory, NotFound};
    match sys::connect(&state.endpoint(version), HEARTBEAT_INTERVAL) {
        Ok(stream) => Ok(Some(stream)),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | ConnectionRefused) => {
            Ok(None)
        }
        Err(error) => Err(DaemonError::Connect(error.into())),
    }
}

/// The running daemons whose protocol version is `wanted`.
pub fn running(
    state: &StateDir,
    wanted: impl Fn(&u32) -> bool,
) -> impl Iterator<Item = (u32, Stream)> {
    let connect = |version| Some((version, connect(state, version).ok()??));
    state.endpoint_versions().filter(wanted).filter_map(connect)
}

/// Has the daemon of any release save and exit, and waits for that. Says whether one was running.
pub fn stop(state: &StateDir) -> Result<bool, DaemonError> {
    let others = state.endpoint_versions().filter(|&version| version != VERSION);
    let mut was_running = false;
    for version in others.chain([VERSION]) {
        if let Some(stream) = connect(state, version)? {
            stop_process(state, version, stream)?;
            was_running = true;
        }
    }
    Ok(was_running)
}

/// Stops the daemons of older protocols, which would go on holding watches and writing the store.
/// Says whether it stopped any. One that cannot be stopped only wastes memory.
pub fn stop_older(state: &StateDir) -> bool {
    let older = running(state, |&version| version < VERSION);
    older.filter_map(|(version, stream)| stop_process(state, version, stream).ok()).count() > 0
}

/// Asks the running daemon to exit if its greeting passes `test`.
pub fn stop_if(state: &StateDir, test: impl Fn(&Greeting) -> bool) {
    if let Ok(Some(stream)) = connect(state, VERSION)
        && let Ok((connection, daemon)) = Connection::open(stream, &CancelToken::default())
        && test(&daemon)
    {
        // If it stays, the caller finds that out when it next connects.
        let _ = connection.shut_down_daemon();
    }
}

/// Has the daemon behind a new connection save and exit, and kills it if it does not.
fn stop_process(state: &StateDir, version: u32, stream: Stream) -> Result<(), DaemonError> {
    let process = Process::peer_of(&stream);
    let is_exiting = if version == VERSION {
        let opened = Connection::open(stream, &CancelToken::default());
        let asked = opened.and_then(|(connection, _)| connection.shut_down_daemon());
        !matches!(asked, Err(ConnectionError::Unavailable(_)))
    } else {
        // Every release exits on a signal, and when its socket is deleted.
        process.terminate().or_else(|_| fs::remove_file(state.endpoint(version))).is_ok()
    };
    if is_exiting && process.wait(EXIT_TIMEOUT) {
        return Ok(());
    }
    // Killing is safe: an index is saved atomically, and is checked at the next start.
    process.kill().map_err(|error| DaemonError::Kill(error.into()))?;
    process.wait(EXIT_TIMEOUT).then_some(()).ok_or(DaemonError::Stuck)
}
