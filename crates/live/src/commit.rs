//! The only code that writes a root's index.

use std::sync::Arc;

use everfind_fs::disk::Listing;
use everfind_index::{Id, Index, Meta, Renumbering, Snapshot, Stamp};
use parking_lot::Mutex;

/// One atomic change to a root. A query sees all of it or none.
pub enum ChangeSet<'a> {
    /// The saved index replaces the empty one that a root starts with.
    Load(Arc<Index>),
    /// The differences that a batch of scans found.
    Scan(Vec<DirChanges>),
    /// A folder was renamed, with all below it.
    Move { folder: Id, parent: Id, name: &'a [u8] },
    /// A new snapshot takes the place of the old one. Ids change; entries do not.
    Compact(Box<(Renumbering, Snapshot)>),
}

/// The edits to one folder and the entries directly in it.
#[derive(Default)]
pub struct DirChanges {
    pub folder: Id,
    pub removed: Vec<(Id, RemovalCause)>,
    pub updated: Vec<(Id, Meta)>,
    pub stamps: Vec<(Id, Stamp)>,
    pub added: Listing,
}

/// Why an entry leaves the index. Only `Gone` means that it left the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemovalCause {
    /// It was deleted, moved away, or replaced by an entry of another kind.
    Gone,
    /// Its folder can no longer be listed.
    Unreadable,
    /// An `exclude` rule or a mount began or ceased to keep it out of the index.
    Excluded,
}

/// What a commit did with one [`DirChanges`].
#[derive(Clone, Copy, PartialEq)]
pub enum Applied {
    /// An earlier part of the commit removed the folder.
    Obsolete,
    Unchanged,
    /// The added entries have consecutive ids from this one.
    Edited {
        first_added: Id,
    },
}

/// A root's index. Readers get an immutable version, so a commit copies it if one is held.
pub struct SharedIndex(Mutex<Arc<Index>>);

impl SharedIndex {
    pub fn new(index: Index) -> SharedIndex {
        SharedIndex(Mutex::new(Arc::new(index)))
    }

    pub fn current(&self) -> Arc<Index> {
        self.0.lock().clone()
    }

    /// Applies the changes; only the root's worker calls this. For a scan, it returns what became
    /// of each folder's.
    pub fn commit(&self, changes: ChangeSet) -> Vec<Applied> {
        match changes {
            ChangeSet::Load(index) => *self.0.lock() = index,
            ChangeSet::Scan(folders) => {
                let mut index = self.0.lock();
                return folders.iter().map(|changes| changes.apply(&mut index)).collect();
            }
            ChangeSet::Move { folder, parent, name } => {
                Arc::make_mut(&mut self.0.lock()).relocate(folder, parent, name);
            }
            ChangeSet::Compact(compacted) => {
                // `old` outlives the lock, so no query waits while it is freed.
                let ((renumbering, snapshot), old) = (*compacted, self.current());
                let new = Arc::new(renumbering.carry_over(snapshot, &old));
                *self.0.lock() = new;
            }
        }
        Vec::new()
    }
}

impl DirChanges {
    fn apply(&self, index: &mut Arc<Index>) -> Applied {
        if !index.holds(self.folder) {
            return Applied::Obsolete;
        }
        if self.removed.is_empty()
            && self.updated.is_empty()
            && self.added.is_empty()
            && self.stamps.iter().all(|&(id, stamp)| index.stamp(id) == stamp)
        {
            return Applied::Unchanged;
        }
        let index = Arc::make_mut(index);
        for &(id, cause) in &self.removed {
            tracing::trace!(id, ?cause, "removing an entry");
            index.remove(id);
        }
        for &(id, meta) in &self.updated {
            if index.holds(id) {
                index.update(id, meta);
            }
        }
        self.stamps.iter().for_each(|&(id, stamp)| index.set_stamp(id, stamp));
        Applied::Edited { first_added: index.add(self.folder, self.added.iter()) }
    }
}
