//! What a caller asks for.

use std::path::PathBuf;
use std::time::Duration;

use everfind_query::language::{Options, Syntax};
use everfind_query::{ContentQuery, Filter, Grouping, Page, Pick, SortKey};

/// A search or a count. The default lists all of the default scope.
///
/// The methods set the usual fields, and a `&str` converts into a request for that query.
///
/// ```
/// use everfind_core::{Request, SortKey};
///
/// let mut request = Request::new("ext:log").scope("/var/log").sort(SortKey::Size).limit(10);
/// request.options.case = true;
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// In Everything's query language.
    pub query: String,
    /// A query that the caller has put together itself, in place of the text.
    #[doc(hidden)]
    pub syntax: Option<Syntax>,
    /// How to read the query.
    pub options: Options,
    /// What must hold besides the query.
    pub conditions: Vec<Filter>,
    /// The folders to look below. `~` and `file://` work. Empty means the default scope.
    pub scopes: Vec<PathBuf>,
    /// The order, unless the query has `sort:`. The default is the profile's, and for `fuzzy:` the
    /// best first.
    pub sort: Option<SortKey>,
    /// The direction. The default depends on the key.
    pub descending: Option<bool>,
    /// What the user has picked before. [`SortKey::Best`] favours it.
    pub picks: Vec<Pick>,
    /// The rows wanted.
    pub page: Page,
    /// The rows' sizes, modified times and attributes will be used, so they must be current.
    pub details: bool,
    /// Their created and accessed times will be too, which costs a look at each row's file.
    pub all_times: bool,
    /// Also count the matches by this.
    pub grouping: Option<Grouping>,
    /// If the first page does not hold all matches, also say where they lie.
    pub facets: bool,
    /// If nothing matches, also try looser queries and similar names. That costs more searches.
    pub guesses: bool,
    /// `content:` must name its folder, and reads no subfolder of a home folder or a drive's root.
    pub guard_content: bool,
    /// How long to wait for a first index before the answer is partial. The default is the
    /// profile's.
    pub index_wait: Option<Duration>,
    /// How long to wait for a check of unwatched folders. The default is that of `config.toml`, or
    /// with `fresh` as long as the call may take. With zero, no check is made.
    pub check_wait: Option<Duration>,
    /// Check all unwatched folders first, for as long as the call may take, so that the answer is
    /// never merely [`Recent`](crate::Freshness::Recent).
    pub fresh: bool,
    /// What a search for lines will look for in the matches.
    pub(crate) contents: Option<Box<ContentQuery>>,
    /// A scope that does not exist is no error, as it may have a history.
    pub(crate) keeps_missing_scopes: bool,
}

impl Request {
    /// A request for every match of `query`.
    pub fn new(query: impl Into<String>) -> Request {
        Request { query: query.into(), ..Request::default() }
    }

    /// Adds a folder to look below.
    #[must_use]
    pub fn scope(mut self, folder: impl Into<PathBuf>) -> Request {
        self.scopes.push(folder.into());
        self
    }

    /// Orders the rows by this key.
    #[must_use]
    pub fn sort(self, key: SortKey) -> Request {
        Request { sort: Some(key), ..self }
    }

    /// Returns at most so many rows. The total still counts all matches.
    #[must_use]
    pub fn limit(self, rows: u64) -> Request {
        Request { page: Page { limit: Some(rows), ..self.page }, ..self }
    }

    /// Skips so many rows.
    #[must_use]
    pub fn offset(self, rows: u64) -> Request {
        Request { page: Page { offset: rows, ..self.page }, ..self }
    }

    /// Makes the rows' sizes, modified times and attributes current.
    #[must_use]
    pub fn with_details(self) -> Request {
        Request { details: true, ..self }
    }

    /// Also counts the matches by extension or by folder.
    #[must_use]
    pub fn group_by(self, grouping: Grouping) -> Request {
        Request { grouping: Some(grouping), ..self }
    }
}

impl From<&str> for Request {
    fn from(query: &str) -> Request {
        Request::new(query)
    }
}

impl From<String> for Request {
    fn from(query: String) -> Request {
        Request::new(query)
    }
}
