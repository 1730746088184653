//! Everything_Mew drops each hit that leads out of the scope, and fills the page with others.

use std::collections::HashMap;
use std::path::PathBuf;

use everfind_query::{CancelToken, Error, Flags, Page, Row, Rules, Search, SearchSummary, Sink};

use crate::place::{self, Kind, Place};

const MAX_BATCH: u64 = 100_000;

/// Gives `sink` up to `limit` of the rows that `run` finds. Returns the totals, and where the next
/// page starts.
pub fn without_escapes(
    search: &Search,
    limit: u64,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
    run: impl Fn(&Search, &mut dyn Sink) -> Result<SearchSummary, Error>,
) -> Result<(SearchSummary, Option<u64>), Error> {
    let mut search = search.clone();
    let (mut kept, mut batch, mut folders) = (0, limit + 1, HashMap::new());
    loop {
        search.page = Page { offset: search.page.offset, limit: Some(batch) };
        let mut rows = Vec::new();
        let summary = run(&search, &mut rows)?;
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
        cancel.check()?;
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
        let locate = || place::locate(folder, &Rules::default());
        let folder = folders.entry(folder.to_owned()).or_insert_with(locate);
        path = folder.path.join(name);
        is_link |= folder.kind == Kind::Folder && path.is_symlink();
    }
    if is_link {
        path = place::resolved(&path);
    }
    search.scopes.iter().any(|scope| place::lies_in(&path, &scope.path.to_path()))
}
