//! Folds an index's overlay into a new snapshot, and saves that.

use everfind_fs::system;
use everfind_index::{Index, Renumbering, Snapshot};
use everfind_query::{Error, Micros};
use rayon::ThreadPoolBuilder;

use super::files::{MappedFile, SnapshotLabel, Store};

/// One compaction, to be run on a thread of its own.
pub struct Compaction {
    pub label: SnapshotLabel,
    /// The requests for a save that it satisfies.
    pub requests: u64,
    /// Somebody waits for it, so it runs at normal priority.
    pub is_awaited: bool,
    /// Otherwise the snapshot is built in memory, and nothing is written.
    pub saves: bool,
    /// If saving fails, the snapshot is built in memory. Only a long-running process gains by that.
    pub falls_back_to_memory: bool,
}

/// Its result, ready for the worker to commit.
pub struct Compacted {
    pub snapshot: Option<Box<(Renumbering, Snapshot)>>,
    /// `None` if it was not meant to be saved.
    pub saved: Option<Result<(MappedFile, Micros), Error>>,
    /// How many changes it folded in.
    pub changes: usize,
    pub requests: u64,
}

impl Compaction {
    pub fn run(
        &self,
        store: &Store,
        index: &Index,
        is_wanted: impl Fn() -> bool + Sync,
    ) -> Compacted {
        let work = || match self.saves.then(|| store.save(index, &self.label, &is_wanted)) {
            None => (in_memory(index), None),
            Some(Ok((renumbering, snapshot, file))) => {
                (Some((renumbering, snapshot)), Some(Ok((file, self.label.saved_at))))
            }
            Some(Err(cause)) => {
                let error = store.write_error(&cause);
                tracing::warn!("{error}");
                (self.falls_back_to_memory.then(|| in_memory(index)).flatten(), Some(Err(error)))
            }
        };
        let mut pool = ThreadPoolBuilder::new().thread_name(|_| "compactor".into());
        if !self.is_awaited {
            pool = pool.start_handler(|_| system::lower_priority());
        }
        let (snapshot, saved) = pool.build().map_or_else(|_| work(), |pool| pool.install(work));
        let (changes, requests) = (index.changes(), self.requests);
        Compacted { snapshot: snapshot.map(Box::new), saved, changes, requests }
    }
}

fn in_memory(index: &Index) -> Option<(Renumbering, Snapshot)> {
    let mut bytes = Vec::new();
    Some((index.write(b"", &mut bytes).ok()?, Snapshot::from_bytes(&bytes).ok()?))
}
