//! Decides when the overlay is folded into a new snapshot, and has that done in the background.

use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_index::{Index, Renumbering, Snapshot};
use everfind_query::{CancelToken, Error, Micros};
use parking_lot::MutexGuard;
use rayon::ThreadPoolBuilder;

use super::state::{Lane, State};
use super::worker::Worker;
use super::{Root, Shared};
use crate::store::{Backing, Label};
use everfind_fs::system;

/// An overlay is folded in when it outgrows both this and a sixteenth of the index,
const MANY_CHANGES: usize = 20_000;
/// or when it outgrows this and the disk has been quiet for a while.
const SOME_CHANGES: usize = 2_000;
const QUIET: Duration = Duration::from_secs(60);
/// A burst lasts until this long passes with no more than [`SOME_CHANGES`].
const LULL: Duration = Duration::from_secs(1);

/// A new snapshot, ready for the worker to switch to.
pub struct Compacted {
    /// `None` if it could not even be built in memory.
    built: Option<(Renumbering, Snapshot)>,
    saved: Result<(Backing, Micros), String>,
    /// The requests for a save that it meets.
    saves: u64,
}

impl Worker<'_> {
    /// Sleeps until there is work.
    pub fn rest(&mut self, state: &mut MutexGuard<State>) {
        let burst_ends = self.burst.map(|(since, _)| since + LULL);
        if let Some(time) = burst_ends.into_iter().chain(self.classifier.refresh_at).min() {
            self.shared.has_work.wait_until(state, time);
        } else if self.shared.index().changes() <= SOME_CHANGES || state.problem.is_some() {
            self.shared.has_work.wait(state);
        } else if self.shared.has_work.wait_for(state, QUIET).timed_out() {
            self.consider_saving(state, true);
        }
    }

    pub fn consider_saving(&mut self, state: &mut State, is_quiet: bool) {
        let (shared, burst) = (self.shared, self.burst.take());
        if !state.is_complete || state.is_compacting || shared.is_closed() {
            return;
        }
        let (index, is_busy) = (shared.index(), state.has_any(Lane::Changes));
        let is_first = state.saved_at.is_none() && state.problem.is_none();
        let is_asked = state.saves_wanted > state.saves_done;
        if !(is_first || is_asked || is_quiet) {
            let (changes, threshold) = (index.changes(), MANY_CHANGES.max(index.entries() / 16));
            let has_failed = index.snapshot().bytes() == 0 && state.problem.is_some();
            if changes <= threshold || has_failed {
                return;
            }
            // In a burst of changes, a new snapshot would be outdated before it was written.
            self.burst = match burst {
                _ if changes > 8 * threshold => None,
                Some((since, _)) if since.elapsed() < LULL => burst,
                Some((_, before)) if changes <= before + SOME_CHANGES && !is_busy => None,
                _ => Some((Instant::now(), changes)),
            };
            if self.burst.is_some() {
                return;
            }
        }
        let is_current = !is_busy && !state.needs_check(&Default::default());
        let label = Label {
            root: shared.path.clone(),
            mount: state.home_mount.clone(),
            rules: if is_busy { 0 } else { self.classifier.digest },
            as_of: if is_current { system::now() } else { state.as_of },
            saved_at: system::now(),
        };
        let saves = state.saves_wanted;
        let started = shared.spawn("compactor", move |shared| {
            let (built, saved) = compact(shared, index, &label, is_first || is_asked);
            shared.state.lock().compacted = Some(Compacted { built, saved, saves });
            shared.has_work.notify_one();
        });
        match started {
            Ok(()) => state.is_compacting = true,
            Err(error) => (state.problem, state.saves_done) = (Some(error.to_string()), saves),
        }
    }

    pub fn install_compacted(&mut self, state: &mut MutexGuard<State>) {
        let Some(Compacted { built, saved, saves }) = state.compacted.take() else { return };
        if let Some((renumbering, snapshot)) = built {
            MutexGuard::unlocked(state, || {
                let next = Arc::new(renumbering.carry_over(snapshot, &self.shared.index()));
                let old = std::mem::replace(&mut *self.shared.index.lock(), next);
                drop(old);
                system::release_memory();
            });
            self.generation += 1;
            self.classifier.note_compaction();
        }
        (state.backing, state.saved_at, state.problem) = match saved {
            Ok((backing, at)) => (Some(backing), Some(at), None),
            Err(problem) => (None, state.saved_at, Some(problem)),
        };
        (state.saves_done, state.is_compacting) = (saves, false);
    }
}

type Outcome = (Option<(Renumbering, Snapshot)>, Result<(Backing, Micros), String>);

fn compact(shared: &Shared, index: Arc<Index>, label: &Label, is_awaited: bool) -> Outcome {
    let store = &shared.context.store;
    let work = || match store.save(&index, label, || !shared.is_closed()) {
        Ok((renumbering, snapshot, backing)) => {
            (Some((renumbering, snapshot)), Ok((backing, label.saved_at)))
        }
        Err(error) => {
            let problem = format!("cannot save the index in {}: {error}", store.folder().display());
            tracing::warn!("{problem}");
            // Without a watcher the process is a short one, and would never repay the work.
            (shared.watcher.as_ref().and_then(|_| in_memory(&index)), Err(problem))
        }
    };
    let give_way = move |_| {
        if !is_awaited {
            system::give_way()
        }
    };
    match ThreadPoolBuilder::new()
        .thread_name(|_| "compactor".into())
        .start_handler(give_way)
        .build()
    {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

fn in_memory(index: &Index) -> Option<(Renumbering, Snapshot)> {
    let mut bytes = Vec::new();
    Some((index.write(b"", &mut bytes).ok()?, Snapshot::from_bytes(&bytes).ok()?))
}

impl Root {
    /// Returns when the index as it is now has been saved.
    pub fn save(&self, cancel: &CancelToken) -> Result<(), Error> {
        self.0.wait_until(cancel, |state| state.is_complete && !state.is_compacting)?;
        let mut state = self.0.state.lock();
        let is_stored = state.problem.is_none() && self.0.context.store.has_snapshot(self.path());
        if is_stored && self.index().changes() == 0 {
            return Ok(());
        }
        state.saves_wanted += 1;
        let wanted = state.saves_wanted;
        drop(state);
        self.0.has_work.notify_one();
        self.0.wait_until(cancel, |state| state.saves_done >= wanted)?;
        self.0.state.lock().problem.clone().map_or(Ok(()), |problem| Err(Error::Failed(problem)))
    }

    /// Lets a save that is under way finish, and makes another if that spares the next start much.
    pub fn save_if_worthwhile(&self) {
        let is_complete = self.0.state.lock().is_complete;
        if is_complete
            && self.0.wait_until(&CancelToken::default(), |state| !state.is_compacting).is_ok()
        {
            let (index, state) = (self.index(), self.0.state.lock());
            // An added drive's entries outlive its unplugging, so a small one is kept exact.
            let tolerated =
                if state.is_added { index.entries() / 10_000 } else { index.entries() / 100 };
            let is_worthwhile = state.problem.is_none() && index.changes() > tolerated;
            drop(state);
            if is_worthwhile && !self.0.is_stalled() {
                let _ = self.save(&CancelToken::default());
            }
        }
    }
}
