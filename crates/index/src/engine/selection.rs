//! Lets the caller of a search drop matches by their ids, before any is sorted or given a path.

use super::set::EntrySet;
use super::view::Matches;
use crate::{Id, Index};

/// The matches in one subtree. Its methods take bitmaps of ids, which start at 0 and may end early.
pub struct Selection<'a, 'b>(pub(super) &'b mut Matches<'a>);

impl<'a> Selection<'a, '_> {
    /// The index that the ids are of.
    pub fn index(&self) -> &'a Index {
        self.0.view.index
    }

    /// The matches that are in none of the bitmaps, ascending.
    pub fn ids_except(&self, bitmaps: &[&[u64]]) -> Vec<Id> {
        self.except(bitmaps).iter().collect()
    }

    /// Gives `each` the matches that are not in `bitmap`, with their paths.
    pub fn for_each_except(&self, bitmap: &[u64], mut each: impl FnMut(Id, &[u8])) {
        let mut cursor = self.0.view.cursor();
        self.except(&[bitmap]).iter().for_each(|id| each(id, cursor.path(id)));
    }

    /// Drops the matches that are in `bitmap`, and says how many they were.
    pub fn remove(&mut self, bitmap: &[u64]) -> u64 {
        let kept = self.except(&[bitmap]);
        let removed = self.0.set.count() - kept.count();
        self.0.set = kept;
        removed as u64
    }

    fn except(&self, bitmaps: &[&[u64]]) -> EntrySet {
        let mut set = self.0.set.clone();
        for bitmap in bitmaps {
            set.stored.subtract_all(bitmap);
            set.added.subtract_all(bitmap);
        }
        set
    }
}
