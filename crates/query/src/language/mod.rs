//! Everything's query language: text is parsed to a [`Syntax`], which resolves to a [`Query`].
//!
//! Parsing needs only the text. Resolving also needs the clock and the home folder, and is where
//! sizes, dates and patterns are checked; a [`Lookup`] tells it what lies in the scope. Both are driven by one table, [`KEYWORDS`].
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
mod class;
mod compare;
mod date_spellings;
mod dates;
mod detached;
mod error;
mod escapes;
mod file_types;
mod glob;
mod help;
mod keyword;
mod limits;
mod lookup;
mod operators;
mod options;
mod parse;
mod paths;
mod patterns;
mod print;
mod query;
mod resolve;
mod rule;
mod shell;
mod sizes;
mod sort;
mod syntax;
mod table;
mod value;

pub use error::QueryError;
pub use escapes::quote_escaped_spaces;
pub use help::help;
pub use keyword::{Cost, Keyword};
pub use limits::{MAX_ALTERNATIVES, MAX_NESTING, MAX_QUERY_BYTES, MAX_REGEXES, MAX_TERMS};
pub use lookup::{Destination, Lookup};
pub use options::{Dialect, Options};
pub use parse::parse;
pub use query::{Context, Query};
pub use syntax::{Expr, Modifiers, Syntax, Term};
pub use table::KEYWORDS;
