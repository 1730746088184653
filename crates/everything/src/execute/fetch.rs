//! Fetches items page by page, and turns only those that the caller may see into rows.

use std::ops::{ControlFlow, Range};

use bstr::ByteSlice;
use everfind_query::{
    CancelToken, Columns, Error, EverythingError, Filter, Flags, Folding, PathRule, RawPath, Row,
    Rules, Scope, Search, Sort, SortKey, fold, from_filetime,
};

use crate::EverythingConfig;
use crate::query::{self, Bounds, Cost, Expr, Printer, Syntax};
use crate::transport::message::{Client, Item, Reply, Request, field, malformed, sort_number};

/// The most candidates that are fetched to filter or group them here.
pub const MAX_CANDIDATES: u32 = 250_000;
/// Items in one reply. Everything keeps its last result, so the next page costs no new search.
const PAGE_SIZE: usize = 25_000;
/// Items in the first reply, when the total may turn out to be over a limit.
const FIRST_PAGE_SIZE: usize = 1_000;

/// The outcome of reading pages.
#[derive(Debug, Default)]
pub struct ReadSummary {
    /// Everything's total, less the items that failed the check.
    pub total: u32,
    pub lacks_sort: bool,
    pub lacks_fields: bool,
    pub changed: bool,
}

type Consumer<'a> = &'a mut dyn FnMut(Vec<Row>) -> Result<ControlFlow<()>, Error>;

/// Fetches the rows of one search.
pub struct Fetcher<'a> {
    client: &'a dyn Client,
    pub config: &'a EverythingConfig,
    pub search: &'a Search,
    pub cancel: &'a CancelToken,
    pub printer: Printer,
    /// The `deny` and `exclude` rules, as written and compiled.
    pub rules: Vec<PathRule>,
    pub compiled_rules: Rules,
    /// What lies in the scopes and under no rule.
    pub visible: Bounds,
}

