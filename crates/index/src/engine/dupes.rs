//! `dupe:`: keeps the matches that share a name, size or time with another match.

use everfind_query::{CancelToken, Dupes, Error};

use super::view::View;
use super::{Matches, threads};
use crate::Id;

/// Keys made between two looks at the stop signal.
const STRIDE: usize = 16 << 10;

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
    for (source, Matches { view, set }) in (0_u32..).zip(&*all) {
        for id in set.iter() {
            if keys.len().is_multiple_of(STRIDE) {
                cancel.check()?;
            }
            keys.push((key(view, id).to_le_bytes(), source, id));
        }
    }
    threads::sort_by(&mut keys, 100, Ord::cmp);
    let runs = keys.chunk_by(|a, b| a.0 == b.0);
    for &(_, source, id) in runs.filter(|run| !dupes.keeps(run.len())).flatten() {
        all[source as usize].set.put(id, false);
    }
    cancel.check()
}
