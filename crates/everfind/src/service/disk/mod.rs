//! The last stage of a search: the terms and orders that no index holds.
//!
//! Contents, and created and accessed times, are read from the disk only for the candidates that
//! the backend cannot rule out. What could not be read is counted, never taken for a miss.

mod condition;
mod content;
mod format;
mod judge;
mod mounts;
mod sieve;

use std::sync::Arc;

use everfind_query::{
    Backend, Dupes, Error, Filter, Page, Row, Search, SearchSummary, Sink, Warning,
};
use everfind_query::{CancelToken, Field, Flags, RawPath, Sort, SortKey, finish};

use super::private::PrivateFiles;
use condition::Condition;
pub use judge::add_times;
pub use mounts::Mounts;
use sieve::Sieve;

/// Which files the caller may have read.
pub struct Access<'a> {
    /// The most files; past that, the answer is marked as partial.
    pub budget: Option<u64>,
    /// Those that must not be read.
    pub private: Option<Arc<PrivateFiles>>,
    /// Where a link leads, if that is a file which the caller may see: a folder that holds it, and
    /// its path.
    pub follow_link: &'a dyn Fn(&RawPath) -> Option<(RawPath, RawPath)>,
}

/// Answers `search` with `backend`, and with the disk where it must. Past the deadline, the answer
/// is marked as partial.
pub fn search(
    backend: &dyn Backend,
    search: &Search,
    access: &Access,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    sift(backend, search, Some(access), cancel, sink)
}

/// The same for a list of files that are elsewhere: its rows' own times count, and no file is opened.
pub fn search_list(
    list: &dyn Backend,
    search: &Search,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    if reads_contents(&search.filter) {
        return Err(Error::Unsupported("a file list holds no contents; drop `content:`".into()));
    }
    sift(list, search, None, cancel, sink)
}

fn sift(
    backend: &dyn Backend,
    search: &Search,
    access: Option<&Access>,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    let sorts_by_time = matches!(search.sort.key, SortKey::Created | SortKey::Accessed);
    if !sorts_by_time && !search.filter.reads_disk() {
        return backend.search(search, cancel, sink);
    }
    if let SortKey::Foreign(key) = &search.sort.key {
        return Err(Error::Unsupported(format!(
            "results of `content:`, `dc:` or `da:` cannot be sorted by {key}; sort by name"
        )));
    }
    // Candidates come in the order asked for, so that a search cut short has the first rows.
    let candidates = Search {
        filter: relaxed(&search.filter, true),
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
    let condition = Condition::new(&search.filter, &mut |part| {
        let filter = Filter::All(vec![candidates.filter.clone(), part]);
        let mut rows = Vec::<Row>::new();
        asked.push(backend.search(&Search { filter, ..candidates.clone() }, cancel, &mut rows)?);
        Ok(rows.into_iter().map(|row| row.path).collect())
    })?;

    let mut sieve = Sieve::new(condition, search, access, cancel, sink)?;
    let mut out_of_time = false;
    match backend.search(&candidates, cancel, &mut sieve) {
        Ok(summary) => asked.push(summary),
        Err(Error::TimedOut) if sieve.has_begun => out_of_time = true,
        Err(error) => return Err(error),
    }
    let (rows, mut warnings) = sieve.close()?;
    warnings.extend(out_of_time.then_some(Warning::OutOfTime));

    let mut summary = finish(rows, search, sink);
    summary.freshness = asked.iter().map(|summary| summary.freshness).max().unwrap_or_default();
    for warning in asked.into_iter().flat_map(|summary| summary.warnings).chain(warnings) {
        if !summary.warnings.contains(&warning) {
            summary.add(warning);
        }
    }
    Ok(summary)
}

fn reads_contents(filter: &Filter) -> bool {
    filter.contains(&|part| matches!(part, Filter::Text(Field::Content, _)))
}

/// `filter` without its disk terms: one that matches at least as much, or else at most as much.
fn relaxed(filter: &Filter, at_least: bool) -> Filter {
    let each = |parts: &[Filter]| parts.iter().map(|part| relaxed(part, at_least)).collect();
    match filter {
        _ if !filter.reads_disk() => filter.clone(),
        Filter::All(parts) => Filter::All(each(parts)),
        Filter::Any(parts) => Filter::Any(each(parts)),
        Filter::Not(inner) => !relaxed(inner, !at_least),
        _ if !at_least => Filter::NOTHING,
        Filter::Text(..) => !Filter::Flags(Flags::FOLDER),
        _ => Filter::EVERYTHING,
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use everfind_query::{Anchor, Capabilities, Pattern};

    use super::*;

    /// Offers its rows as candidates, whatever is asked.
    struct Candidates(Vec<Row>);

    impl Backend for Candidates {
        fn capabilities(&self) -> Capabilities {
            Capabilities::INDEX
        }

        fn search(
            &self,
            _: &Search,
            _: &CancelToken,
            sink: &mut dyn Sink,
        ) -> Result<SearchSummary, Error> {
            let _: ControlFlow<()> = self.0.iter().try_for_each(|row| sink.row(row));
            Ok(SearchSummary::default())
        }
    }

    /// Searches two files that both hold `needle`, of which the backend calls one a placeholder.
    fn find_needle(cancel: &CancelToken) -> Result<(Vec<Row>, SearchSummary), Error> {
        let folder = tempfile::tempdir().unwrap();
        let rows = [("cloud", Flags::OFFLINE), ("local", Flags::empty())].map(|(name, flags)| {
            let path = folder.path().join(name);
            std::fs::write(&path, "needle").unwrap();
            Row { path: path.as_path().into(), flags, ..Row::default() }
        });
        let needle = Pattern::literal(Anchor::Free, "needle", Anchor::Free);
        let asked = Search { filter: Filter::Text(Field::Content, needle), ..Search::default() };
        let mut found = Vec::new();
        let access = Access { budget: None, private: None, follow_link: &|_| None };
        search(&Candidates(rows.into()), &asked, &access, cancel, &mut found)
            .map(|summary| (found, summary))
    }

    #[test]
    fn a_cloud_placeholder_is_counted_and_never_opened() {
        let (rows, summary) = find_needle(&CancelToken::default()).unwrap();
        assert_eq!(rows.iter().map(|row| row.path.name()).collect::<Vec<_>>(), [b"local"]);
        assert!(
            format!("{:?}", summary.warnings).contains("1 file and passed over 1"),
            "{summary:?}"
        );
        assert_eq!(summary.freshness, everfind_query::Freshness::Partial);
    }

    #[test]
    fn a_cancelled_search_has_no_answer() {
        let cancel = CancelToken::default();
        cancel.cancel();
        assert_eq!(find_needle(&cancel), Err(Error::Cancelled));
    }
}
