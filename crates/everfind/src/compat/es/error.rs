//! ES's errors, in its words and with its exit statuses.

use std::io;

use everfind_core::ErrorKind;
use everfind_core::escape::clipped;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Expected switch parameter.")]
    MissingValue,
    #[error("{0}")]
    BadValue(String),
    #[error("Failed to create output file.")]
    CannotCreate,
    #[error("Failed to write the output: {0}.")]
    Output(#[from] io::Error),
    #[error("Unknown switch.")]
    UnknownSwitch,
    /// A switch of ES's, and what everfind lacks for it.
    #[error("{switch} is not supported: this is everfind, which {reason}.", switch = clipped(.0.as_bytes()), reason = .1)]
    Unsupported(String, &'static str),
    #[error("{0}.")]
    Library(#[from] everfind_core::Error),
    #[error("The search ended early, so the answer is incomplete.")]
    CutShort,
    #[error("Everything IPC not found. Please make sure Everything is running.")]
    NotRunning,
    #[error("The index was not ready in time, so the answer is incomplete; raise -timeout.")]
    TimedOut,
    #[error("No results found.")]
    NoResults,
}

impl Error {
    /// A switch's value is wrong in the way that `what` says.
    pub fn bad_value(what: &str, value: &str) -> Error {
        Error::BadValue(format!("{what}: {}", clipped(value.as_bytes())))
    }

    pub fn status(&self) -> u8 {
        match self {
            Error::MissingValue | Error::BadValue(_) => 4,
            Error::CannotCreate | Error::Output(_) => 5,
            // What an older ES answers to a switch that it lacks.
            Error::UnknownSwitch | Error::Unsupported(..) => 6,
            Error::Library(error) if error.kind() == ErrorKind::Unavailable => 8,
            Error::Library(_) | Error::CutShort => 7,
            Error::NotRunning | Error::TimedOut => 8,
            Error::NoResults => 9,
        }
    }
}
