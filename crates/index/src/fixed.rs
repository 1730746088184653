//! An index of a given list of rows, such as a file list from another machine.

use std::ops::ControlFlow;

use everfind_query::{
    Backend, CancelToken, Capabilities, Error, Flags, Micros, RawPath, Row, Search, SearchSummary,
    Sink, Warning,
};
use hashbrown::HashMap;

use crate::entry::{IMPLIED, UNKNOWN_SIZE};
use crate::{Id, Index, Meta, ROOT, Snapshot, Subtree, evaluate};

/// A [`Backend`] over rows that never change. With no scope, it searches them all.
pub struct FixedIndex {
    index: Index,
    /// The created and accessed times, for the rows that came with any.
    other_times: HashMap<Id, [Option<Micros>; 2]>,
}

impl FixedIndex {
    /// Indexes rows with absolute paths. Of two with one path, the first counts. A folder's size is
    /// the sum of what the rows put in it.
    pub fn from_rows(rows: impl IntoIterator<Item = Row>) -> FixedIndex {
        let mut rows: Vec<Row> = rows.into_iter().collect();
        // Folders then precede their contents, and each name goes at the end of its folder's list.
        rows.sort_by(|a, b| components(&a.path).cmp(components(&b.path)));
        rows.dedup_by(|a, b| components(&a.path).eq(components(&b.path)));
        let top = RawPath::from(&[RawPath::SEPARATOR][..]);
        let is_under_top =
            |row: &Row| row.path.below(&top).is_some_and(|rest| !rest.starts_with(top.as_bytes()));
        let mut index =
            Index::new(if rows.iter().all(is_under_top) { top } else { RawPath::default() });

        for (position, row) in rows.iter().enumerate() {
            let holds_rows =
                rows.get(position + 1).is_some_and(|next| next.path.below(&row.path).is_some());
            let mut flags = row.flags;
            flags.set(Flags::FOLDER, flags.is_folder() || holds_rows);
            flags.set(UNKNOWN_SIZE, row.size.is_none() && !flags.is_folder());
            let modified = row.modified.unwrap_or(Meta::UNKNOWN_TIME);
            let meta = Meta { flags, size: row.size.unwrap_or(0), modified, ..Meta::default() };
            insert(&mut index, &row.path, meta);
        }

        let index = compacted(&index).unwrap_or(index);
        let timed = rows.iter().filter(|row| row.created.or(row.accessed).is_some());
        let other_times =
            timed.filter_map(|row| Some((find(&index, &row.path)?, [row.created, row.accessed])));
        FixedIndex { other_times: other_times.collect(), index }
    }
}

/// The names along a path. Leading separators, as of a UNC path, belong to the first.
fn components(path: &RawPath) -> impl Iterator<Item = &[u8]> {
    let is_separator = |byte: &u8| *byte == RawPath::SEPARATOR;
    let path = path.as_bytes();
    let leading = path.iter().take_while(|byte| is_separator(byte)).count();
    let first =
        path[leading..].iter().position(is_separator).map_or(path.len(), |end| leading + end);
    std::iter::once(&path[..first])
        .chain(path[first..].split(is_separator))
        .filter(|name| !name.is_empty())
}

fn relative(index: &Index, path: &RawPath) -> Option<RawPath> {
    path.below(index.root()).map(RawPath::from)
}

fn find(index: &Index, path: &RawPath) -> Option<Id> {
    components(&relative(index, path)?).try_fold(ROOT, |folder, name| index.child(folder, name))
}

fn insert(index: &mut Index, path: &RawPath, meta: Meta) {
    let implied = Meta { flags: Flags::FOLDER | IMPLIED, ..Meta::default() };
    let path = relative(index, path).unwrap_or_default();
    let (mut names, mut folder) = (components(&path).peekable(), ROOT);
    while let Some(name) = names.next() {
        let meta = if names.peek().is_some() { implied } else { meta };
        folder = index.child(folder, name).unwrap_or_else(|| index.add(folder, [(name, meta)]));
    }
}

/// An uncompacted index gives the same answers, only more slowly, so an error here is harmless.
fn compacted(index: &Index) -> Option<Index> {
    let mut bytes = Vec::new();
    index.write(b"", &mut bytes).ok()?;
    Some(Index::from_snapshot(index.root().clone(), Snapshot::from_bytes(&bytes).ok()?))
}

impl Backend for FixedIndex {
    fn capabilities(&self) -> Capabilities {
        Capabilities { on_disk: false, ..Capabilities::INDEX }
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        let index = &self.index;
        let whole = search.scopes.is_empty().then_some(index.root());
        let (mut subtrees, mut absent) = (Vec::new(), Vec::new());
        for scope in search.scopes.iter().map(|scope| &scope.path).chain(whole) {
            match find(index, scope).filter(|&id| index.is_folder(id)) {
                Some(folder) => subtrees.push(Subtree { index, folder, scope }),
                None => absent.push(Warning::Absent(scope.clone())),
            }
        }
        let mut summary = evaluate(search, &subtrees, cancel, &mut WithTimes { list: self, sink })?;
        absent.into_iter().for_each(|warning| summary.add(warning));
        Ok(summary)
    }
}

struct WithTimes<'a> {
    list: &'a FixedIndex,
    sink: &'a mut dyn Sink,
}

impl Sink for WithTimes<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        let FixedIndex { index, other_times } = self.list;
        let id = (!other_times.is_empty()).then(|| find(index, &row.path)).flatten();
        match id.and_then(|id| other_times.get(&id)) {
            Some(&[created, accessed]) => self.sink.row(&Row { created, accessed, ..row.clone() }),
            None => self.sink.row(row),
        }
    }
}
