//! Everything's query language, and the vocabulary that everfind's backends share.
//!
//! Text becomes a [`Filter`]. A [`Search`] adds where to look and what to return, and a
//! [`Backend`] answers it with [`Row`]s and [`SearchSummary`]. Nothing here does I/O.

mod backend;
mod error;
pub mod escape;
mod filetime;
mod filter;
mod finish;
pub mod language;
mod order;
mod row;
mod search;
mod summary;
mod text;
mod warning;

pub use backend::{Backend, CancelToken, Sink};
pub use error::{Error, ErrorKind};
pub use filetime::{from_filetime, to_filetime};
pub use filter::{
    Anchor, Field, Filter, GlobToken, PathRule, Pattern, PatternKind, Property, Relation,
};
pub use finish::finish;
pub use order::Order;
pub use row::{Flags, Micros, RawPath, Row};
pub use search::{Dupes, GitEnvironment, Grouping, Page, Scope, Search, Sort, SortKey, WaitLimits};
pub use summary::{Facets, Group, SearchSummary};
pub use text::{
    Budget, Collator, Folding, Matcher, PatternError, RequiredLiterals, Rules, Scratch,
};
pub use text::{extension, fold, stem, utf16_length};
pub use warning::{Freshness, Gap, Unread, Warning};
