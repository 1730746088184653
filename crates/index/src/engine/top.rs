//! Finds the first few of many entries.

use everfind_query::{Property, SortKey};

use super::set::{Part, Set, ids};
use super::view::{Cursor, View};
use super::{columns, threads};
use crate::{Id, Meta};

/// One entry in so many is sampled.
const SAMPLE: usize = 256;

type Key = (u64, u64);

/// The `wanted` least keys of a part, in order. `place` is asked only where `value` leaves a chance.
pub fn least(
    view: &View,
    part: &Part,
    wanted: usize,
    value: &(impl Fn(&mut Cursor, Id) -> u64 + Sync),
    place: impl Fn(Id) -> u64 + Sync,
) -> Vec<Key> {
    let trim = |keys: &mut Vec<Key>| {
        let last = *keys.select_nth_unstable(wanted - 1).1;
        keys.truncate(wanted);
        last
    };
    let gathered = threads::share(part.count() * 8, part.blocks(), |blocks| {
        let (mut keys, mut cursor) = (Vec::new(), view.cursor());
        let mut bar = (u64::MAX, u64::MAX);
        for id in blocks.flat_map(|(first, block)| ids(first, block.words())) {
            let value = value(&mut cursor, id);
            if value <= bar.0
                && let key = (value, place(id))
                && key <= bar
            {
                keys.push(key);
                if keys.len() / 2 > wanted {
                    bar = trim(&mut keys);
                }
            }
        }
        keys
    });
    let mut keys = gathered.concat();
    if keys.len() > wanted {
        trim(&mut keys);
    }
    threads::sort_by(&mut keys, 30, Ord::cmp);
    keys
}

/// A few entries of a part, among which are the first `wanted` by name. It goes through the whole
/// snapshot in name order, and gives up once that has taken as long as [`least`] would.
pub fn first_by_name(view: &View, part: &Part, wanted: usize, descending: bool) -> Option<Part> {
    let stored = view.index.stored();
    let (entries, wait_limits) = (stored.names.entries, part.count() / 2);
    if wanted.saturating_mul(entries.len()) > wait_limits.saturating_mul(part.count()) {
        return None;
    }
    let rank = |id: Id| stored.names.rank(stored.name_ids[id as usize]);
    let (mut first, mut found, mut last_rank) = (part.emptied(), 0, 0);
    for step in 0..wait_limits {
        let id =
            *entries.get(if descending { entries.len().wrapping_sub(step + 1) } else { step })?;
        // Names that tie are in path order, so all their bearers have a chance.
        if found >= wanted && rank(id) != last_rank {
            return Some(first);
        }
        if part.contains(id) {
            first.put(id, true);
            (found, last_rank) = (found + 1, rank(id));
        }
    }
    None
}

/// Fewer entries of a large set, among which are the first `wanted` by size or date. A sample shows
/// a value that so many reach, and a vector pass over the column drops those that do not.
pub fn first_by_column(
    view: &View,
    set: &Set,
    key: &SortKey,
    wanted: usize,
    descending: bool,
) -> Option<Set> {
    let (property, value): (_, fn(Meta) -> Option<i64>) = match key {
        SortKey::Size => (Property::Size, |meta| meta.known_size()?.try_into().ok()),
        SortKey::Modified => (Property::Modified, |meta| meta.known_time()),
        _ => return None,
    };
    let last = wanted.checked_sub(1).filter(|&last| last < set.count() / SAMPLE)?;
    let blocks = set.stored.blocks().chain(set.added.blocks());
    let sample =
        blocks.flat_map(|(first, block)| ids(first, block.words()).take(block.count() / SAMPLE));
    let mut values: Vec<_> = sample.filter_map(|id| value(view.meta(id))).collect();
    let from_end = values.len().checked_sub(wanted)?;
    let bar = *values.select_nth_unstable(if descending { from_end } else { last }).1;

    // An unknown value is the least of all, and no range holds it.
    let from = if descending { bar } else { bar.checked_add(1)? };
    let mut high = set.clone();
    columns::narrow_by_number(view, &mut high, property, &(from..=i64::MAX)).ok()?;
    Some(if descending { high } else { set.without(&high) })
}
