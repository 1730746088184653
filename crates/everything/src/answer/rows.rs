//! Fetches items a reply at a time, and lets through as rows only those that the caller may see.

use std::ops::{ControlFlow, Range};

use bstr::ByteSlice;
use everfind_query::{Error, Flags, Folding, RawPath, Row, Scope, SortKey, fold, from_filetime};

use super::Inquiry;
use crate::query::{Cost, Expr};
use crate::transport::{Item, List, Request, field};

/// Items in one reply. Everything keeps its last result, so the next page costs no new search.
const ITEMS_A_REPLY: usize = 25_000;
/// Items asked for while it is unknown whether there are too many.
const FIRST_LOOK: usize = 1_000;

/// What was learnt while reading.
#[derive(Debug, Default)]
pub struct Read {
    /// Everything's total, less the items that failed the check.
    pub total: u32,
    pub lacks_sort: bool,
    pub lacks_fields: bool,
    pub changed: bool,
}

type Take<'a> = &'a mut dyn FnMut(Vec<Row>) -> Result<ControlFlow<()>, Error>;

impl Inquiry<'_> {
    /// All the rows of `query`, or else their number if that is over `bound`.
    pub(super) fn gather(
        &self,
        query: &Expr,
        fields: u32,
        bound: u32,
    ) -> Result<Result<Vec<Row>, u32>, Error> {
        let is_foreign = matches!(self.search.sort.key, SortKey::Foreign(_));
        let sort = if is_foreign { self.sort() } else { Request::BY_NAME };
        let mut all = Vec::new();
        let read = self.read(query, (fields, sort), 0..bound as usize, bound, &mut |rows| {
            all.extend(rows);
            Ok(ControlFlow::Continue(()))
        })?;
        if read.changed {
            let mut seen = std::collections::HashSet::new();
            all.retain(|row: &Row| seen.insert(row.path.clone()));
        }
        Ok(if read.total > bound { Err(read.total) } else { Ok(all) })
    }

    /// Gives `take` the visible rows at the `wanted` positions, unless the total is over `bound`.
    pub(super) fn read(
        &self,
        query: &Expr,
        (fields, sort): (u32, u32),
        wanted: Range<usize>,
        bound: u32,
        take: Take,
    ) -> Result<Read, Error> {
        let mut read = Read::default();
        let (mut next, mut dropped) = (wanted.start, 0);
        let mut step = if bound == u32::MAX { ITEMS_A_REPLY } else { FIRST_LOOK };
        loop {
            let max_results = step.min(wanted.end - next);
            let list = self.ask(query, (fields, sort), next..next + max_results)?;
            read.changed |= next > wanted.start && read.total != list.total;
            read.total = list.total;
            if list.total > bound {
                return Ok(read);
            }
            let count = list.items.len();
            read.lacks_sort |= count > 1 && list.sort != sort;
            read.lacks_fields |= count > 0 && list.fields & fields != fields;
            let rows = list.items.into_iter().filter_map(|item| self.in_scope(item));
            let rows: Vec<_> =
                rows.filter(|row| self.rules.1.covering(&row.path).is_none()).collect();
            dropped += (count - rows.len()) as u32;
            (next, step) = (next + count, ITEMS_A_REPLY);
            if take(rows)?.is_break()
                || count < max_results
                || next >= wanted.end.min(list.total as usize)
            {
                return Ok(Read { total: list.total.saturating_sub(dropped), ..read });
            }
        }
    }

    pub(super) fn ask(
        &self,
        query: &Expr,
        (fields, sort): (u32, u32),
        wanted: Range<usize>,
    ) -> Result<List, Error> {
        if *query == Expr::NOTHING {
            return Ok(List::default());
        }
        self.cancel.check()?;
        let text = query.to_string();
        let (offset, max_results) = (wanted.start as u32, wanted.len() as u32);
        let request = if max_results == 0 {
            Request::count(text)
        } else {
            Request { text, offset, max_results, fields, sort }
        };
        let reads_disk = query.cost() >= Cost::Metadata;
        let timeout =
            if reads_disk { self.settings.disk_timeout } else { self.settings.reply_timeout };
        let list = self.link.ask(&request, timeout, self.cancel)?;
        if list.items.len() > wanted.len()
            || (!list.items.is_empty() && list.fields & field::PATH == 0)
        {
            return Err(Error::Failed(
                "Everything's reply does not fit the query; restart Everything".into(),
            ));
        }
        Ok(list)
    }

    /// The item as a row, if it lies below a scope. Rules are not looked at.
    pub(super) fn in_scope(&self, mut item: Item) -> Option<Row> {
        if RawPath::SEPARATOR != b'\\' {
            item.path.0 = item.path.0.replace(b"\\", [RawPath::SEPARATOR]).into();
        }
        let (path, depth) = match self.search.scopes.as_slice() {
            [] => {
                let depth = item.path.0.iter().filter(|byte| **byte == RawPath::SEPARATOR).count();
                (item.path, depth)
            }
            scopes => scopes.iter().find_map(|scope| place(&item.path, scope))?,
        };
        let Row { mut flags, high_attributes, .. } =
            Row::with_attributes(item.attributes.unwrap_or(0));
        flags.set(Flags::FOLDER, item.is_folder);
        let [created, modified, accessed] =
            [item.created, item.modified, item.accessed].map(|time| time.map(from_filetime));
        let (depth, size) = (depth as u32, item.size);
        Some(Row { path, flags, high_attributes, depth, size, modified, created, accessed })
    }
}

/// `path` with the scope spelled as the caller spells it, and its depth, if it is below the scope.
fn place(path: &RawPath, scope: &Scope) -> Option<(RawPath, usize)> {
    let separator = char::from(RawPath::SEPARATOR);
    let rest = path.below(&scope.path).or_else(|| {
        let folder = scope.path.0.trim_end_with(|letter| letter == separator);
        let components = folder.split_str(&[RawPath::SEPARATOR]).count();
        let end = path.0.find_iter(&[RawPath::SEPARATOR]).nth(components - 1)?;
        let (head, rest) = path.0.split_at(end);
        (without_case(head) == without_case(folder)).then(|| &rest[1..])
    })?;
    let mut depth = 0;
    for name in rest.split(|byte| *byte == RawPath::SEPARATOR) {
        if matches!(name, b"" | b"." | b"..") || name.find_byteset(b"/\0").is_some() {
            return None;
        }
        depth += 1;
    }
    Some((scope.path.join(rest), depth))
}

fn without_case(text: &[u8]) -> Vec<u8> {
    let mut folded = Vec::new();
    fold(text, Folding { case: false, diacritics: true }, &mut folded);
    folded
}
