//! `dupe:content`: the matches whose bytes equal another match's.
//!
//! The backend finds the files that share a size, and only those are read.

mod compare;

use std::collections::HashMap;

use everfind_query::{
    CancelToken, Dupes, DuplicateGroup, Filter, Flags, Order, Page, Row, Search, SearchSummary,
    Sink, Warning, finish_sorted,
};

use crate::error::Result;
use crate::files::{Candidate, FileAccess};
use crate::prepare::narrowed;
use crate::verify::Disk;
use compare::{Comparison, EqualFiles};

/// The search for the files that `search` has to compare.
pub fn candidates(search: &Search) -> Search {
    let files = [Flags::FOLDER, Flags::LINK, Flags::DEVICE].map(|kind| !Filter::Flags(kind));
    Search {
        filter: narrowed(search.filter.clone(), &files),
        dupes: if wants_unique(search) { Dupes::empty() } else { known_properties(search) },
        details: true,
        max_results: None,
        page: Page::default(),
        grouping: None,
        facets: false,
        ..search.clone()
    }
}

/// Answers `search`, given the rows and the summary of its [`candidates`].
pub fn search(
    search: &Search,
    (rows, listed): (Vec<Row>, SearchSummary),
    Disk { mut access, budget }: Disk,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary> {
    let (mut alone, mut classes) = split(rows, known_properties(search), &mut access);
    let mut left = budget.unwrap_or(u64::MAX);
    let class_count = classes.len();
    classes.retain(|class| left.checked_sub(class.len() as u64).map(|rest| left = rest).is_some());
    let is_over_budget = classes.len() < class_count;
    let Comparison { sets, tally, is_whole } =
        compare::compare(classes, access.reader(), cancel, sink)?;

    let (mut groups, lone): (Vec<_>, Vec<_>) = sets.into_iter().partition(|set| set.files > 1);
    let order = Order::new(search);
    let mut summary = if wants_unique(search) {
        alone.extend(lone.into_iter().flat_map(|set| set.rows));
        alone.sort_unstable_by(|a, b| order.compare(a, b));
        finish_sorted(alone, search, sink)
    } else {
        groups.iter_mut().for_each(|set| set.rows.sort_unstable_by(|a, b| a.path.cmp(&b.path)));
        groups.sort_unstable_by(|a, b| order.compare(&a.rows[0], &b.rows[0]));
        let duplicates = Some(describe(&groups, search.max_results));
        let rows = groups.into_iter().flat_map(|set| set.rows).collect();
        SearchSummary { duplicates, ..finish_sorted(rows, search, sink) }
    };

    (summary.freshness, summary.checked_at) = (listed.freshness, listed.checked_at);
    let unread = tally.warnings(&listed.warnings);
    let limits =
        [is_over_budget.then_some(Warning::OverBudget), (!is_whole).then_some(Warning::OutOfTime)];
    let warnings = listed.warnings.into_iter().chain(limits.into_iter().flatten());
    for warning in warnings.chain(unread).chain(access.warnings()) {
        summary.add_once(warning);
    }
    Ok(summary)
}

fn wants_unique(search: &Search) -> bool {
    search.dupes.contains(Dupes::UNIQUE)
}

/// What duplicates share that a row shows.
fn known_properties(search: &Search) -> Dupes {
    (search.dupes - Dupes::CONTENT - Dupes::UNIQUE) | Dupes::SIZE
}

/// The rows that share these properties with no other, and the classes of those that do. The
/// smallest files come first, so that a search cut short has compared the most.
fn split(
    rows: Vec<Row>,
    shared: Dupes,
    access: &mut FileAccess,
) -> (Vec<Row>, Vec<Vec<Candidate>>) {
    let (mut by_key, mut buffer) = (HashMap::<u128, Vec<Row>>::new(), Vec::new());
    for row in rows {
        let key = shared.key((row.path.name(), row.flags), (row.size, row.modified), &mut buffer);
        by_key.entry(key).or_default().push(row);
    }
    let (mut classes, alone): (Vec<_>, Vec<_>) =
        by_key.into_values().partition(|class| class.len() > 1);
    classes.sort_unstable_by_key(|class| class[0].size);
    let reachable = |class: Vec<Row>| {
        class
            .into_iter()
            .filter(|row| access.responds_for(&row.path))
            .map(Candidate::from)
            .collect()
    };
    (alone.into_iter().flatten().collect(), classes.into_iter().map(reachable).collect())
}

/// The groups of the first `most` rows.
fn describe(groups: &[EqualFiles], most: Option<u64>) -> Vec<DuplicateGroup> {
    let mut left = most.unwrap_or(u64::MAX);
    let described = groups.iter().map(|EqualFiles { rows, files }| {
        let (count, size) = (left.min(rows.len() as u64), rows[0].size.unwrap_or_default());
        left -= count;
        DuplicateGroup { count, size, reclaimable: size.saturating_mul(files - 1) }
    });
    described.take_while(|group| group.count > 0).collect()
}
