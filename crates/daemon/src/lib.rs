//! everfind's daemon: one process per user that holds every index, and the client that talks to it.
//!
//! This crate is internal to everfind and has no stable API. Use `everfind-core`.
//!
//! A [`Client`] sends a [`Call`] in the frames of [`protocol`]; the server, started by [`serve`],
//! executes it on the live index. The client side is safe to link into another program: it reads no
//! environment variable, runs only the [`Program`] that it is given, and leaves the process's
//! signals, umask and limits alone.

mod client;
mod error;
mod program;
pub mod protocol;
mod server;
mod settings;
mod state;
mod sys;
#[cfg(all(test, unix))]
mod tests;

pub use client::{Client, IfAbsent, stop};
pub use error::{ClientError, DaemonError};
pub use program::Program;
pub use protocol::{Call, DaemonInfo, Response};
pub use server::serve;
pub use settings::{
    DAEMON_VARIABLE, DaemonEnvironment, DaemonSettings, HOME_VARIABLE, SETTING_VARIABLES,
};
pub use state::StateDir;
pub use sys::ignore_file_size_signal;
