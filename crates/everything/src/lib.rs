//! An everfind backend that asks a running [voidtools Everything](https://www.voidtools.com).
//!
//! A [`Search`](everfind_query::Search) is printed as a query for the running version (`query`),
//! sent by window messages, the SDK's DLL or es.exe (`transport`), and the rows that come back are
//! checked and finished here (`execute`). Only queries are ever sent: nothing changes Everything's
//! settings, index or history. Outside Windows, Everything is never running.
//!
//! This crate is internal to everfind, and has no stable API. Use `everfind-core`.

// The portable parts are tested everywhere, but only Windows has a transport that calls them.
#![cfg_attr(not(windows), allow(dead_code))]

mod config;
mod connection;
mod execute;
mod query;
mod status;
mod transport;

pub use config::{EverythingConfig, NOT_ES_STATUS, REAL_ES_VARIABLE, RowClassifier, Transport};
pub use connection::{Connection, Everything};
pub use query::{is_foreign_content, is_unknown_function};
pub use status::{EverythingStatus, Version};
#[cfg(windows)]
pub use transport::serve_sdk_if_asked;

/// What the fuzz targets call.
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::query::{Printer, Syntax};
    pub use crate::transport::{codec, es_output};
}
