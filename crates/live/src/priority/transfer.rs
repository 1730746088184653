//! Takes watches from some folders and gives them to others, losing no change on the way.
//!
//! A folder is recorded as unwatched before its watch goes, and as watched only once it has been
//! listed with the watch in place. In between, queries check it like any other.

use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_fs::disk::Folder;
use everfind_fs::system;
use everfind_fs::watch::Allocator;
use everfind_query::{CancelToken, RawPath};

use super::rank::Ranking;
use crate::scan::job::ScanFlags;
use crate::schedule::scheduler::WorkClass;
use crate::sync::listener;
use crate::sync::shared::{Shared, State};

/// Folders handled at once. A query may have to wait for that many.
pub const CHUNK_SIZE: usize = 256;
/// How long one root's worker may hold up the others.
const MAX_WAIT: Duration = Duration::from_secs(1);

/// Carries out a ranking.
pub struct Transfer<'a> {
    allocator: &'a Allocator,
    ranking: &'a Ranking,
    /// Those that still have their watches.
    losses: &'a [usize],
}

impl<'a> Transfer<'a> {
    /// Begins by giving back what exceeds the budget.
    pub fn start(allocator: &'a Allocator, ranking: &'a Ranking) -> Transfer<'a> {
        let mut transfer = Transfer { allocator, ranking, losses: &ranking.losses };
        transfer.make_room(0);
        transfer
    }

    /// Watches these of the gains, and returns when they have been listed.
    pub fn give(&mut self, gains: &[usize]) {
        self.make_room(self.ranking.cost(gains));
        by_root(self.ranking, gains, promote);
    }

    /// Gives up the lowest watches, until that many more fit in the budget.
    fn make_room(&mut self, watches: usize) {
        loop {
            let usage = self.allocator.usage();
            let excess = (usage.held + watches + self.ranking.spare).saturating_sub(usage.capacity);
            let count = excess.min(CHUNK_SIZE).min(self.losses.len());
            let Some(chunk @ [_, ..]) = self.losses.split_off(..count) else { return };
            by_root(self.ranking, chunk, revoke);
            self.allocator.upkeep();
        }
    }
}

/// Calls `act` for each root, with its folders in their order.
fn by_root(ranking: &Ranking, positions: &[usize], act: fn(&Shared, Vec<RawPath>)) {
    let mut left: Vec<_> = positions.iter().map(|&position| ranking.locate(position)).collect();
    while let Some(&(shared, _)) = left.first() {
        let own = left.extract_if(.., |(other, _)| Arc::ptr_eq(other, shared));
        act(shared, own.map(|(_, path)| path).collect());
    }
}

fn revoke(shared: &Shared, folders: Vec<RawPath>) {
    let Some(watcher) = &shared.watcher else { return };
    let State { scheduler, coverage, .. } = &mut *shared.state.lock();
    let now = system::now();
    listener::drain(shared, scheduler);
    let index = shared.index.current();
    for folder in folders {
        // The running batch may be about to record that the folder is watched.
        let is_being_scanned =
            scheduler.running.iter().flat_map(|batch| &batch.jobs).any(|(path, _)| *path == folder);
        // A folder that is being moved has its watch at the new path before its entry.
        let is_indexed = index.find(folder.as_bytes()).is_some_and(|id| index.is_folder(id));
        if is_indexed && !is_being_scanned && watcher.release(&folder) {
            coverage.note_unwatched(&index, &folder, now);
        }
    }
    // The worker starts the verifier.
    shared.has_work.notify_one();
}

fn promote(shared: &Shared, mut folders: Vec<RawPath>) {
    let Some(watcher) = &shared.watcher else { return };
    {
        // Any other awaits a crawl, which takes its watch.
        let unwatched = &shared.state.lock().coverage.unwatched;
        folders.retain(|folder| unwatched.contains(folder.as_bytes()));
    }
    let Ok(root) = Folder::open_root(&shared.path, false) else { return };
    // Scans run in any order, but a parent must get its watch first.
    folders.retain(|folder| watcher.reserve(&root, folder));
    drop(root);

    let mut state = shared.state.lock();
    let epoch = state.scheduler.epoch;
    for folder in &folders {
        state.scheduler.push(WorkClass::Changes, folder.as_bytes(), ScanFlags::PROMOTE);
    }
    state.scheduler.epoch += 1;
    shared.has_work.notify_one();
    let is_done =
        |state: &State| !state.scheduler.is_busy(WorkClass::Changes, &RawPath::default(), epoch);
    let (deadline, cancel) = (Instant::now() + MAX_WAIT, &CancelToken::default());
    if !folders.is_empty() {
        let _ = shared.wait(&mut state, Some(deadline), cancel, &mut Vec::new(), is_done);
    }
}
