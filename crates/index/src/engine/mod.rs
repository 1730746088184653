//! Answers a search over immutable indexes.
//!
//! Policy picks the visible entries, the plan narrows them to the matches as a bitmap, and only
//! the rows of the page are ever sorted or given a path.

mod aggregate;
mod dupes;
mod nesting;
mod order;
mod parallel;
mod plan;
mod scan;
mod selection;
mod set;
mod terms;
mod usage;
mod view;
mod visible;

use everfind_query::{CancelToken, Error, Page, Search, SearchSummary, Sink, SortKey, finish};

use self::order::page;
use self::plan::Plan;
pub use self::selection::Selection;
use self::view::Matches;
pub use self::view::Subtree;

/// Fails if an index could not answer `search`, so that none need be built to find that out.
pub fn supports(search: &Search) -> Result<(), Error> {
    match &search.sort.key {
        SortKey::Foreign(key) => Err(Error::ForeignSort(key.clone())),
        SortKey::Created | SortKey::Accessed => Err(Error::NotIndexed),
        _ => plan::supports(&search.filter),
    }
}

/// Answers `search` over `subtrees`, which replace its scopes and must not overlap.
pub fn evaluate(
    search: &Search,
    subtrees: &[Subtree],
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    evaluate_with(search, subtrees, &mut |_| {}, cancel, sink)
}

/// The same, where `narrow` may drop some of the filter's matches in each subtree.
pub fn evaluate_with(
    search: &Search,
    subtrees: &[Subtree],
    narrow: &mut dyn FnMut(Selection),
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    supports(search)?;
    let plan = Plan::new(&search.filter, cancel)?;
    let mut all = Vec::new();
    for view in nesting::views(subtrees, &search.denied, cancel)? {
        all.push(Matches { set: plan.matches(&view, &view.visible)?, view });
    }
    all.iter_mut().for_each(|matches| narrow(Selection(matches)));
    if search.outermost {
        nesting::keep_outermost(&mut all);
    }
    if !search.dupes.is_empty() {
        dupes::narrow(&mut all, search.dupes, cancel)?;
    }

    let found: u64 = all.iter().map(|matches| matches.set.count() as u64).sum();
    let total = found.min(search.max_results.unwrap_or(u64::MAX));
    let mut summary = if let Some(measure) = search.usage {
        usage::answer(&all, measure, sink)?
    } else if total < found && (search.grouping.is_some() || search.facets) {
        // Groups and facets cover the rows that `count:` keeps, so those must be picked first.
        let mut rows = Vec::new();
        page::send(&all, search, Page::default().within(total), &mut rows)?;
        finish(rows, &Search { dupes: Default::default(), ..search.clone() }, sink)
    } else {
        let page = search.page.within(total);
        let is_cut = page.len() as u64 != total;
        page::send(&all, search, page, sink)?;
        SearchSummary {
            total,
            groups: search.grouping.map(|by| aggregate::groups(&all, by)).unwrap_or_default(),
            facets: (search.facets && is_cut).then(|| aggregate::facets(&all, total)),
            ..SearchSummary::default()
        }
    };
    aggregate::gaps(&all).for_each(|gap| summary.add(gap));
    Ok(summary)
}
