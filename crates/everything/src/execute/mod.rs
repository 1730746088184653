//! Answers a [`Search`] with as little as possible done on this side.
//!
//! Usually Everything filters, counts, sorts and pages, and one reply holds the answer. What it
//! cannot do is finished here, over a bounded number of candidates. Either way, each row that it
//! returns is checked against the scopes and the rules again.

mod fetch;
mod hidden;
mod residual;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use everfind_query::{
    Columns, Error, Page, Row, Search, SearchSummary, Sink, SortKey, Warning, finish,
};

use crate::query::{self, Bounds, Expr};
pub use fetch::Fetcher;
use hidden::HiddenEntries;

/// The most matches that are fetched only to sort them.
const MAX_RANKED: u32 = 10_000;

/// Sends the page of the search to `sink`.
pub fn search(mut fetcher: Fetcher, sink: &mut dyn Sink) -> Result<SearchSummary, Error> {
    let search = fetcher.search;
    let mut hidden = HiddenEntries::default();
    let filter = hidden.adjust(&fetcher, &search.filter)?;
    fetcher.printer.hides_entries = hidden.any_found();
    let bounds = Bounds::all([fetcher.printer.print(&filter), fetcher.visible.clone()]);

    // The total of an unknown function is unreliable, so its rows are counted here.
    let has_unknown_function =
        fetcher.printer.passes_unknown_functions && filter.contains(&query::is_unknown_function);
    let is_filtered_here = !bounds.is_exact()
        || search.outermost
        || !search.dupes.is_empty()
        || search.grouping.is_some()
        || has_unknown_function;
    let is_ordered_here = search.page.limit != Some(0)
        && (search.sort.key.is_ranking() || hidden.affects_order(&fetcher)?);

    let mut summary = if is_filtered_here {
        let rows = residual::matches(&fetcher, &filter)?;
        finish_here(&fetcher, rows, &mut hidden, sink)?
    } else if !is_ordered_here {
        relay(&fetcher, &bounds.superset, &mut hidden, sink)?
    } else if let Ok(rows) = fetcher.gather(&bounds.superset, fetcher.columns(), MAX_RANKED)? {
        finish_here(&fetcher, rows, &mut hidden, sink)?
    } else {
        let mut summary = relay(&fetcher, &bounds.superset, &mut hidden, sink)?;
        if search.sort.key.is_ranking() {
            summary.add(Warning::Unranked(MAX_RANKED));
        }
        summary
    };
    summary.warnings.extend(hidden::excluded(&fetcher)?);
    Ok(summary)
}

/// Sorts, groups and pages all the matches.
fn finish_here(
    fetcher: &Fetcher,
    mut rows: Vec<Row>,
    hidden: &mut HiddenEntries,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    let search = fetcher.search;
    hidden.correct_sizes(fetcher, &mut rows)?;
    let is_classified = search.filter.columns().intersects(Columns::PROJECT);
    let is_cut = search.page.within(rows.len() as u64).len() < rows.len();
    let needs_flags = search.sort.key.is_ranking() || (search.facets && is_cut);
    if needs_flags && search.page.limit != Some(0) && !is_classified {
        (fetcher.config.classify)(&mut rows, fetcher.search, fetcher.cancel)?;
    }
    if !matches!(search.sort.key, SortKey::Foreign(_)) {
        return Ok(finish(rows, search, sink));
    }
    // Only Everything knows this order, and the rows came in it.
    let positions: HashMap<_, _> = rows.iter().map(|row| row.path.clone()).zip(0_u32..).collect();
    let mut kept = Vec::new();
    finish(rows, &Search { max_results: None, page: Page::default(), ..search.clone() }, &mut kept);
    kept.sort_by_key(|row| positions[&row.path]);
    kept.truncate(search.max_results.map_or(usize::MAX, |max_results| max_results as usize));
    let _ = kept[search.page.within(kept.len() as u64)].iter().try_for_each(|row| sink.row(row));
    let totals = Search { grouping: search.grouping, page: Page::NONE, ..Search::default() };
    Ok(finish(kept, &totals, sink))
}

/// Passes on Everything's own page and total.
fn relay(
    fetcher: &Fetcher,
    query: &Expr,
    hidden: &mut HiddenEntries,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    let max_results = fetcher.search.max_results.unwrap_or(u64::MAX);
    let wanted = fetcher.search.page.within(max_results.min(u32::MAX.into()));
    let (sort, columns) = (fetcher.sort(), fetcher.columns());
    let read = fetcher.read(query, (columns, sort), wanted, u32::MAX, &mut |mut rows| {
        hidden.correct_sizes(fetcher, &mut rows)?;
        Ok(rows.iter().try_for_each(|row| sink.row(row)))
    })?;
    let mut summary =
        SearchSummary { total: u64::from(read.total).min(max_results), ..SearchSummary::default() };
    let warnings = [
        (read.lacks_sort, Warning::OtherSort),
        (read.lacks_fields, Warning::MissingFields),
        (read.changed, Warning::ChangedWhileRead),
    ];
    warnings.into_iter().filter(|(applies, _)| *applies).for_each(|(_, it)| summary.add(it));
    Ok(summary)
}
