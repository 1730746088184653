//! Answers a [`Search`] with as little as possible done on this side.
//!
//! Usually Everything filters, counts, sorts and pages, and one reply holds the answer. What it
//! cannot do is finished here, over a bounded number of candidates. Either way, each row that it
//! returns is checked against the scopes and the rules again.

mod check;
mod hidden;
mod rows;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::HashMap;

use everfind_query::{Budget, CancelToken, Row, Rules, Search, Sink, Sort, SortKey, finish};
use everfind_query::{
    Error, Filter, Flags, Freshness, Page, PathRule, Property, SearchSummary, Warning,
};

use crate::EverythingConfig;
use crate::query::{self, Bounds, Dialect, Expr, Printer};
use crate::transport::{Link, Request, field, sort_number};
use check::Check;
use hidden::Hidden;

/// The most candidates that are fetched to filter or tally them here.
const MAX_CANDIDATES: u32 = 250_000;
/// The most matches that are fetched only to put them in order.
const MAX_RANKED: u32 = 10_000;

/// One search under way.
pub struct Inquiry<'a> {
    link: &'a dyn Link,
    settings: &'a EverythingConfig,
    search: &'a Search,
    cancel: &'a CancelToken,
    printer: Printer,
    /// The `deny` and `exclude` rules, as written and compiled.
    rules: (Vec<PathRule>, Rules),
    /// What lies in the scopes and under no rule.
    visible: Bounds,
    /// For the patterns that are tested on this side.
    budget: RefCell<Budget>,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        link: &'a dyn Link,
        settings: &'a EverythingConfig,
        dialect: Dialect,
        search: &'a Search,
        cancel: &'a CancelToken,
    ) -> Result<Inquiry<'a>, Error> {
        let mut printer = Printer::new(dialect, &search.scopes)?;
        let rules = [&search.denied[..], &search.excluded].concat();
        let covered = Filter::Any(vec![query::matches(&rules), query::below_matches(&rules)]);
        let visible = Bounds::all([Bounds::exact(printer.scope()), !printer.print(&covered)]);
        // A function that we do not know might describe other entries than the one it matches.
        printer.passes_unknown_functions = search.denied.is_empty();
        let compiled = Rules::new(&rules)?;
        Ok(Inquiry {
            link,
            settings,
            search,
            cancel,
            printer,
            rules: (rules, compiled),
            visible,
            budget: RefCell::default(),
        })
    }

    pub fn answer(mut self, sink: &mut dyn Sink) -> Result<SearchSummary, Error> {
        let search = self.search;
        let mut hidden = Hidden::default();
        let filter = hidden.discount(&self, &search.filter)?;
        self.printer.hides_entries = hidden.is_known_to_exist();
        let bounds = Bounds::all([self.printer.print(&filter), self.visible.clone()]);

        let is_filtered_here = !bounds.is_exact()
            || search.outermost
            || !search.dupes.is_empty()
            || search.grouping.is_some()
            // Its total is believed only as far as its rows pass the check.
            || (self.printer.passes_unknown_functions && filter.contains(&query::is_unknown_function));
        let is_ordered_here = search.page.limit != Some(0)
            && (search.sort.key == SortKey::Relevance || hidden.upsets_order(&self)?);

        let mut summary = if is_filtered_here {
            let rows = self.matches(&filter)?;
            self.finish(rows, &mut hidden, sink)?
        } else if !is_ordered_here {
            self.relay(&bounds.wide, &mut hidden, sink)?
        } else if let Ok(rows) = self.gather(&bounds.wide, self.fields(), MAX_RANKED)? {
            self.finish(rows, &mut hidden, sink)?
        } else {
            let mut summary = self.relay(&bounds.wide, &mut hidden, sink)?;
            if search.sort.key == SortKey::Relevance {
                summary.add(note(format!(
                    "Over {MAX_RANKED} matches are too many to rank through Everything, \
                     so they are in name order."
                )));
            }
            summary
        };
        summary.warnings.extend(hidden::excluded(&self)?);
        Ok(summary)
    }

    /// Every visible match of `filter`.
    fn matches(&self, filter: &Filter) -> Result<Vec<Row>, Error> {
        let query = Expr::all([self.printer.print(filter).wide, self.visible.wide.clone()]);
        let check = Check::of_what_is_left(filter, &query, self)?;
        let mut rows = self.candidates(&query, self.fields() | check.fields())?;
        if filter.contains(&check::is_mark) {
            (self.settings.classify)(&mut rows, self.search, self.cancel)?;
        }
        check.retain(&mut rows, self.cancel)?;
        Ok(rows)
    }

    fn candidates(&self, query: &Expr, fields: u32) -> Result<Vec<Row>, Error> {
        self.gather(query, fields, MAX_CANDIDATES)?.map_err(|total| {
            Error::Failed(format!(
                "Everything cannot finish this search, and its {total} candidates are more than the \
                 {MAX_CANDIDATES} that everfind will fetch; narrow the scope or the query, \
                 or set EVERYTHING_MCP_BACKEND=index"
            ))
        })
    }

    /// Orders, tallies and pages all the matches.
    fn finish(
        &self,
        mut rows: Vec<Row>,
        hidden: &mut Hidden,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        let search = self.search;
        hidden.correct_sizes(self, &mut rows)?;
        let is_marked = search.filter.contains(&check::is_mark);
        let is_cut = search.page.within(rows.len() as u64).len() < rows.len();
        let shows_marks = search.sort.key == SortKey::Relevance || (search.facets && is_cut);
        if shows_marks && search.page.limit != Some(0) && !is_marked {
            (self.settings.classify)(&mut rows, self.search, self.cancel)?;
        }
        if !matches!(search.sort.key, SortKey::Foreign(_)) {
            return Ok(finish(rows, search, sink));
        }
        // Only Everything knows this order, and the rows came in it.
        let places: HashMap<_, _> = rows.iter().map(|row| row.path.clone()).zip(0_u32..).collect();
        let mut kept = Vec::new();
        finish(
            rows,
            &Search { max_results: None, page: Page::default(), ..search.clone() },
            &mut kept,
        );
        kept.sort_by_key(|row| places[&row.path]);
        kept.truncate(search.max_results.map_or(usize::MAX, |max_results| max_results as usize));
        let _ =
            kept[search.page.within(kept.len() as u64)].iter().try_for_each(|row| sink.row(row));
        let tally = Search { grouping: search.grouping, page: Page::NONE, ..Search::default() };
        Ok(finish(kept, &tally, sink))
    }

    /// Passes on Everything's own page and total.
    fn relay(
        &self,
        query: &Expr,
        hidden: &mut Hidden,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        let max_results = self.search.max_results.unwrap_or(u64::MAX);
        let wanted = self.search.page.within(max_results.min(u32::MAX.into()));
        let (sort, fields) = (self.sort(), self.fields());
        let read = self.read(query, (fields, sort), wanted, u32::MAX, &mut |mut rows| {
            hidden.correct_sizes(self, &mut rows)?;
            Ok(rows.iter().try_for_each(|row| sink.row(row)))
        })?;
        let mut summary = SearchSummary {
            total: u64::from(read.total).min(max_results),
            ..SearchSummary::default()
        };
        let notes = [
            (read.lacks_sort, "Everything could not sort as asked, and used another order."),
            (read.lacks_fields, "Everything did not give some sizes, dates or attributes."),
            (
                read.changed,
                "The matches changed while they were read; some may be missing or twice.",
            ),
        ];
        notes.iter().filter(|(holds, _)| *holds).for_each(|(_, text)| summary.add(note(*text)));
        Ok(summary)
    }

    fn sort(&self) -> u32 {
        let by_name = || sort_number(&Sort { key: SortKey::Name, ..self.search.sort });
        sort_number(&self.search.sort).or_else(by_name).unwrap_or(Request::BY_NAME)
    }

    /// Everything goes to the disk for a field that it does not index, so none is asked for idly.
    fn fields(&self) -> u32 {
        let Search { details, dupes, grouping, sort, filter, .. } = self.search;
        let uses =
            |property| filter.contains(&|f| matches!(f, Filter::Number(p, _) if *p == property));
        let needs = [
            (
                field::SIZE,
                *details || !dupes.is_empty() || grouping.is_some() || sort.key == SortKey::Size,
            ),
            (field::MODIFIED, *details || !dupes.is_empty() || sort.key == SortKey::Modified),
            (field::CREATED, (*details && uses(Property::Created)) || sort.key == SortKey::Created),
            (
                field::ACCESSED,
                (*details && uses(Property::Accessed)) || sort.key == SortKey::Accessed,
            ),
            (field::ATTRIBUTES, *details || sort.key == SortKey::Attributes),
        ];
        needs.iter().filter(|(_, needed)| *needed).fold(field::PATH, |all, (bit, _)| all | bit)
    }
}

/// Whether `filter` plainly matches no folder.
fn wants_only_files(filter: &Filter) -> bool {
    match filter {
        Filter::All(parts) => parts.iter().any(wants_only_files),
        Filter::Any(parts) => parts.iter().all(wants_only_files),
        Filter::Not(inner) => **inner == Filter::Flags(Flags::FOLDER),
        Filter::Text(field, _) => *field == everfind_query::Field::Extension,
        _ => false,
    }
}

fn note(text: impl Into<String>) -> Warning {
    Warning::Other(text.into(), Freshness::Recent)
}
