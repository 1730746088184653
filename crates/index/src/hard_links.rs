//! Finds files by size and modified time, which all hard links to one file share.

use std::collections::HashSet;

use everfind_query::{Micros, RawPath};

use crate::{Id, Index};

/// A file's size and modified time.
pub type SizeAndTime = (u64, Micros);

/// Slots in the prefilter on times, which saves a hash lookup for nearly every entry.
const SLOTS: usize = 1 << 12;

impl Index {
    /// The files that have one of these sizes and times, with their paths below the root. It scans
    /// one column.
    pub fn files_with(&self, wanted: &HashSet<SizeAndTime>) -> Vec<(SizeAndTime, RawPath)> {
        let slot = |time: Micros| (time ^ (time >> 12)) as usize % SLOTS;
        let mut filter = [false; SLOTS];
        wanted.iter().for_each(|&(_, time)| filter[slot(time)] = true);

        let stored = (0..).zip(self.stored().modified).filter(|&(_, &time)| filter[slot(time)]);
        let stored = stored.map(|(id, _)| id).filter(|id| !self.overlay.patches.contains_key(id));
        let in_overlay = self.overlay.patches.keys().copied().chain(self.first_added..self.end());
        let describe = |id: Id| {
            let meta = self.meta(id);
            let key = (meta.size, meta.modified);
            let is_wanted = filter[slot(meta.modified)] && wanted.contains(&key);
            (is_wanted && !meta.flags.is_folder() && self.holds(id))
                .then(|| (key, self.path(id).below(self.root()).unwrap_or_default().into()))
        };
        stored.chain(in_overlay).filter_map(describe).collect()
    }
}
