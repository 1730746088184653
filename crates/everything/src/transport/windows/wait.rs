//! Waits for another thread, with a timeout and cancellation.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error, EverythingError};

/// How often a wait checks for cancellation.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The next message, or `None` if its sender is gone.
pub fn receive<T>(
    from: &Receiver<T>,
    timeout: Duration,
    cancel: &CancelToken,
) -> Result<Option<T>, Error> {
    let started = Instant::now();
    loop {
        match from.recv_timeout(POLL_INTERVAL) {
            Ok(message) => return Ok(Some(message)),
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
            Err(RecvTimeoutError::Timeout) => cancel.check()?,
        }
        if started.elapsed() >= timeout {
            return Err(EverythingError::ReplyTimeout(timeout).into());
        }
    }
}
