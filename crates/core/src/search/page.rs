//! Fetches the rows of one page.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use everfind_query::{Flags, Page, Row, Rules, Search, SearchSummary, Sink};

use super::execute::execute;
use crate::context::Context;
use crate::error::Result;
use crate::files::RemoteMounts;
use crate::paths::{self, Place, PlaceKind};
use crate::verify::add_times;

const MAX_BATCH: u64 = 100_000;

/// Gives the page's rows to `sink`, with their created and accessed times if `all_times`. Returns
/// the totals, and where the next page starts.
pub fn fetch(
    context: Context,
    search: &Search,
    all_times: bool,
    sink: &mut dyn Sink,
) -> Result<(SearchSummary, Option<u64>)> {
    let reads_times = all_times && context.backend().capabilities().on_disk;
    let mounts =
        reads_times.then(|| RemoteMounts::new(context.resolver.environment, context.cancel()));
    let sink = &mut WithTimes { sink, mounts };
    if let (true, Some(limit @ 1..)) = (context.profile.drops_escaping_links, search.page.limit) {
        return fetch_contained(context, search, limit, sink);
    }
    let summary = execute(context, search, sink)?;
    let end = search.page.within(summary.total).end as u64;
    let next_offset = (end < summary.total).then_some(end);
    Ok((summary, next_offset))
}

/// Drops each row that leads out of the scope, and fills the page with others.
fn fetch_contained(
    context: Context,
    search: &Search,
    limit: u64,
    sink: &mut dyn Sink,
) -> Result<(SearchSummary, Option<u64>)> {
    let mut search = search.clone();
    let (mut kept, mut batch, mut folders) = (0, limit + 1, HashMap::new());
    loop {
        search.page = Page { offset: search.page.offset, limit: Some(batch) };
        let mut rows = Vec::new();
        let summary = execute(context, &search, &mut rows)?;
        for (at, row) in (search.page.offset..).zip(&rows) {
            if !stays_inside(row, &search, &mut folders) {
                continue;
            } else if kept == limit {
                return Ok((summary, Some(at)));
            }
            kept += 1;
            let _ = sink.row(row);
        }
        search.page.offset += rows.len() as u64;
        if rows.is_empty() || search.page.offset >= summary.total {
            return Ok((summary, None));
        }
        context.cancel().check()?;
        batch = MAX_BATCH.min(batch * 8);
    }
}

/// `folders` remembers where those of earlier rows lead.
fn stays_inside(row: &Row, search: &Search, folders: &mut HashMap<PathBuf, Place>) -> bool {
    let (mut path, mut is_link) = (row.path.to_path(), row.flags.contains(Flags::LINK));
    // Our index enters no link. Everything may have entered a junction on the way to any row.
    if cfg!(windows)
        && let Some((folder, name)) = path.parent().zip(path.file_name())
    {
        let locate = || paths::locate(folder, &Rules::default());
        let folder = folders.entry(folder.to_owned()).or_insert_with(locate);
        path = folder.path.join(name);
        is_link |= folder.kind == PlaceKind::Folder && path.is_symlink();
    }
    if is_link {
        path = paths::resolved(&path);
    }
    search.scopes.iter().any(|scope| paths::lies_in(&path, &scope.path.to_path()))
}

/// Adds the created and accessed times, which our index does not hold, to the rows that pass.
struct WithTimes<'a> {
    sink: &'a mut dyn Sink,
    /// `None` if the times are not wanted.
    mounts: Option<RemoteMounts<'a>>,
}

impl Sink for WithTimes<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        let has_times = row.created.is_some() && row.accessed.is_some();
        if has_times || !self.mounts.as_mut().is_some_and(|mounts| mounts.responds_for(&row.path)) {
            return self.sink.row(row);
        }
        let mut row = row.clone();
        add_times(&mut row);
        self.sink.row(&row)
    }

    fn indexing(&mut self, entries: u64) {
        self.sink.indexing(entries);
    }

    fn reading(&mut self, files: u64) {
        self.sink.reading(files);
    }

    fn comparing(&mut self, done: u64, all: u64) {
        self.sink.comparing(done, all);
    }
}
