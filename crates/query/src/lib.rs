//! Everything's query language, and the vocabulary that everfind's backends share.
//!
//! Text becomes a [`Filter`]. A [`Search`] adds where to look and what to return, and a
//! [`Backend`] answers it with [`Row`]s and [`SearchSummary`]. Nothing here does I/O.
//!
//! This crate is internal to everfind, and has no stable API. Use `everfind-core`.

mod backend;
mod error;
pub mod escape;
mod eval;
mod everything_error;
pub mod fuzzy;
pub mod language;
mod model;
mod summary;
mod text;
mod warning;

pub use backend::{Backend, CancelToken, Capabilities, Sink};
pub use error::{Error, ErrorKind};
pub use eval::{
    Evaluator, Highlighter, Likelihood, Order, Ranker, Ranking, Resolved, finish, finish_sorted,
};
pub use everything_error::EverythingError;
pub use model::{
    Activity, Anchor, CheckPolicy, Columns, Dupes, Field, Filter, Flags, GitEnvironment, GlobToken,
    Grouping, Identity, Measure, Meta, Micros, Page, PathRule, Pattern, PatternKind, Pick,
    Property, RawPath, Relation, Row, Scope, Search, Skipped, Sort, SortKey, Stamp, WaitLimits,
    extension, from_filetime, stem, to_filetime, utf16_length,
};
pub use model::{ContentQuery, ContentSettings, RequiredText};
pub use summary::{DuplicateGroup, Facets, Group, SearchSummary};
pub use text::{
    Collator, ContentMatcher, Folding, Matcher, PatternBudget, PatternError, RequiredLiterals,
    Rules, Scratch, fold,
};
pub use warning::{Freshness, Gap, Unread, Warning};
