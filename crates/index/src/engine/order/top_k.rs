//! Top-k selection, and two ways to prune its candidates.

use everfind_query::{Property, SortKey};

use crate::engine::parallel;
use crate::engine::set::{Bitmap, EntrySet, ids};
use crate::engine::terms::numbers;
use crate::engine::view::View;
use crate::{Id, Meta};

/// One entry in this many is sampled.
const SAMPLE_INTERVAL: usize = 256;

type Key = (u64, u64);

/// The `wanted` smallest keys, in order. `tie_break` is called only if `value` is small enough.
///
/// A value costs about `cost` nanoseconds, and each thread has a `state` of its own for it. `value`
/// is told the largest that can still count. After a cancellation the result means nothing.
pub fn smallest<S>(
    view: &View,
    bitmap: &Bitmap,
    wanted: usize,
    (cost, state): (usize, &(impl Fn() -> S + Sync)),
    value: &(impl Fn(&mut S, Id, u64) -> u64 + Sync),
    tie_break: impl Fn(Id) -> u64 + Sync,
) -> Vec<Key> {
    let trim = |keys: &mut Vec<Key>| {
        let last = *keys.select_nth_unstable(wanted - 1).1;
        keys.truncate(wanted);
        last
    };
    let per_thread = parallel::run(bitmap.count() * cost, bitmap.blocks(), |blocks| {
        let (mut keys, mut state) = (Vec::new(), state());
        let blocks = blocks.take_while(|_| view.cancel.check().is_ok());
        let mut threshold = (u64::MAX, u64::MAX);
        for id in blocks.flat_map(|(first, block)| ids(first, block.words())) {
            let value = value(&mut state, id, threshold.0);
            if value <= threshold.0
                && let key = (value, tie_break(id))
                && key <= threshold
            {
                keys.push(key);
                if keys.len() / 2 > wanted {
                    threshold = trim(&mut keys);
                }
            }
        }
        keys
    });
    let mut keys = per_thread.concat();
    if keys.len() > wanted {
        trim(&mut keys);
    }
    parallel::sort_by(&mut keys, 30, Ord::cmp);
    keys
}

/// A small subset that includes the first `wanted` entries by name. It goes through the whole
/// snapshot in name order, and gives up once that has taken as long as [`smallest`] would.
pub fn first_by_name(
    view: &View,
    bitmap: &Bitmap,
    wanted: usize,
    descending: bool,
) -> Option<Bitmap> {
    let stored = view.index.stored();
    let (postings, max_steps) = (stored.names.postings, bitmap.count() / 2);
    if wanted.saturating_mul(postings.len()) > max_steps.saturating_mul(bitmap.count()) {
        return None;
    }
    let rank = |id: Id| stored.names.rank(stored.name_ids[id as usize]);
    let (mut first, mut found, mut last_rank) = (bitmap.empty_like(), 0, 0);
    for step in 0..max_steps {
        let id =
            *postings.get(if descending { postings.len().wrapping_sub(step + 1) } else { step })?;
        // Names that tie are in path order, so all their entries stay candidates.
        if found >= wanted && rank(id) != last_rank {
            return Some(first);
        }
        if bitmap.contains(id) {
            first.put(id, true);
            (found, last_rank) = (found + 1, rank(id));
        }
    }
    None
}

/// A subset that includes the first `wanted` entries by size or date. A sample gives a threshold
/// that enough entries pass, and a column scan drops the others.
pub fn first_by_column(
    view: &View,
    set: &EntrySet,
    key: &SortKey,
    wanted: usize,
    descending: bool,
) -> Option<EntrySet> {
    let (property, value): (_, fn(Meta) -> Option<i64>) = match key {
        SortKey::Size => (Property::Size, |meta| meta.known_size()?.try_into().ok()),
        SortKey::Modified => (Property::Modified, |meta| meta.known_time()),
        _ => return None,
    };
    let last = wanted.checked_sub(1).filter(|&last| last < set.count() / SAMPLE_INTERVAL)?;
    let blocks = set.stored.blocks().chain(set.added.blocks());
    let sample = blocks
        .flat_map(|(first, block)| ids(first, block.words()).take(block.count() / SAMPLE_INTERVAL));
    let mut values: Vec<_> = sample.filter_map(|id| value(view.meta(id))).collect();
    let from_end = values.len().checked_sub(wanted)?;
    let threshold = *values.select_nth_unstable(if descending { from_end } else { last }).1;

    // An unknown value sorts first, and is in no range.
    let from = if descending { threshold } else { threshold.checked_add(1)? };
    let mut high = set.clone();
    numbers::narrow_by_number(view, &mut high, property, &(from..=i64::MAX)).ok()?;
    Some(if descending { high } else { set.without(&high) })
}
