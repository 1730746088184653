//! Merges what was selected in each subtree, and builds the rows of the page.

use std::ops::Range;

use everfind_query::{Error, Order, Row, Search, Sink};

use super::select::{Selection, select};
use crate::Id;
use crate::engine::parallel;
use crate::engine::view::{Cursor, Matches, View};

/// Rows sent between checks for cancellation.
const CANCEL_CHECK_INTERVAL: usize = 1024;

/// Sends the rows at the positions `page` of the whole order.
pub fn send(
    all: &[Matches],
    search: &Search,
    page: Range<usize>,
    sink: &mut dyn Sink,
) -> Result<(), Error> {
    let Some(first) = all.first().filter(|_| !page.is_empty()) else { return Ok(()) };
    let order = std::sync::LazyLock::new(|| Order::new(search));
    let mut streams = Vec::new();
    for matches in all {
        let Selection { stored, added } = select(matches, search, page.end)?;
        streams.extend(Stream::new(&matches.view, stored));
        if !added.is_empty() {
            streams
                .extend(Stream::new(&matches.view, sort(&matches.view, added, &order, page.end)));
        }
    }

    let mut position = 0;
    if let [only] = &mut streams[..] {
        position = page.start;
        only.advance(position);
    }
    while position < page.end {
        if position.is_multiple_of(CANCEL_CHECK_INTERVAL) {
            first.view.cancel.check()?;
        }
        let next =
            (0..streams.len()).min_by(|&a, &b| order.compare(&streams[a].row, &streams[b].row));
        let Some(next) = next else { break };
        if position >= page.start && sink.row(&streams[next].row).is_break() {
            break;
        }
        position += 1;
        if position < page.end && !streams[next].advance(1) {
            streams.swap_remove(next);
        }
    }
    Ok(())
}

/// Sorted ids, with the row of the first.
struct Stream<'a> {
    view: &'a View<'a>,
    cursor: Cursor<'a>,
    ids: Vec<Id>,
    at: usize,
    row: Row,
}

impl<'a> Stream<'a> {
    fn new(view: &'a View, ids: Vec<Id>) -> Option<Stream<'a>> {
        let mut stream = Stream { view, cursor: view.cursor(), ids, at: 0, row: Row::default() };
        stream.advance(0).then_some(stream)
    }

    fn advance(&mut self, steps: usize) -> bool {
        self.at += steps;
        let id = self.ids.get(self.at);
        id.map(|&id| fill_row(self.view, &mut self.cursor, id, &mut self.row)).is_some()
    }
}

fn fill_row(view: &View, cursor: &mut Cursor, id: Id, row: &mut Row) {
    let meta = view.meta(id);
    cursor.path(id).clone_into(&mut row.path.0);
    row.depth = cursor.depth(id);
    row.flags = meta.flags.difference(crate::entry::UNKNOWN_SIZE);
    (row.size, row.modified) = (meta.known_size(), meta.known_time());
}

/// The first `wanted` of `ids`, in order.
fn sort(view: &View, ids: Vec<Id>, order: &Order, wanted: usize) -> Vec<Id> {
    let mut cursor = view.cursor();
    let with_row = |id| {
        let mut row = Row::default();
        fill_row(view, &mut cursor, id, &mut row);
        (row, id)
    };
    let mut rows: Vec<_> = ids.into_iter().map(with_row).collect();
    let compare = |a: &(Row, Id), b: &(Row, Id)| order.compare(&a.0, &b.0);
    if rows.len() > wanted {
        rows.select_nth_unstable_by(wanted, compare);
        rows.truncate(wanted);
    }
    parallel::sort_by(&mut rows, 1000, compare);
    rows.into_iter().map(|(_, id)| id).collect()
}
