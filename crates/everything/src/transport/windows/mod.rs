//! The three transports.

mod child;
mod es;
mod native;
mod process;
mod sdk;
mod sdk_host;
mod window;

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error};

use super::Link;
use crate::{ConnectError, EverythingConfig, EverythingStatus, Transport};
pub use sdk_host::serve_sdk_if_asked;
use window::Window;

/// The longest path, in UTF-16 units.
const MAX_PATH_UNITS: usize = 32_768;
/// How often a wait looks whether it is still wanted.
const GLANCE: Duration = Duration::from_millis(20);

/// Nothing is sent, by any transport, to a window whose owner fails the check.
pub fn open(
    settings: &EverythingConfig,
    cancel: &CancelToken,
) -> Result<(Box<dyn Link>, EverythingStatus), ConnectError> {
    let instance = settings.instance.clone().or_else(|| match &settings.transport {
        Transport::Es(program) => es::configured_instance(program),
        _ => None,
    });
    let instance = instance.as_deref();
    let window = match (&settings.transport, instance) {
        (Transport::Sdk { .. }, Some(_)) => {
            let reason = "the SDK's DLL finds only the unnamed instance of Everything; \
                          unset EVERYTHING_INSTANCE, or set EVERYTHING_MCP_BACKEND=native";
            return Err(Error::Unavailable(reason.into()).into());
        }
        (Transport::Sdk { .. }, None) | (_, Some(_)) => Window::find(instance),
        // The alpha of 1.5 gives itself this name.
        (_, None) => Window::find(None).or_else(|| Window::find(Some("1.5a"))),
    };
    if let (Some(window), Some(owners)) = (&window, &settings.owners) {
        window.ensure_owned_by(owners)?;
    }
    match (&settings.transport, window) {
        (Transport::Native, None) => Err(ConnectError::NotRunning),
        (Transport::Native, Some(window)) => {
            let status = window.status(cancel)?;
            Ok((Box::new(native::Native(window)), status))
        }
        (Transport::Sdk { dll, host }, _) => sdk::open(dll, host, cancel),
        (Transport::Es(program), window) => es::open(program, window, cancel),
    }
}

/// The next message, or `None` if its sender is gone.
fn receive<T>(
    from: &Receiver<T>,
    timeout: Duration,
    cancel: &CancelToken,
) -> Result<Option<T>, Error> {
    let started = Instant::now();
    loop {
        match from.recv_timeout(GLANCE) {
            Ok(message) => return Ok(Some(message)),
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
            Err(RecvTimeoutError::Timeout) => cancel.check()?,
        }
        if started.elapsed() >= timeout {
            return Err(Error::Failed(format!(
                "Everything did not reply within {timeout:?}; narrow the query, or restart Everything"
            )));
        }
    }
}

/// Before any query, a failure means that the backend is unavailable.
fn unavailable(error: Error) -> Error {
    if let Error::Failed(reason) = error { Error::Unavailable(reason) } else { error }
}
