//! The context in which a syntax tree is resolved, and the resolved query.

use std::path::PathBuf;

use jiff::ZonedDateTime;

use crate::{Dupes, Filter, Sort};

/// What the meaning of a query depends on, besides its text.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// The moment of the search, in the caller's time zone. `None` asks the system, and only if
    /// the query holds a date: finding the zone takes longer than many a search.
    pub now: Option<ZonedDateTime>,
    /// The folder that `~/` stands for.
    pub home: Option<PathBuf>,
}

impl Context {
    /// The system's clock and time zone, and this home folder.
    pub fn new(home: Option<PathBuf>) -> Context {
        Context { now: None, home }
    }
}

/// What a query asks for. The fields go into those of a [`Search`](crate::Search).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// What must match.
    pub filter: Filter,
    /// The order that `sort:` or `dupe:` imposes.
    pub sort: Option<Sort>,
    /// The value of `count:`.
    pub max_results: Option<u64>,
    /// What `dupe:` and its variants compare.
    pub dupes: Dupes,
    /// Whether `outermost:` was given.
    pub outermost: bool,
    /// Each `foo` of a `foo:bar` that is not a function, and so is searched as text.
    pub unknown_functions: Vec<String>,
    /// A sentence for each term that is valid but probably a mistake.
    pub notes: Vec<String>,
    /// A sentence for each further reading that depends on which names exist, and needs no note.
    pub guesses: Vec<String>,
}
