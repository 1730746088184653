//! Tries other queries in the place of the one that was asked.

use everfind_query::{Activity, Columns, Dupes, Filter, Page, RawPath, Row, Search, Sort, SortKey};

use crate::prepare::{Preparer, narrowed};
use crate::summary::relative;

const EXAMPLES: u64 = 3;

pub struct Probe<'a> {
    pub preparer: Preparer<'a>,
    /// What must hold besides any query.
    pub conditions: &'a [Filter],
    /// The search read files, which would cost as much again.
    pub reads_disk: bool,
}

/// The total and the first rows of a query that finds something.
pub struct Found {
    pub total: u64,
    rows: Vec<Row>,
}

impl Probe<'_> {
    pub fn find(&self, query: &str) -> Option<Found> {
        self.find_with(query, &[])
    }

    /// The same, under these conditions too.
    pub fn find_with(&self, query: &str, conditions: &[Filter]) -> Option<Found> {
        let query = self.preparer.prepare(query).ok()?.query;
        let filter = narrowed(narrowed(query.filter, conditions), self.conditions);
        if filter.columns().intersects(Columns::DISK) || query.dupes.contains(Dupes::CONTENT) {
            return None;
        }
        let key = if filter.fuzzy_words().is_empty() { SortKey::Relevance } else { SortKey::Best };
        let search = Search {
            activity: Activity::for_order(&key, &[]).into(),
            outermost: query.outermost,
            dupes: query.dupes,
            sort: Sort { key, descending: false },
            page: Page { offset: 0, limit: Some(EXAMPLES) },
            ..self.preparer.count_of(filter)
        };
        let (context, mut rows) = (self.preparer.context, Vec::new());
        let summary = context.backend().search(&search, context.cancel(), &mut rows).ok()?;
        (summary.total > 0).then_some(Found { total: summary.total, rows })
    }

    /// The total and the first names, for a sentence.
    pub fn sample(&self, Found { total, rows }: &Found) -> String {
        let scopes = self.scopes();
        let mut names: Vec<_> = rows.iter().map(|row| relative(&row.path, &scopes)).collect();
        names.extend((*total > rows.len() as u64).then(|| "...".to_owned()));
        format!("{total}: {}", names.join(", "))
    }

    pub fn scopes(&self) -> Vec<RawPath> {
        self.preparer.scopes.iter().map(|scope| scope.path.clone()).collect()
    }
}
