//! Moves a renamed folder in memory, so that it need not be crawled again.
//!
//! That is right only if the index held the folder as it was at the rename. In any doubt, both
//! places are crawled instead.

use std::time::{Duration, Instant};

use everfind_index::Id;
use everfind_query::{Field, RawPath};
use parking_lot::MutexGuard;

use super::listener;
use super::shared::{Shared, State};
use crate::classify::classifier::Classifier;
use crate::classify::walk::stack_above;
use crate::commit::ChangeSet;
use crate::entry::is_open_folder;
use crate::scan::job::ScanFlags;
use crate::schedule::scheduler::Move;

/// A scan that ran into a rename before its event was read may have removed part of the folder, or
/// missed a change in it. Renames reported up to this long after such a race are crawled.
const RACE_WINDOW: Duration = Duration::from_secs(1);

/// Applies the pending moves. `last_race` is when a scan last found the disk ahead of the events.
pub fn apply(
    shared: &Shared,
    state: &mut MutexGuard<State>,
    classifier: &mut Classifier,
    last_race: Option<Instant>,
) {
    // Renames that come meanwhile are crawled, or a stream of them would never let this end.
    let mut attempts = 0..state.scheduler.moves.len();
    while let Some(moved) = state.scheduler.moves.first().cloned() {
        let has_raced = last_race.is_some_and(|at| moved.reported_at <= at + RACE_WINDOW);
        match attempts.next().filter(|_| !has_raced).and_then(|_| resolve(shared, state, &moved)) {
            Some(ids) => move_in_memory(shared, state, classifier, &moved, ids),
            None => state.scheduler.crawl_both_ends(&moved),
        }
        state.scheduler.moves.remove(0);
    }
}

/// The folder to move and its new parent, if that can be done in memory.
fn resolve(shared: &Shared, state: &mut State, Move { from, to, .. }: &Move) -> Option<(Id, Id)> {
    listener::drain(shared, &mut state.scheduler);
    let (index, State { scheduler, coverage, mounts, .. }) = (shared.index.current(), state);
    let is_settled = to.below(from).is_none()
        && !scheduler.moves[1..].iter().any(|other| other.touches(from) || other.touches(to))
        && scheduler.queued(from).next().is_none()
        && !coverage.unwatched.any_within(from)
        && [from, to].iter().all(|path| coverage.unwatched.above(path).next().is_none())
        && mounts.table.below(&shared.path.join(from.as_bytes())).next().is_none()
        && index.find(to.as_bytes()).is_none();
    let listed = |path: &[u8]| {
        index.find(path).filter(|&id| is_open_folder(&index, id) && index.stamp(id).identity != 0)
    };
    listed(from.as_bytes()).zip(listed(to.split().0)).filter(|_| is_settled)
}

fn move_in_memory(
    shared: &Shared,
    state: &mut MutexGuard<State>,
    classifier: &mut Classifier,
    Move { from, to, epoch, .. }: &Move,
    (folder, parent): (Id, Id),
) {
    shared.watcher.iter().for_each(|watcher| watcher.rename(from, to));
    state.coverage.linked_folders.rename(from, to);
    let has_path_rules = state.exclusions.current().rules.iter().any(|it| it.field == Field::Path);
    let keeps_flags = MutexGuard::unlocked(state, || {
        shared.index.commit(ChangeSet::Move { folder, parent, name: to.name() });
        let index = shared.index.current();
        // A repository's rules may depend on where it lies.
        let has_repository = classifier.note_removal(&shared.path.join(from.as_bytes()));
        classifier.note_new_rules(&shared.path.join(to.as_bytes()));
        let above = |path| stack_above(&index, &classifier.above, &RawPath::default(), path);
        !has_repository && [from, to].iter().all(|path| above(path).is_neutral_for(path.name()))
    });
    let below =
        if keeps_flags && !has_path_rules { ScanFlags::empty() } else { ScanFlags::CLASSIFY };
    state.scheduler.push_change(from, ScanFlags::empty(), *epoch);
    state.scheduler.push_change(to, below, *epoch);
}
