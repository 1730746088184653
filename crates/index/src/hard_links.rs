//! Finds the names that hard links give to one file.

use everfind_query::Identity;

use crate::{Id, Index};

/// Slots in the prefilter, which saves a hash lookup for nearly every entry.
const SLOTS: usize = 1 << 16;

impl Index {
    /// The files that have one of these identities. It scans one column.
    pub fn files_with(&self, wanted: impl IntoIterator<Item = Identity>) -> Vec<Id> {
        let wanted: hashbrown::HashSet<_> = wanted.into_iter().collect();
        let slot = |Identity([_, low, high, ..])| usize::from(u16::from_le_bytes([low, high]));
        let mut filter = vec![false; SLOTS];
        wanted.iter().for_each(|&identity| filter[slot(identity)] = true);

        let stored = (0..).zip(self.stored().inodes.identities);
        let stored = stored.filter(|&(_, &identity)| filter[slot(identity)]).map(|(id, _)| id);
        let stored = stored.filter(|id| !self.overlay.patches.contains_key(id));
        let in_overlay = self.overlay.patches.keys().copied().chain(self.first_added..self.end());
        let is_wanted = |&id: &Id| {
            let identity = self.meta(id).identity;
            filter[slot(identity)] && wanted.contains(&identity) && !self.is_folder(id)
        };
        stored.chain(in_overlay).filter(is_wanted).filter(|&id| self.holds(id)).collect()
    }
}
