//! Everything's query language: text is parsed to a [`Syntax`], which resolves to a [`Query`].
//!
//! Parsing needs only the text. Resolving also needs the clock and the home folder, and is where
//! sizes, dates and patterns are checked; a [`Lookup`] tells it what lies in the scope. Both are
//! driven by one table, [`KEYWORDS`].
//!
//! ```
//! use everfind_query::language::{Context, Options, parse};
//!
//! let syntax = parse("ext:<ts|tsx> sort:size", &Options::default())?;
//! assert_eq!(syntax.to_string(), "ext:ts|ext:tsx sort:size");
//! assert!(syntax.resolve(&Context::default())?.sort.is_some());
//! # Ok::<(), everfind_query::language::QueryError>(())
//! ```

mod error;
mod functions;
mod globs;
mod help;
mod limits;
mod lookup;
mod options;
mod query;
mod resolve;
mod syntax;
mod values;

pub use error::QueryError;
pub use functions::keyword::{Cost, Keyword};
pub use functions::modifiers::Modifiers;
pub use functions::table::KEYWORDS;
pub use help::{TOPICS, Topic, help};
pub use limits::{
    MAX_ALTERNATIVES, MAX_FUZZY_LETTERS, MAX_FUZZY_WORDS, MAX_NESTING, MAX_QUERY_BYTES,
    MAX_REGEXES, MAX_TERMS,
};
pub use lookup::{Destination, Lookup};
pub use options::{Dialect, Options};
pub use query::{Context, Query};
pub use syntax::escapes::quote_escaped_spaces;
pub use syntax::parser::parse;
pub use syntax::tree::{Expr, Syntax, Term};
pub use values::instants::instant;
