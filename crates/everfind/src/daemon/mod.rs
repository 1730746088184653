//! The daemon: one process a user that holds every index, and the way to it.
//!
//! It is only a backend. A [`Client`] sends it a [`Call`] in the frames of `wire`; `server` gives
//! each connection a `session`, which performs the call on the live index. `succession` says when a
//! daemon is replaced. `os` has the socket, and all else that differs between systems.

mod call;
mod client;
mod connection;
mod launch;
mod log;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
mod rights;
mod server;
mod session;
mod settings;
mod succession;
#[cfg(all(test, unix))]
mod tests;
mod wire;

use std::path::PathBuf;

pub use call::{Call, Info, Outcome};
pub use client::{Absent, Client, Failure};
pub use launch::{start, stop};
pub use server::run;
pub use settings::Settings;

use crate::home::Home;

/// A file of the daemon that speaks one version of the protocol. Every release names them so, which
/// is how it finds the others.
fn file_of(home: &Home, version: u32, extension: &str) -> PathBuf {
    home.state().join(format!("daemon-{version}.{extension}"))
}

fn own_file(home: &Home, extension: &str) -> PathBuf {
    file_of(home, wire::VERSION, extension)
}

/// The versions of the protocol for which a daemon may be listening.
fn versions_in(home: &Home) -> impl Iterator<Item = u32> {
    home.state().read_dir().into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name();
        let (version, extension) = name.to_str()?.strip_prefix("daemon-")?.split_once('.')?;
        version.parse().ok().filter(|_| extension == os::ENDPOINT)
    })
}
