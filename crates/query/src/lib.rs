//! Everything's query language, and the vocabulary that everfind's backends share.
//!
//! Text becomes a [`Filter`]. A [`Search`] adds where to look and what to return, and a
//! [`Backend`] answers it with [`Row`]s and [`Hits`]. Nothing here does I/O.

mod backend;
mod filetime;
mod filter;
mod finish;
mod hits;
pub mod language;
mod order;
mod row;
mod search;
mod text;

pub use backend::{Backend, Error, Sink, Stop};
pub use filetime::{from_filetime, to_filetime};
pub use filter::{Anchor, Field, Filter, PathRule, Pattern, Piece, Property, Relation, Shape};
pub use finish::finish;
pub use hits::{Caveat, Freshness, Gap, Group, Hits, Spread, Unread};
pub use order::Order;
pub use row::{Flags, Micros, RawPath, Row};
pub use search::{Dupes, GitEnvironment, Grouping, Page, Patience, Scope, Search, Sort, SortKey};
pub use text::{Budget, Collator, Folding, Matcher, Needs, PatternError, Rules, Scratch};
pub use text::{extension, fold, stem, utf16_length};
