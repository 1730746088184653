//! The values that every layer shares: a filter, a search and a row. They are plain data.

mod columns;
mod content_query;
mod filetime;
mod filter;
mod flat_filter;
mod meta;
mod name;
mod raw_path;
mod row;
mod search;

pub use columns::Columns;
pub use content_query::{ContentQuery, ContentSettings, RequiredText};
pub use filetime::{from_filetime, to_filetime};
pub(crate) use filter::joined;
pub use filter::{
    Anchor, Field, Filter, GlobToken, PathRule, Pattern, PatternKind, Property, Relation, Skipped,
};
pub use meta::{Identity, Meta, Stamp};
pub use name::{extension, stem, utf16_length};
pub use raw_path::RawPath;
pub use row::{Flags, Micros, Row};
pub use search::{
    Activity, CheckPolicy, Dupes, GitEnvironment, Grouping, Measure, Page, Pick, Scope, Search,
    Sort, SortKey, WaitLimits,
};