impl<'a> Fetcher<'a> {
    pub fn new(
        client: &'a dyn Client,
        config: &'a EverythingConfig,
        syntax: Syntax,
        search: &'a Search,
        cancel: &'a CancelToken,
    ) -> Result<Fetcher<'a>, Error> {
        let mut printer = Printer::new(syntax, &search.scopes)?;
        let rules = [&search.denied[..], &search.excluded].concat();
        let covered = Filter::Any(vec![query::matches(&rules), query::below_matches(&rules)]);
        let visible = Bounds::all([Bounds::exact(printer.scope()), !printer.print(&covered)]);
        // An unknown function might reveal denied entries, as `child:` does.
        printer.passes_unknown_functions = search.denied.is_empty();
        let compiled_rules = Rules::new(&rules)?;
        Ok(Fetcher { client, config, search, cancel, printer, rules, compiled_rules, visible })
    }

    /// The columns that the answer needs. Everything reads the disk for one that it does not index,
    /// so no others are requested.
    pub fn columns(&self) -> Columns {
        let Search { details, filter, sort, .. } = self.search;
        let shown = if *details { Columns::CREATED | Columns::ACCESSED } else { Columns::empty() };
        let ranked = if sort.key == SortKey::Best { Columns::MODIFIED } else { Columns::empty() };
        self.search.output_columns() | (filter.columns() & shown) | ranked
    }

    /// Everything's number for the search's order, or else for name order.
    pub fn sort(&self) -> u32 {
        let by_name = || sort_number(&Sort { key: SortKey::Name, ..self.search.sort });
        sort_number(&self.search.sort).or_else(by_name).unwrap_or(Request::BY_NAME)
    }

    /// All the rows of `query`, which must not be too many.
    pub fn candidates(&self, query: &Expr, columns: Columns) -> Result<Vec<Row>, Error> {
        let too_many = |found| EverythingError::TooManyCandidates { found, limit: MAX_CANDIDATES };
        Ok(self.gather(query, columns, MAX_CANDIDATES)?.map_err(too_many)?)
    }

    /// All the rows of `query`, or else their number if that is over `limit`.
    pub fn gather(
        &self,
        query: &Expr,
        columns: Columns,
        limit: u32,
    ) -> Result<Result<Vec<Row>, u32>, Error> {
        let is_foreign = matches!(self.search.sort.key, SortKey::Foreign(_));
        let sort = if is_foreign { self.sort() } else { Request::BY_NAME };
        let mut all = Vec::new();
        let read = self.read(query, (columns, sort), 0..limit as usize, limit, &mut |rows| {
            all.extend(rows);
            Ok(ControlFlow::Continue(()))
        })?;
        if read.changed {
            let mut seen = std::collections::HashSet::new();
            all.retain(|row: &Row| seen.insert(row.path.clone()));
        }
        Ok(if read.total > limit { Err(read.total) } else { Ok(all) })
    }

    /// Gives `consume` the visible rows at the `wanted` positions, unless the total is over
    /// `limit`.
    pub fn read(
        &self,
        query: &Expr,
        (columns, sort): (Columns, u32),
        wanted: Range<usize>,
        limit: u32,
        consume: Consumer,
    ) -> Result<ReadSummary, Error> {
        let (mut read, fields) = (ReadSummary::default(), fields(columns));
        let (mut next, mut dropped) = (wanted.start, 0);
        let mut step = if limit == u32::MAX { PAGE_SIZE } else { FIRST_PAGE_SIZE };
        loop {
            let max_results = step.min(wanted.end - next);
            let reply = self.page(query, (columns, sort), next..next + max_results)?;
            read.changed |= next > wanted.start && read.total != reply.total;
            read.total = reply.total;
            if reply.total > limit {
                return Ok(read);
            }
            let count = reply.items.len();
            read.lacks_sort |= count > 1 && reply.sort != sort;
            read.lacks_fields |= count > 0 && reply.fields & fields != fields;
            let rows = reply.items.into_iter().filter_map(|item| self.in_scope(item));
            let rows: Vec<_> =
                rows.filter(|row| self.compiled_rules.covering(&row.path).is_none()).collect();
            dropped += (count - rows.len()) as u32;
            (next, step) = (next + count, PAGE_SIZE);
            if consume(rows)?.is_break()
                || count < max_results
                || next >= wanted.end.min(reply.total as usize)
            {
                return Ok(ReadSummary { total: reply.total.saturating_sub(dropped), ..read });
            }
        }
    }

    pub fn page(
        &self,
        query: &Expr,
        (columns, sort): (Columns, u32),
        wanted: Range<usize>,
    ) -> Result<Reply, Error> {
        if *query == Expr::NOTHING {
            return Ok(Reply::default());
        }
        self.cancel.check()?;
        let text = query.to_string();
        let (offset, max_results) = (wanted.start as u32, wanted.len() as u32);
        let request = if max_results == 0 {
            Request::count(text)
        } else {
            Request { text, offset, max_results, fields: fields(columns), sort }
        };
        let reads_disk = query.cost() >= Cost::Metadata;
        let timeout = if reads_disk { self.config.disk_timeout } else { self.config.reply_timeout };
        let reply = self.client.query(&request, timeout, self.cancel)?;
        if reply.items.len() > wanted.len()
            || (!reply.items.is_empty() && reply.fields & field::PATH == 0)
        {
            return Err(malformed("it does not match the query"));
        }
        Ok(reply)
    }

    /// The item as a row, if it lies below a scope. Rules are not applied.
    pub fn in_scope(&self, mut item: Item) -> Option<Row> {
        if RawPath::SEPARATOR != b'\\' {
            item.path.0 = item.path.0.replace(b"\\", [RawPath::SEPARATOR]).into();
        }
        let (path, depth) = match self.search.scopes.as_slice() {
            [] => {
                let depth = item.path.0.iter().filter(|byte| **byte == RawPath::SEPARATOR).count();
                (item.path, depth)
            }
            scopes => scopes.iter().find_map(|scope| below_scope(&item.path, scope))?,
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

/// The request's field bits for the path and `columns`.
fn fields(columns: Columns) -> u32 {
    let bits = [
        (Columns::SIZE, field::SIZE),
        (Columns::MODIFIED, field::MODIFIED),
        (Columns::CREATED, field::CREATED),
        (Columns::ACCESSED, field::ACCESSED),
        (Columns::ATTRIBUTES | Columns::LINK, field::ATTRIBUTES),
    ];
    let wanted = bits.into_iter().filter(|(column, _)| columns.intersects(*column));
    wanted.fold(field::PATH, |all, (_, bit)| all | bit)
}

/// `path` with the scope spelled as the caller spells it, and its depth, if it is below the scope.
fn below_scope(path: &RawPath, scope: &Scope) -> Option<(RawPath, usize)> {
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
