//! `dupe:`: keeps the matches that share a name, size or time with another match.

use everfind_query::{CancelToken, Dupes, Error};

use super::parallel;
use super::view::{Matches, View};
use crate::Id;

/// Keys computed between checks for cancellation.
const CANCEL_CHECK_INTERVAL: usize = 16 << 10;

pub fn narrow(all: &mut [Matches], dupes: Dupes, cancel: &CancelToken) -> Result<(), Error> {
    let mut buffer = Vec::new();
    let mut key = |view: &View, id: Id| {
        let meta = view.meta(id);
        dupes.key(
            (view.index.name(id), meta.flags),
            (meta.known_size(), meta.known_time()),
            &mut buffer,
        )
    };
    let mut keys = Vec::new();
    for (subtree, Matches { view, set }) in (0_u32..).zip(&*all) {
        for id in set.iter() {
            if keys.len().is_multiple_of(CANCEL_CHECK_INTERVAL) {
                cancel.check()?;
            }
            keys.push((key(view, id).to_le_bytes(), subtree, id));
        }
    }
    parallel::sort_by(&mut keys, 100, Ord::cmp);
    let runs = keys.chunk_by(|a, b| a.0 == b.0);
    for &(_, subtree, id) in runs.filter(|run| !dupes.keeps(run.len())).flatten() {
        all[subtree as usize].set.put(id, false);
    }
    cancel.check()
}
