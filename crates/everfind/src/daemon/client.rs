//! Asks the daemon, starting or replacing it if need be.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error, Sink};
use parking_lot::Mutex;

use super::connection::{Broken, Connection};
use super::succession::{self, Profile};
use super::{Call, Outcome, launch};
use crate::home::Home;

/// How long a daemon that could not be used is left alone, so that not every call waits for it.
const SHUNNED: Duration = Duration::from_secs(30);
/// New connections that may close under one call. Other clients may be replacing the daemon.
const MAX_DEATHS: u32 = 3;

/// What to do when no daemon runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absent {
    Start,
    /// Nor is a running one replaced, unless it is of an older program.
    Leave,
}

/// Why a call has no outcome. Except for `Call`, no row has reached the sink.
#[derive(Debug)]
pub enum Failure {
    /// The call itself failed.
    Call(Error),
    NotRunning,
    /// The daemon cannot open a folder that this process can, and is not to be replaced.
    Confined,
    /// The daemon cannot be reached or started, or does not answer, for this reason.
    Unusable(String),
}

/// The way to the daemon of one home.
pub struct Client {
    home: Home,
    kept: Mutex<Vec<(Connection, Profile)>>,
    shunned: Mutex<Option<(Instant, String)>>,
    /// The daemon that this process started was no better, as when it has been reniced since.
    replaced_in_vain: AtomicBool,
}

impl Client {
    pub fn new(home: Home) -> Client {
        Client {
            home,
            kept: Mutex::default(),
            shunned: Mutex::default(),
            replaced_in_vain: false.into(),
        }
    }

    pub fn call(
        &self,
        call: &Call,
        absent: Absent,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Outcome, Failure> {
        if let Some((since, reason)) = &*self.shunned.lock()
            && since.elapsed() < SHUNNED
        {
            return Err(Failure::Unusable(reason.clone()));
        }
        self.attempt(call, absent, cancel, sink).inspect_err(|failure| {
            if let Failure::Unusable(reason) = failure {
                *self.shunned.lock() = Some((Instant::now(), reason.clone()));
            }
        })
    }

    fn attempt(
        &self,
        call: &Call,
        mut absent: Absent,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Outcome, Failure> {
        let (mut deaths, mut has_replaced) = (0, false);
        loop {
            let kept = self.kept.lock().pop();
            let is_new = kept.is_none();
            let opened = match kept {
                Some(kept) => Ok(kept),
                None => Connection::open(launch::reach(&self.home, absent)?, cancel),
            };
            let broken = match opened {
                Err(broken) => broken,
                Ok((connection, daemon)) if self.must_replace(&daemon, absent, has_replaced) => {
                    (absent, has_replaced) = (Absent::Start, true);
                    match succession::dismiss(connection) {
                        Ok(()) | Err(Broken::Closed) => continue,
                        Err(broken) => broken,
                    }
                }
                Ok((mut connection, daemon)) => match connection.call(call, cancel, sink) {
                    Ok(answer) => {
                        self.kept.lock().push((connection, daemon));
                        return answer.map_err(Failure::Call);
                    }
                    Err(Broken::Confined) if !has_replaced && daemon.take_turn(&self.home) => {
                        drop(connection);
                        launch::dismiss_if(&self.home, |running| running.rights == daemon.rights);
                        has_replaced = true;
                        continue;
                    }
                    Err(Broken::Closed | Broken::Unusable(_)) if connection.rows > 0 => {
                        return Err(Failure::Call(Error::Failed(format!(
                            "the daemon stopped in the middle of the answer; search again (log: {})",
                            self.home.log_file().display()
                        ))));
                    }
                    Err(broken) => broken,
                },
            };
            match broken {
                Broken::Withdrawn(error) => return Err(Failure::Call(error)),
                Broken::Confined => return Err(Failure::Confined),
                Broken::Unusable(reason) => return Err(Failure::Unusable(reason)),
                // A kept connection may be to a daemon that left long ago, which is no death.
                Broken::Closed => deaths += u32::from(is_new),
            }
            if deaths == MAX_DEATHS {
                let log = self.home.log_file();
                return Err(Failure::Unusable(format!("it keeps exiting; see {}", log.display())));
            }
        }
    }

    fn must_replace(&self, daemon: &Profile, absent: Absent, has_replaced: bool) -> bool {
        let is_worse = match absent {
            Absent::Start => daemon.is_surpassed(),
            Absent::Leave => daemon.is_outdated(),
        };
        is_worse
            && !self.replaced_in_vain.fetch_or(has_replaced, Ordering::Relaxed)
            && !has_replaced
    }
}
