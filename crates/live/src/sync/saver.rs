//! Decides when a root is compacted and saved, and has that done in the background.

use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use everfind_fs::{mounts, system};
use everfind_index::{Index, Snapshot};
use everfind_query::RawPath;
use parking_lot::MutexGuard;

use super::shared::{Shared, State};
use crate::commit::ChangeSet;
use crate::coverage::level::CheckLevel;
use crate::schedule::scheduler::WorkClass;
use crate::store::compact::{Compacted, Compaction};
use crate::store::files::SnapshotLabel;

/// An index is compacted when its changes exceed both this and a sixteenth of its entries,
const MANY_CHANGES: usize = 20_000;
/// or when they exceed this, the disk has been quiet for [`IDLE_DELAY`], and a save is allowed.
const SOME_CHANGES: usize = 2_000;
const IDLE_DELAY: Duration = Duration::from_secs(60);
/// A burst lasts until this long passes with no more than [`SOME_CHANGES`].
const BURST_GAP: Duration = Duration::from_secs(1);
const RELEASE_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Saver {
    /// While a save waits for a burst to end: when the changes were last counted, and their number.
    burst: Option<(Instant, usize)>,
}

impl Saver {
    /// When to call [`Saver::start_if_due`] again, even if nothing happens.
    pub fn next_check(&self) -> Option<Instant> {
        self.burst.map(|(since, _)| since + BURST_GAP)
    }

    /// `rules` is the digest of the rules that the entries are classified by.
    pub fn start_if_due(&mut self, shared: &Arc<Shared>, state: &State, rules: u64, is_idle: bool) {
        let (burst, mut save) = (self.burst.take(), shared.save.lock());
        if !state.coverage.is_complete || save.is_compacting || shared.is_closed() {
            return;
        }
        let (index, is_busy) =
            (shared.index.current(), state.scheduler.has_any(WorkClass::Changes));
        let is_first = save.saved_at.is_none() && save.error.is_none();
        let is_awaited = is_first || save.requested > save.attempted;
        let has_failed = index.snapshot().bytes() == 0 && save.error.is_some();
        let journal = &shared.index.journal;
        let frees_journal = journal.is_save_due() && save.error.is_none();
        let saves = is_awaited
            || frees_journal
            || save.time_until_allowed().is_zero()
            || (is_idle && shared.is_unplugged(state, &mounts::current()));
        let is_due = is_awaited
            || frees_journal
            || (is_idle && saves)
            || (!has_failed && self.has_enough_changes(&index, burst, is_busy));
        if !is_due {
            return;
        }
        let saves = is_awaited || (saves && !journal.is_written_elsewhere());
        let (State { coverage, scheduler, .. }, all) = (state, &RawPath::default());
        let as_of = if is_busy || coverage.is_polled || scheduler.awaits_rescan(all) {
            coverage.verified_at(all, CheckLevel::Metadata)
        } else {
            coverage.checked_at(all, CheckLevel::Metadata).unwrap_or_else(system::now)
        };
        let label = SnapshotLabel {
            root: shared.path.clone(),
            mount: state.mounts.drive.clone(),
            rules: if is_busy { 0 } else { rules },
            as_of,
            saved_at: if saves { journal.take_position() } else { 0 },
        };
        let (requests, falls_back_to_memory) = (save.requested, shared.watcher.is_some());
        let compaction = Compaction { label, requests, is_awaited, saves, falls_back_to_memory };
        let started = shared.spawn("compactor", move |shared| {
            let compacted = compaction.run(&shared.context.store, &index, || !shared.is_closed());
            // Or the old index would outlive the commit that is meant to free it.
            drop(index);
            shared.save.lock().compacted = Some(compacted);
            shared.wake_worker();
        });
        match started {
            Ok(()) => save.is_compacting = true,
            Err(error) => (save.error, save.attempted) = (Some(error), requests),
        }
    }

    fn has_enough_changes(
        &mut self,
        index: &Index,
        burst: Option<(Instant, usize)>,
        is_busy: bool,
    ) -> bool {
        let (changes, threshold) = (index.changes(), MANY_CHANGES.max(index.entries() / 16));
        if changes <= threshold {
            return false;
        }
        // In a burst of changes, a new snapshot would be outdated before it was written.
        self.burst = match burst {
            _ if changes > 8 * threshold => None,
            Some((since, _)) if since.elapsed() < BURST_GAP => burst,
            Some((_, before)) if changes <= before + SOME_CHANGES && !is_busy => None,
            _ => Some((Instant::now(), changes)),
        };
        self.burst.is_none()
    }
}

/// How long the disk must stay quiet for a save; `None` if there is too little to save.
pub fn idle_delay(shared: &Shared, state: &State) -> Option<Duration> {
    let (index, save) = (shared.index.current(), shared.save.lock());
    // No event need tell that a drive was unplugged, so that is looked for meanwhile.
    let may_be_unplugged = shared.is_added() && !state.mounts.drive.name().is_empty();
    let hold = if may_be_unplugged { Duration::ZERO } else { save.time_until_allowed() };
    let has_enough = save.unsaved_changes(&index) > SOME_CHANGES && save.error.is_none();
    (has_enough && !shared.index.journal.is_written_elsewhere()).then(|| IDLE_DELAY.max(hold))
}

/// Asks for a save if anything is unsaved.
pub fn request_save(shared: &Shared) {
    let (index, mut save) = (shared.index.current(), shared.save.lock());
    if save.unsaved_changes(&index) > 0 && save.error.is_none() && save.requested == save.attempted
    {
        save.requested += 1;
    }
}

/// Commits a finished compaction, if there is one, and says whether ids have changed.
pub fn commit_compacted(shared: &Arc<Shared>, state: &mut MutexGuard<State>) -> bool {
    let compacted = shared.save.lock().compacted.take();
    let Some(Compacted { snapshot, saved, changes, requests }) = compacted else { return false };
    let is_renumbered = snapshot.is_some();
    if let Some(snapshot) = snapshot {
        MutexGuard::unlocked(state, || {
            let old = shared.index.current().numbering();
            shared.index.commit(ChangeSet::Compact(snapshot));
            release_memory_after(old, shared);
        });
    }
    if let Some(Ok((_, position))) = &saved {
        shared.index.journal.note_saved(*position);
    }
    match saved {
        Some(saved) => shared.save.lock().finish(requests, saved),
        None => shared.save.lock().finish_in_memory(changes),
    }
    is_renumbered
}

/// Returns the old index's memory to the system. A search or a check may still hold that index.
fn release_memory_after(old: Weak<Snapshot>, shared: &Arc<Shared>) {
    if old.strong_count() == 0 {
        return system::release_memory();
    }
    let _ = shared.spawn("release", move |shared| {
        while old.strong_count() > 0 && !shared.is_closed() {
            thread::sleep(RELEASE_INTERVAL);
        }
        system::release_memory();
    });
}
