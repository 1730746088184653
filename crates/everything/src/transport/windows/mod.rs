//! The three transports.

mod child;
mod es;
mod native;
mod process;
mod sdk;
mod sdk_host;
mod wait;
mod window;

use everfind_query::{CancelToken, Error, EverythingError};

use super::message::Client;
use crate::{EverythingConfig, EverythingStatus, Transport};
pub use sdk_host::serve_sdk_if_asked;
use window::Window;

/// Nothing is sent, by any transport, to a window whose owner fails the check.
pub fn open(
    config: &EverythingConfig,
    cancel: &CancelToken,
) -> Result<(Box<dyn Client>, EverythingStatus), Error> {
    let instance = config.instance.clone().or_else(|| match &config.transport {
        Transport::Es(program) => es::configured_instance(program, config.app_data.as_deref()),
        _ => None,
    });
    let instance = instance.as_deref();
    let window = match (&config.transport, instance) {
        (Transport::Sdk { .. }, Some(_)) => {
            return Err(EverythingError::SdkWithInstance.into());
        }
        (Transport::Sdk { .. }, None) | (_, Some(_)) => Window::find(instance),
        // The alpha of 1.5 gives itself this name.
        (_, None) => Window::find(None).or_else(|| Window::find(Some("1.5a"))),
    };
    if let (Some(window), Some(owners)) = (&window, &config.owners) {
        window.ensure_owned_by(owners)?;
    }
    match (&config.transport, window) {
        (Transport::Native, None) => Err(EverythingError::NotRunning.into()),
        (Transport::Native, Some(window)) => {
            let status = window.status(cancel)?;
            Ok((Box::new(native::NativeClient(window)), status))
        }
        (Transport::Sdk { dll, host }, _) => sdk::open(dll, host, cancel),
        (Transport::Es(program), window) => es::open(program, window, cancel),
    }
}
