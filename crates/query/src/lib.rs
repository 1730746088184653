//! Everything's query language, and the vocabulary that everfind's backends share.
//!
//! Text becomes a [`Filter`]. A [`Search`] adds where to look and what to return, and a
//! [`Backend`] answers it with [`Row`]s and [`SearchSummary`]. Nothing here does I/O.

mod backend;
mod columns;
mod error;
pub mod escape;
mod eval;
mod filetime;
mod filter;
pub mod language;
mod name;
mod row;
mod search;
mod summary;
mod text;
mod warning;

pub use backend::{Backend, CancelToken, Capabilities, Sink};
pub use columns::Columns;
pub use error::{Error, ErrorKind};
pub use eval::{Evaluator, Highlighter, Order, Resolved, finish};
pub use filetime::{from_filetime, to_filetime};
pub use filter::{
    Anchor, Field, Filter, GlobToken, PathRule, Pattern, PatternKind, Property, Relation,
};
pub use name::{extension, stem, utf16_length};
pub use row::{Flags, Micros, RawPath, Row};
pub use search::{Dupes, GitEnvironment, Grouping, Page, Scope, Search, Sort, SortKey, WaitLimits};
pub use summary::{Facets, Group, SearchSummary};
pub use text::fold;
pub use text::{
    Budget, Collator, Folding, Matcher, PatternError, RequiredLiterals, Rules, Scratch,
};
pub use warning::{Freshness, Gap, Unread, Warning};
