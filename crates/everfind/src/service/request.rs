//! What a front end asks of the service, and what it gets back besides the rows.

use std::path::PathBuf;

use everfind_query::language::Options;
use everfind_query::{
    Facets, Filter, Freshness, Group, Grouping, Page, RawPath, Sort, SortKey, WaitLimits, Warning,
};

/// A search or a count, as its author put it. The default lists all of the default scope.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// In Everything's query language.
    pub query: String,
    /// How to read the query.
    pub options: Options,
    /// What must hold besides the query.
    pub conditions: Vec<Filter>,
    /// `content:` must name its folder, and is cut short in a broad one.
    pub guard_content: bool,
    /// The folders to look below, as they were typed. Empty means the default scope.
    pub scopes: Vec<PathBuf>,
    /// The order, unless the query has `sort:`.
    pub sort: Option<SortKey>,
    /// The direction. The default depends on the key and on who asks.
    pub descending: Option<bool>,
    /// The rows wanted; [`Page::NONE`] for a count.
    pub page: Page,
    /// The rows' sizes, modified times and attributes will be shown.
    pub details: bool,
    /// Their created and accessed times will be too, which costs a look at each row's file.
    pub disk_times: bool,
    /// Also tally the matches by this.
    pub grouping: Option<Grouping>,
    /// How long to wait for the index, instead of the policy's own times.
    pub wait_limits: Option<WaitLimits>,
    /// Add notes on what to try next. When nothing matches, they cost further searches.
    pub advice: bool,
}

/// The outcome of a request. Its rows went to the caller's sink.
#[derive(Clone, Debug)]
pub struct Answer {
    /// How many entries match, on every page together.
    pub total: u64,
    /// How many of them come before the first row.
    pub offset: u64,
    /// The offset of the next page, if there is one.
    pub next_offset: Option<u64>,
    /// How current the answer is.
    pub freshness: Freshness,
    /// A deadline, an unfinished index or a silent mount ended the search early.
    pub is_cut_short: bool,
    /// Says that less was searched than the request named, safe to show.
    pub warning: Option<String>,
    /// Sentences that change what the reader should conclude or do next, safe to show.
    pub notes: Vec<String>,
    pub grouping: Option<Grouping>,
    /// The tallies asked for: the commonest extension or the biggest folder first.
    pub groups: Vec<Group>,
    /// Where the matches lie, for [`notes::rest`](super::notes::rest).
    pub facets: Option<Facets>,
    /// The folders that were searched. Empty means all that the backend has.
    pub scopes: Vec<RawPath>,
    /// The order of the rows.
    pub sort: Sort,
    /// What the query meant.
    pub filter: Filter,
}

/// Whether the search ended before it had covered its scope, so that asking again may find more.
pub(super) fn cuts_short(warning: &Warning) -> bool {
    match warning {
        Warning::OutOfTime | Warning::Indexing(_) | Warning::Unresponsive(_) => true,
        // The check of a mount that has just gone silent runs out of time before that is certain.
        Warning::Unchecked(folder, _) => {
            everfind_fs::mounts::remote_mount(&folder.to_path()).is_some()
        }
        _ => false,
    }
}
