//! Answers a search over immutable indexes.
//!
//! Policy picks the visible entries, the plan narrows them to the matches as a bitmap, and only
//! the rows of the page are ever sorted or given a path.

mod bearers;
mod columns;
mod dupes;
mod emptiness;
mod name_test;
mod names;
mod nesting;
mod page;
mod paths;
mod plan;
mod relatives;
mod scan;
mod select;
mod set;
mod sieve;
mod tally;
mod threads;
mod top;
mod view;
mod visible;

use std::sync::Arc;

use everfind_query::{
    CancelToken, Error, Page, RawPath, Search, SearchSummary, Sink, SortKey, finish,
};

use self::plan::Plan;
pub(crate) use self::scan::vectorized;
use self::set::Set;
use self::view::View;
pub(crate) use self::visible::DenialCache;
use crate::{Id, Index};

/// A folder of an index to search below.
#[derive(Clone, Copy)]
pub struct Subtree<'a> {
    /// The index.
    pub index: &'a Index,
    /// The folder.
    pub folder: Id,
    /// The scope that depths count from: the folder's own path, or one above it.
    pub scope: &'a RawPath,
}

/// One source and what matched in it.
struct Matches<'a> {
    view: Arc<View<'a>>,
    set: Set,
}

/// Fails if an index could not answer `search`, so that none need be built to find that out.
pub fn supports(search: &Search) -> Result<(), Error> {
    match &search.sort.key {
        SortKey::Foreign(key) => Err(Error::Unsupported(format!(
            "only a running Everything can sort by `{key}`; sort by name, path, size or date"
        ))),
        SortKey::Created | SortKey::Accessed => Err(plan::not_indexed()),
        _ => plan::supports(&search.filter),
    }
}

/// Answers `search` over `sources`, which take the place of its scopes and must not overlap.
pub fn evaluate(
    search: &Search,
    sources: &[Subtree],
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    supports(search)?;
    let plan = Plan::new(&search.filter, cancel)?;
    let mut all = Vec::new();
    for view in nesting::views(sources, &search.denied, cancel)? {
        all.push(Matches { set: plan.matches(&view, &view.visible)?, view });
    }
    if search.outermost {
        nesting::keep_outermost(&mut all);
    }
    if !search.dupes.is_empty() {
        dupes::narrow(&mut all, search.dupes, cancel)?;
    }

    let found: u64 = all.iter().map(|matches| matches.set.count() as u64).sum();
    let total = found.min(search.max_results.unwrap_or(u64::MAX));
    let mut summary = if total < found && (search.grouping.is_some() || search.facets) {
        // The tallies are of the rows that `count:` keeps, so those must be picked first.
        let mut rows = Vec::new();
        page::send(&all, search, Page::default().within(total), &mut rows)?;
        finish(rows, &Search { dupes: Default::default(), ..search.clone() }, sink)
    } else {
        let page = search.page.within(total);
        let is_cut = page.len() as u64 != total;
        page::send(&all, search, page, sink)?;
        SearchSummary {
            total,
            groups: search.grouping.map(|by| tally::groups(&all, by)).unwrap_or_default(),
            facets: (search.facets && is_cut).then(|| tally::facets(&all, total)),
            ..SearchSummary::default()
        }
    };
    tally::gaps(&all).for_each(|gap| summary.add(gap));
    Ok(summary)
}
