//! Runs a search, and prints its rows or its sums.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;

use bstr::ByteSlice;
use everfind_core::host::name_start;
use everfind_core::{
    CancelToken, Columns, Error as LibraryError, Everfind, Flags, Grouping, Highlighter, Order,
    Page, PreparedSearch, RawPath, Request, Row, Sink, Sort, SortKey, Summary,
};

use super::columns::Column;
use super::error::{Error, Result};
use super::output::Output;
use super::settings::Settings;
use super::table::{Cell, Table};
use super::{attributes, notes, query};

pub fn run(everfind: &Everfind, settings: &Settings, errors: &mut dyn Write) -> Result<()> {
    let mut on_regexes = Vec::new();
    let request = query::request(everfind, settings, &mut on_regexes)?;
    notes::write(&on_regexes, settings, errors);
    let summary = match settings.prints_sum() {
        true => print_sum(everfind, request, settings)?,
        false => print_rows(everfind, request, settings)?,
    };
    conclude(&summary, settings, errors)?;
    if settings.fails_if_none && summary.total == 0 { Err(Error::NoResults) } else { Ok(()) }
}

/// Prints the size of a folder in the default scope.
pub fn folder_size(
    everfind: &Everfind,
    folder: &Path,
    settings: &Settings,
    errors: &mut dyn Write,
) -> Result<()> {
    let folder = match everfind.resolve_folder(folder) {
        Err(LibraryError::NotFound { .. } | LibraryError::NotAFolder(_)) => {
            return Err(Error::NoResults);
        }
        other => other?,
    };
    let everywhere = everfind.prepare(Request::default(), &CancelToken::default())?;
    if !everywhere.scopes().any(|scope| folder.starts_with(scope.to_path())) {
        return Err(Error::NoResults);
    }
    let mut request = Request::default().scope(folder).group_by(Grouping::Extension);
    request.index_wait = settings.timeout;
    let summary = everfind.count(request)?;
    print_number(total_size(&summary), settings)?;
    conclude(&summary, settings, errors)
}

fn print_sum(everfind: &Everfind, mut request: Request, settings: &Settings) -> Result<Summary> {
    (request.sort, request.descending) = (Some(SortKey::Name), Some(false));
    request.grouping = (!settings.prints_count).then_some(Grouping::Extension);
    let summary = everfind.count(request)?;
    print_number(
        if settings.prints_count { summary.total } else { total_size(&summary) },
        settings,
    )?;
    Ok(summary)
}

fn print_number(number: u64, settings: &Settings) -> Result<()> {
    Output::print(settings, [&*number.to_string()])
}

/// The bytes of the files among matches that were grouped.
fn total_size(summary: &Summary) -> u64 {
    summary.groups.iter().fold(0, |sum, group| sum.saturating_add(group.bytes))
}

fn print_rows(everfind: &Everfind, mut request: Request, settings: &Settings) -> Result<Summary> {
    let columns = settings.columns.shown(settings.layout)?;
    let shown = columns.iter().filter_map(|column| column.sort_key());
    let keys = shown.chain(settings.further_sorts.iter().map(|(key, _)| key.clone()));
    let needed: Columns = keys.map(|key| key.columns()).collect();
    (request.details, request.all_times) = (!needed.is_empty(), needed.intersects(Columns::DISK));
    request.grouping = settings.has_footer().then_some(Grouping::Extension);
    if settings.has_own_order() {
        return print_sorted_rows(everfind, request, settings, columns);
    }
    let cancel = CancelToken::default();
    let search = everfind.prepare(request, &cancel)?;
    let mut listing = Listing::new(&search, settings, columns, cancel)?;
    let summary = search.run(&mut listing);
    listing.check()?;
    listing.finish(summary?)
}

/// Fetches all the matches, and sorts and cuts them here.
fn print_sorted_rows(
    everfind: &Everfind,
    mut request: Request,
    settings: &Settings,
    columns: Vec<Column>,
) -> Result<Summary> {
    let page = std::mem::take(&mut request.page);
    request.details = true;
    request.all_times |= settings.sort.reads_disk();
    let cancel = CancelToken::default();
    let (search, mut rows) = (everfind.prepare(request, &cancel)?, Vec::<Row>::new());
    let mut summary = search.run(&mut rows)?;
    match settings.sorts_whole_paths {
        true => sort_whole_paths(&mut rows, summary.sort.clone()),
        false => break_ties(&mut rows, &summary.sort.key, &settings.further_sorts),
    }
    rows.truncate(Page { offset: 0, limit: settings.count }.within(rows.len() as u64).end);
    summary.total = rows.len() as u64;

    let mut listing = Listing::new(&search, settings, columns, cancel)?;
    rows[page.within(summary.total)].iter().try_for_each(|row| listing.print(row))?;
    let sizes = rows.iter().filter(|row| !row.flags.is_folder()).filter_map(|row| row.size);
    listing.table.finish(summary.total, sizes.reduce(u64::saturating_add))?;
    Ok(summary)
}

