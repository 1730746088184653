//! The only code that writes a root's index. It journals each change that it makes.

mod dir_changes;
mod record;

use std::sync::Arc;

use everfind_index::{Id, Index, Renumbering, Snapshot};
use everfind_query::RawPath;
use parking_lot::Mutex;

pub use self::dir_changes::{DirChanges, RemovalCause};
use self::record::ScanRecorder;
use crate::journal::{Journal, Recorder};
use crate::scan::job::Job;

/// One atomic change to a root. A query sees all of it or none.
pub enum ChangeSet<'a> {
    /// The saved index replaces the empty one that a root starts with.
    Load(Arc<Index>),
    /// The differences that a batch of scans found, each with its folder and its job.
    Scan(Vec<(&'a RawPath, &'a Job, DirChanges)>),
    /// A folder was renamed, with all below it.
    Move { folder: Id, parent: Id, name: &'a [u8] },
    /// A new snapshot takes the place of the old one. Ids change; entries do not.
    Compact(Box<(Renumbering, Snapshot)>),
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
pub struct SharedIndex {
    index: Mutex<Arc<Index>>,
    /// It is locked before `index`, never after.
    pub journal: Journal,
}

impl SharedIndex {
    pub fn new(index: Index) -> SharedIndex {
        SharedIndex { index: Mutex::new(Arc::new(index)), journal: Journal::default() }
    }

    pub fn current(&self) -> Arc<Index> {
        self.index.lock().clone()
    }

    /// Journals that a filesystem came or went at this path, so that its entries pass for neither
    /// created nor deleted.
    pub fn note_mount(&self, point: &RawPath) {
        if let Some(journal) = &mut *self.journal.lock() {
            record::mount(journal, &self.current(), point);
        }
    }

    /// Applies the changes; only the root's worker calls this. For a scan, it returns what became
    /// of each folder's.
    pub fn commit(&self, changes: ChangeSet) -> Vec<Applied> {
        match changes {
            ChangeSet::Load(index) => *self.index.lock() = index,
            ChangeSet::Scan(folders) => {
                let (mut journal, mut index) = (self.journal.lock(), self.index.lock());
                let applied = folders.iter().map(|(path, job, changes)| {
                    changes
                        .apply(&mut index, ScanRecorder::new(journal.as_mut(), path, job, changes))
                });
                return applied.collect();
            }
            ChangeSet::Move { folder, parent, name } => {
                let mut journal = self.journal.lock();
                journal.iter_mut().for_each(|it| record::departure(it, &self.current(), folder));
                let moved = Arc::make_mut(&mut self.index.lock()).relocate(folder, parent, name);
                journal.iter_mut().for_each(|it| record::arrival(it, &self.current(), moved));
            }
            ChangeSet::Compact(compacted) => {
                // `old` outlives the lock, so no query waits while it is freed.
                let ((renumbering, snapshot), old) = (*compacted, self.current());
                let new = Arc::new(renumbering.carry_over(snapshot, &old));
                self.journal.lock().iter_mut().for_each(Recorder::note_compaction);
                *self.index.lock() = new;
            }
        }
        Vec::new()
    }
}

impl DirChanges {
    fn apply(&self, index: &mut Arc<Index>, mut recorder: ScanRecorder) -> Applied {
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
            recorder.removal(index, id, cause);
            index.remove(id);
        }
        for &(id, meta) in &self.updated {
            if index.holds(id) {
                recorder.update(index, id, meta);
                index.update(id, meta);
            }
        }
        self.stamps.iter().for_each(|&(id, stamp)| index.set_stamp(id, stamp));
        let first_added = index.add(self.folder, self.added.iter());
        recorder.additions(first_added, &self.added);
        Applied::Edited { first_added }
    }
}
