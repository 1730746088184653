//! Everything's query language: text is parsed to a [`Syntax`], which resolves to a [`Query`].
//!
//! Parsing needs only the text. Resolving also needs the clock and the home folder, and is where
//! sizes, dates and patterns are checked. Both are driven by one table, [`KEYWORDS`].
//!
//! ```
//! use everfind_query::language::{Context, Options, parse};
//!
//! let syntax = parse("ext:<ts|tsx> sort:size", &Options::default())?;
//! assert_eq!(syntax.to_string(), "ext:ts|ext:tsx sort:size");
//! assert!(syntax.resolve(&Context::current())?.sort.is_some());
//! # Ok::<(), everfind_query::language::QueryError>(())
//! ```

mod braces;
mod compare;
mod dates;
mod error;
mod escapes;
mod file_types;
mod glob;
mod help;
mod keyword;
mod limits;
mod options;
mod parse;
mod print;
mod query;
mod resolve;
mod sizes;
mod sort;
mod syntax;
mod table;

pub use error::QueryError;
pub use help::help;
pub use keyword::{Cost, Keyword};
pub use limits::{MAX_ALTERNATIVES, MAX_NESTING, MAX_QUERY_BYTES, MAX_REGEXES, MAX_TERMS};
pub use options::{Dialect, Options};
pub use parse::parse;
pub use query::{Context, Query};
pub use syntax::{Expr, Modifiers, Syntax, Term};
pub use table::KEYWORDS;