/// `by_path` compares the folders that hold two entries, so each row stands for an entry inside it.
fn sort_whole_paths(rows: &mut [Row], by_path: Sort) {
    let (inside, order) = ([RawPath::SEPARATOR, b'_'], Order::by(by_path));
    rows.iter_mut().for_each(|row| row.path.0.extend(inside));
    rows.sort_by(|a, b| order.compare(a, b));
    for row in rows {
        let length = row.path.0.len() - inside.len();
        row.path.0.truncate(length);
    }
}

/// Sorts each run of rows that are equal by `key`, by the keys that follow it.
fn break_ties(rows: &mut [Row], key: &SortKey, further: &[(SortKey, Option<bool>)]) {
    let [(next, descending), further @ ..] = further else { return };
    let descending = descending.unwrap_or(next.descends_by_default());
    let order = Order::by(Sort { key: next.clone(), descending });
    for tied in rows.chunk_by_mut(|a, b| are_tied(a, b, key)).filter(|tied| tied.len() > 1) {
        tied.sort_by(|a, b| order.compare(a, b));
        break_ties(tied, next, further);
    }
}

fn are_tied(a: &Row, b: &Row, key: &SortKey) -> bool {
    let same = |a: &[u8], b: &[u8]| {
        a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
    };
    a.flags.is_folder() == b.flags.is_folder()
        && match key {
            SortKey::Name => same(a.path.name(), b.path.name()),
            SortKey::Extension => same(a.extension(), b.extension()),
            SortKey::Path => a.path.split().0 == b.path.split().0,
            SortKey::Size => a.size == b.size,
            SortKey::Modified => a.modified == b.modified,
            SortKey::Created => a.created == b.created,
            SortKey::Accessed => a.accessed == b.accessed,
            SortKey::Attributes => a.flags.letters().eq(b.flags.letters()),
            _ => false,
        }
}

fn conclude(summary: &Summary, settings: &Settings, errors: &mut dyn Write) -> Result<()> {
    let is_doubtful = notes::is_doubtful(summary.freshness);
    notes::conclude(&summary.notes, is_doubtful, summary.is_cut_short(), settings, errors)
}

/// Prints rows as they come.
struct Listing<'a> {
    table: Table<'a>,
    highlighter: Option<Highlighter>,
    /// Cancelled once nobody reads on.
    cancel: CancelToken,
    error: Option<io::Error>,
}

impl<'a> Listing<'a> {
    fn new(
        search: &PreparedSearch,
        settings: &'a Settings,
        columns: Vec<Column>,
        cancel: CancelToken,
    ) -> Result<Listing<'a>> {
        let output = Output::open(settings)?;
        let highlighter =
            (settings.highlights && output.is_terminal).then(|| Highlighter::new(search.filter()));
        Ok(Listing {
            table: Table::new(output, settings, columns),
            highlighter,
            cancel,
            error: None,
        })
    }

    fn print(&mut self, row: &Row) -> io::Result<()> {
        let marks =
            self.highlighter.as_ref().map(|it| it.spans(row, name_start)).unwrap_or_default();
        self.table.row(&marks, |column| cell(row, column))
    }

    /// Fails if a row could not be written.
    fn check(&mut self) -> io::Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    fn finish(self, summary: Summary) -> Result<Summary> {
        let has_files = !summary.groups.is_empty();
        self.table.finish(summary.total, has_files.then(|| total_size(&summary)))?;
        Ok(summary)
    }
}

impl Sink for Listing<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        let Err(error) = self.print(row) else { return ControlFlow::Continue(()) };
        self.error = Some(error);
        self.cancel.cancel();
        ControlFlow::Break(())
    }
}

fn cell(row: &Row, column: Column) -> Cell<'_> {
    let (path, (folder, name)) = (row.path.as_bytes(), row.path.split());
    let last = |part: &[u8]| Cell::Part(path, path.len() - part.len()..path.len());
    match column {
        Column::FullPath => Cell::Path(path, row.flags.is_folder()),
        Column::Name => last(name),
        Column::Path => Cell::Part(path, 0..folder.len().max(1)),
        Column::Extension => last(row.extension()),
        Column::Size => row.size.map_or(Cell::Unknown, Cell::Size),
        Column::Modified => row.modified.map_or(Cell::Unknown, Cell::Time),
        Column::Created => row.created.map_or(Cell::Unknown, Cell::Time),
        Column::Accessed => row.accessed.map_or(Cell::Unknown, Cell::Time),
        Column::Attributes => Cell::Attributes(attributes::of(row)),
        Column::Kind => Cell::Attributes((row.flags & Flags::FOLDER).bits()),
        _ => Cell::Unknown,
    }
}
