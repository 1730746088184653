//! What the entries' own times can tell where the journal has a gap.

use std::time::UNIX_EPOCH;

use everfind_fs::file_times::CLOCK_LAG;
use everfind_index::Index;
use everfind_query::{CancelToken, Meta, Micros, RawPath};

use super::query::MAX_PATHS;
use crate::entry::NOT_ENTERED;
use crate::journal::{Difference, Marks, Net};

/// Adds the files below `folder` that changed since then, and the folders that were made. Only if
/// `is_local` is the disk asked when an entry was made. It stops early if cancelled or past the limit.
pub fn add(
    net: &mut Net,
    index: &Index,
    folder: &RawPath,
    since: Micros,
    is_local: bool,
    cancel: &CancelToken,
) {
    let Some(top) = index.find(folder.as_bytes()) else { return };
    let since = since.saturating_sub(CLOCK_LAG);
    let is_new = |path: &RawPath| {
        let made = index.root().join(path.as_bytes()).to_path().symlink_metadata();
        let made =
            made.and_then(|it| it.created()).ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok());
        made.is_some_and(|made| made.as_micros() as Micros >= since)
    };
    index.walk(top, &mut folder.clone(), |id, path| {
        let meta = index.meta(id);
        let time = if meta.changed == Meta::UNKNOWN_TIME { meta.modified } else { meta.changed };
        if net.0.len() > MAX_PATHS || (id % 1024 == 0 && cancel.check().is_err()) {
            return false;
        } else if time >= since && !meta.flags.intersects(NOT_ENTERED) && !net.0.contains_key(path)
        {
            let before = (!(is_local && is_new(path))).then_some(meta);
            let marks = Marks::APPROXIMATE | Marks::WRITTEN;
            net.add(path, Difference { before, after: Some(meta), time, marks });
        }
        true
    });
}
