//! An everfind backend that asks a running [voidtools Everything](https://www.voidtools.com).
//!
//! A [`Search`](everfind_query::Search) is printed as a query for the running version (`query`),
//! sent by window messages, the SDK's DLL or es.exe (`transport`), and the rows that come back are
//! checked and finished here (`answer`). Only questions are ever sent: nothing changes Everything's
//! settings, index or history. Outside Windows, Everything is never running.

// The portable parts are tested everywhere, but only Windows has a transport that calls them.
#![cfg_attr(not(windows), allow(dead_code))]

mod answer;
mod config;
mod connection;
mod query;
mod status;
mod transport;

pub use config::{EverythingConfig, RowClassifier, Transport};
pub use connection::{ConnectError, Connection, Everything};
pub use query::is_unknown_function;
pub use status::{EverythingStatus, Version};
#[cfg(windows)]
pub use transport::serve_sdk_if_asked;
