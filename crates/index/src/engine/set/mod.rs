//! A set of entries, as a bitmap that spans only the scope: a small scope costs little however
//! large its index is.

mod bitmap;
mod block;

use std::ops::Range;

pub use self::bitmap::{Bitmap, ids};
pub use self::block::Words;
use crate::Id;

/// Entries from one range of the snapshot and one range of the overlay. Sets that are combined
/// must span the same ranges, as all those made from one set do.
#[derive(Clone)]
pub struct EntrySet {
    pub stored: Bitmap,
    pub added: Bitmap,
}

impl EntrySet {
    pub fn filled(stored: Range<Id>, added: Range<Id>) -> EntrySet {
        EntrySet { stored: Bitmap::filled(stored), added: Bitmap::filled(added) }
    }

    pub fn empty_like(&self) -> EntrySet {
        EntrySet { stored: self.stored.empty_like(), added: self.added.empty_like() }
    }

    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        self.stored.contains(id) || self.added.contains(id)
    }

    #[inline]
    pub fn put(&mut self, id: Id, value: bool) {
        self.stored.put(id, value);
        self.added.put(id, value);
    }

    pub fn count(&self) -> usize {
        self.stored.count() + self.added.count()
    }

    pub fn is_empty(&self) -> bool {
        self.stored.is_empty() && self.added.is_empty()
    }

    /// Ascending.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Id> {
        self.stored.iter().chain(self.added.iter())
    }

    pub fn intersect(&mut self, other: &EntrySet) {
        self.stored.intersect(&other.stored);
        self.added.intersect(&other.added);
    }

    pub fn union_with(&mut self, other: &EntrySet) {
        self.stored.union_with(&other.stored);
        self.added.union_with(&other.added);
    }

    pub fn without(&self, other: &EntrySet) -> EntrySet {
        let mut rest = self.clone();
        rest.subtract(other);
        rest
    }

    pub fn subtract(&mut self, other: &EntrySet) {
        self.stored.subtract(&other.stored);
        self.added.subtract(&other.added);
    }
}
