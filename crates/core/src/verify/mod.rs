//! The last stage of a search: the terms and orders that no index holds.
//!
//! Contents, and created and accessed times, are read from the disk only for the candidates that
//! the backend cannot rule out. What could not be read is counted, never taken for a miss.

mod content;
mod pipeline;
mod verifier;

use everfind_query::{
    Backend, CancelToken, Capabilities, Dupes, Error as BackendError, Evaluator, Field, Filter,
};
use everfind_query::{
    Columns, Page, Resolved, Row, Search, SearchSummary, Sink, Sort, SortKey, Warning, finish,
};

use crate::error::{Error, Result};
use content::Content;
pub use content::names_more_than_ascii;
pub use pipeline::Disk;
use pipeline::Pipeline;
pub use verifier::add_times;

/// Answers `search` with the candidates of `backend`. With no `disk`, the files are elsewhere:
/// the rows' own times count, and none is opened. Past the deadline, the answer is partial.
pub fn search(
    backend: &dyn Backend,
    search: &Search,
    disk: Option<Disk>,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary> {
    let is_indexed = |part: &Filter| Capabilities::INDEX.has_columns(part);
    let sorts_by_time = search.sort.key.columns().intersects(Columns::DISK);
    if let SortKey::Foreign(key) = &search.sort.key {
        return Err(Error::ForeignSort(key.clone()));
    }
    // Candidates come in the order asked for, so that a search cut short has the first rows.
    let candidates = Search {
        filter: search.filter.pushdown(&is_indexed),
        sort: if sorts_by_time { Sort::default() } else { search.sort.clone() },
        details: search.details || search.grouping.is_some() || !search.dupes.is_empty(),
        outermost: false,
        dupes: Dupes::empty(),
        max_results: None,
        page: Page::default(),
        grouping: None,
        facets: false,
        ..search.clone()
    };
    let mut asked = Vec::new();
    let residual = Evaluator::resolving(&search.filter.residual(&is_indexed), |part| match part {
        Filter::Text(Field::Content, pattern) => {
            Ok(Some(Resolved::Deferred(Content::new(pattern)?)))
        }
        // With nothing left to test, as for a sort by time, there is nothing to ask either.
        _ if is_indexed(part) && *part != Filter::EVERYTHING => {
            let filter = Filter::All(vec![candidates.filter.clone(), part.clone()]);
            let mut rows = Vec::<Row>::new();
            asked.push(backend.search(
                &Search { filter, ..candidates.clone() },
                cancel,
                &mut rows,
            )?);
            Ok(Some(Resolved::Paths(rows.into_iter().map(|row| row.path).collect())))
        }
        _ => Ok(None),
    })?;
    let mut pipeline = Pipeline::new(residual, search, disk, cancel, sink)?;
    let (mut out_of_time, mut ruled_out) = (false, 0);
    match backend.search(&candidates, cancel, &mut pipeline) {
        Ok(summary) => ruled_out = asked.push_mut(summary).ruled_out,
        Err(BackendError::TimedOut) if pipeline.has_begun => out_of_time = true,
        Err(error) => return Err(error.into()),
    }
    let from_backend: Vec<_> = asked.iter().flat_map(|it| it.warnings.clone()).collect();
    let (rows, mut warnings) = pipeline.close(&from_backend)?;
    warnings.extend(out_of_time.then_some(Warning::OutOfTime));

    let mut summary = finish(rows, search, sink);
    summary.checked_at = asked.iter().filter_map(|summary| summary.checked_at).min();
    summary.ruled_out = ruled_out;
    summary.freshness = asked.iter().map(|summary| summary.freshness).max().unwrap_or_default();
    for warning in from_backend.into_iter().chain(warnings) {
        summary.add_once(warning);
    }
    Ok(summary)
}
