//! Sends calls to the daemon, starting or replacing it if need be.
//!
//! A daemon is replaced by a newer program, and by a client with more rights. If two clients can
//! each open a folder that the other cannot, replacement is rate-limited.

pub(crate) mod connection;
mod launch;
pub(crate) mod shutdown;

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error, Sink};
use parking_lot::Mutex;

use crate::error::{ClientError, DaemonError};
use crate::program::Program;
use crate::protocol::{Call, DaemonInfo, Greeting, Response};
use crate::settings::DaemonEnvironment;
use crate::state::StateDir;
use crate::sys;
use connection::{Connection, ConnectionError};
pub use launch::IfAbsent;
use launch::Launcher;
pub use shutdown::stop;

/// How long an unavailable daemon is not tried again, so that not every call waits for it.
const BACKOFF: Duration = Duration::from_secs(30);
/// How many new connections may close during one call. Other clients may be replacing the daemon.
const MAX_DISCONNECTS: u32 = 3;
/// The least time between two replacements by clients whose rights are not strictly greater.
const REPLACEMENT_INTERVAL: Duration = Duration::from_secs(600);

/// A client of the daemon of one state folder. Calls may come from several threads at once.
pub struct Client {
    launcher: Launcher,
    pool: Mutex<Vec<(Connection, Greeting)>>,
    last_error: Mutex<Option<(Instant, DaemonError)>>,
    /// Trying to get a better daemon again would not help, as when it was reniced after its start.
    replacement_exhausted: AtomicBool,
}

impl Client {
    /// Touches nothing until the first call.
    pub fn new(state: StateDir, program: Program, environment: DaemonEnvironment) -> Client {
        Client {
            launcher: Launcher { state, program, environment },
            pool: Mutex::default(),
            last_error: Mutex::default(),
            replacement_exhausted: false.into(),
        }
    }

    /// Starts the daemon, unless one that is as good is already running.
    pub fn start(&self) -> Result<DaemonInfo, DaemonError> {
        match self.call(&Call::Status, IfAbsent::Start, &CancelToken::default(), &mut Vec::new()) {
            Ok(Response::Status(info, _)) => Ok(info),
            Ok(other) => Err(other.unexpected().into()),
            Err(ClientError::Call(error)) => Err(error.into()),
            Err(ClientError::Unavailable(error)) => Err(error),
            Err(ClientError::NotRunning | ClientError::Confined) => Err(self.keeps_exiting()),
        }
    }

    /// Has the daemon execute a call. Rows and progress go to `sink`.
    pub fn call(
        &self,
        call: &Call,
        if_absent: IfAbsent,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Response, ClientError> {
        if let Some((since, error)) = &*self.last_error.lock()
            && since.elapsed() < BACKOFF
        {
            return Err(error.clone().into());
        }
        self.call_with_retries(call, if_absent, cancel, sink).inspect_err(|error| {
            if let ClientError::Unavailable(error) = error {
                *self.last_error.lock() = Some((Instant::now(), error.clone()));
            }
        })
    }

    fn call_with_retries(
        &self,
        call: &Call,
        mut if_absent: IfAbsent,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Response, ClientError> {
        use ConnectionError::{Cancelled, Closed, Confined, Unavailable};
        let state = &self.launcher.state;
        let (mut disconnects, mut has_replaced) = (0, false);
        while disconnects < MAX_DISCONNECTS {
            let pooled = self.pool.lock().pop();
            let is_new = pooled.is_none();
            let opened = match pooled {
                Some(pooled) => Ok(pooled),
                None => Connection::open(self.launcher.connect(if_absent)?, cancel),
            };
            let error = match opened {
                Err(error) => error,
                Ok((connection, daemon)) if self.must_replace(&daemon, if_absent, has_replaced) => {
                    (if_absent, has_replaced) = (IfAbsent::Start, true);
                    match connection.shut_down_daemon() {
                        Ok(()) | Err(Closed) => continue,
                        Err(error) => error,
                    }
                }
                Ok((_, daemon)) if if_absent == IfAbsent::Start && self.may_be_worse(&daemon) => {
                    // `daemon run` replaces a worse daemon, and otherwise exits at once.
                    let _ = self.launcher.spawn();
                    continue;
                }
                Ok((mut connection, daemon)) => match connection.call(call, cancel, sink) {
                    Ok(response) => {
                        self.pool.lock().push((connection, daemon));
                        return response.map_err(ClientError::Call);
                    }
                    Err(Confined) if !has_replaced && self.claim_replacement(&daemon) => {
                        drop(connection);
                        shutdown::stop_if(state, |running| running.rights == daemon.rights);
                        has_replaced = true;
                        continue;
                    }
                    Err(Closed | Unavailable(_)) if connection.rows_delivered > 0 => {
                        let log = state.log_file().as_path().into();
                        return Err(ClientError::Call(Error::DaemonExited { log }));
                    }
                    Err(error) => error,
                },
            };
            match error {
                Cancelled(error) => return Err(ClientError::Call(error)),
                Confined => return Err(ClientError::Confined),
                Unavailable(error) => return Err(error.into()),
                // A pooled connection may be to a daemon that exited long ago, so it does not
                // count.
                Closed => disconnects += u32::from(is_new),
            }
        }
        Err(self.keeps_exiting().into())
    }

    /// Whether the program is this process's own, and would be a better daemon.
    fn must_replace(&self, daemon: &Greeting, if_absent: IfAbsent, has_replaced: bool) -> bool {
        let is_worse = self.launcher.program.build().is_some_and(|build| match if_absent {
            IfAbsent::Start => daemon.is_worse_than(build),
            IfAbsent::Fail => daemon.build < *build,
        });
        is_worse
            && !self.replacement_exhausted.fetch_or(has_replaced, Ordering::Relaxed)
            && !has_replaced
    }

    /// Whether a program of unknown build might be a better daemon. Only the program can tell, and
    /// each client asks it once.
    fn may_be_worse(&self, daemon: &Greeting) -> bool {
        let program = &self.launcher.program;
        program.build().is_none()
            && (!program.is_at_least(&daemon.build) || sys::rights().exceed(&daemon.rights))
            && !self.replacement_exhausted.swap(true, Ordering::Relaxed)
    }

    /// Whether this process, which can open a folder that the daemon cannot, may replace it. If so,
    /// no client may do that again for [`REPLACEMENT_INTERVAL`].
    fn claim_replacement(&self, daemon: &Greeting) -> bool {
        let record = self.launcher.state.path().join("daemon.replaced");
        let age = record.metadata().and_then(|file| file.modified()).map(|time| time.elapsed());
        self.launcher.program.is_at_least(&daemon.build)
            && sys::rights().sandboxes.is_subset(&daemon.rights.sandboxes)
            && !matches!(age, Ok(Ok(age)) if age < REPLACEMENT_INTERVAL)
            && fs::write(record, "\n").is_ok()
    }

    fn keeps_exiting(&self) -> DaemonError {
        DaemonError::KeepsExiting { log: self.launcher.state.log_file() }
    }
}
