//! Instant file search in [Everything](https://www.voidtools.com)'s query language, over a live
//! index. This is everfind's library, and its only stable Rust API: the command line, the MCP tools
//! and the picker use nothing else.
//!
//! ```
//! use everfind_core::{Everfind, Freshness, Request};
//!
//! # let (data, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # let (data, project) = (data.path(), project.path());
//! let everfind = Everfind::builder().data_dir(data).build()?;
//!
//! std::fs::write(project.join("main.rs"), "fn main() {}")?;
//! let mut results = everfind.search(Request::new("*.rs project:").scope(project))?;
//! for entry in &mut results {
//!     println!("{}", entry?.path.display());
//! }
//!
//! let summary = results.summary()?;
//! assert_eq!((summary.total, summary.freshness), (1, Freshness::Live));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where the index lives
//!
//! | Builder | Index | Suits |
//! |---|---|---|
//! | by default | in this process; each search checks its scope | a short program |
//! | [`watch(true)`](Builder::watch) | in this process, kept current by a watcher | an editor that needs no other program |
//! | [`program(path)`](Builder::program) | in the user's daemon, shared with every other client | anything that can count on an installed everfind |
//!
//! The library only reads the user's files. It never runs its host's executable or changes its
//! allocator or signals, and reads environment variables only after
//! [`Builder::read_environment`].
//!
//! # Trusting an answer
//!
//! A [`Summary`] says how current its answer is ([`Freshness`]) and what it may lack ([`Warning`]).
//! [`Everfind::diagnose`] says why one path is missing. For a caller that must not see everything,
//! such as a model, use [`Builder::roots`]. File names are untrusted: show them through [`escape`].

mod backends;
mod builder;
pub mod changes;
mod child;
mod config;
mod content_index;
mod context;
mod duplicates;
mod environment;
mod error;
mod everfind;
mod explain;
mod files;
pub mod grep;
mod held;
#[doc(hidden)]
pub mod host;
mod instance;
mod line_counts;
mod paths;
mod policy;
mod prepare;
mod profile;
mod request;
mod scope;
mod search;
mod suggest;
mod summary;
mod verify;

pub use everfind_daemon::DaemonInfo;
pub use everfind_everything::EverythingStatus;
pub use everfind_live::RootStatus;
pub use everfind_query::language::{Dialect, Options, QueryError};
#[doc(hidden)]
pub use everfind_query::{Anchor, Field, Order, Pattern, extension, language, to_filetime};
pub use everfind_query::{
    CancelToken, Columns, DuplicateGroup, Error as BackendError, Facets, Filter, Flags, Freshness,
    Gap, Group, Grouping, Highlighter, Measure, Micros, Page, Pick, Property, RawPath, Row, Sink,
    Sort, SortKey, Unread, Warning, escape,
};

pub use backends::BackendStatus;
pub use builder::Builder;
pub use config::Limits;
pub use error::{Error, ErrorKind, Result};
pub use everfind::Everfind;
pub use explain::{IndexReport, PathDiagnosis, PathState, Status};
pub use policy::Policy;
pub use profile::{DefaultScope, EverythingOptions, Profile};
pub use request::Request;
pub use search::{DiskUsage, Entry, PreparedSearch, Preview, PreviewLine, Results, Shortlist};
pub use summary::Summary;
