//! Sends a query to Everything and receives its reply.

pub mod codec;
pub mod es_output;
pub mod message;
#[cfg(windows)]
mod windows;

#[cfg(windows)]
pub use windows::{open, serve_sdk_if_asked};

#[cfg(not(windows))]
pub fn open(
    _: &crate::EverythingConfig,
    _: &everfind_query::CancelToken,
) -> Result<(Box<dyn message::Client>, crate::EverythingStatus), everfind_query::Error> {
    Err(everfind_query::EverythingError::NotRunning.into())
}
