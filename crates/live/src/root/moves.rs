//! Moves a renamed folder in memory, so that it need not be crawled again.
//!
//! That is right only if the index held the folder as it was at the rename. Wherever anything
//! leaves a doubt, both places are looked at instead.

use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_index::Id;
use everfind_query::{Field, Flags, RawPath};
use parking_lot::MutexGuard;

use super::diff::BARRED;
use super::ignore_walk::stack_above;
use super::listener;
use super::queue::Look;
use super::state::{Lane, Move, State};
use super::worker::Worker;

/// A visit that ran into a rename before its event was read may have removed part of the folder,
/// or missed a change in it. The event follows the rename at once, but not in one step.
const AFTER_A_SURPRISE: Duration = Duration::from_secs(1);

impl Worker<'_> {
    pub fn move_folders(&mut self, state: &mut MutexGuard<State>) {
        let shared = self.shared;
        // Renames that come meanwhile are left to a crawl, or a stream of them would never end.
        let mut tries = 0..state.moves.len();
        while let Some(moved) = state.moves.first().cloned() {
            let Move { from, to, epoch, .. } = &moved;
            if let Some((id, folder)) = tries.next().and_then(|_| self.can_copy(state, &moved)) {
                shared.watcher.iter().for_each(|watcher| watcher.rename(from, to));
                state.linked_folders.rename(from, to);
                let has_path_rules = state.excluded.iter().any(|rule| rule.field == Field::Path);
                let is_neutral = MutexGuard::unlocked(state, || {
                    Arc::make_mut(&mut shared.index.lock()).relocate(id, folder, to.name());
                    let (index, classifier) = (shared.index(), &mut self.classifier);
                    // A repository's rules may depend on where it lies.
                    let has_repository =
                        classifier.note_removal(&shared.path.join(from.as_bytes()));
                    classifier.note_new_rules(&shared.path.join(to.as_bytes()));
                    let above =
                        |path| stack_above(&index, &classifier.above, &RawPath::default(), path);
                    !has_repository
                        && [from, to].iter().all(|path| above(path).is_neutral_for(path.name()))
                });
                let below =
                    if is_neutral && !has_path_rules { Look::empty() } else { Look::CLASSIFY };
                state.queue(Lane::Changes).push_entry(from, Look::empty(), *epoch);
                state.queue(Lane::Changes).push_entry(to, below, *epoch);
            } else {
                state.queue(Lane::Changes).push_entry(from, Look::FULL, *epoch);
                state.queue(Lane::Changes).push_entry(to, Look::FULL, *epoch);
            }
            state.moves.remove(0);
        }
    }

    /// Notes that the disk was not as the index and the events so far had it.
    pub fn be_surprised(&mut self, state: &mut State) {
        listener::drain(self.shared, state);
        self.last_surprise = Some(Instant::now());
    }

    /// The folder to move and its new parent, if that can be done in memory.
    fn can_copy(&self, state: &mut State, Move { from, to, heard, .. }: &Move) -> Option<(Id, Id)> {
        listener::drain(self.shared, state);
        let (index, root) = (self.shared.index(), &self.shared.path);
        let is_settled = self.last_surprise.is_none_or(|at| *heard > at + AFTER_A_SURPRISE)
            && to.below(from).is_none()
            && !state.moves[1..].iter().any(|other| other.touches(from) || other.touches(to))
            && !Lane::ALL.iter().any(|&lane| state.queue(lane).touches(from))
            && !state.unwatched.touches(from)
            && !state.unwatched.touches(to)
            && state.mounts.below(&root.join(from.as_bytes())).next().is_none()
            && index.find(to.as_bytes()).is_none();
        let open_folder = |path: &[u8]| {
            let id = index
                .find(path)
                .filter(|&id| index.is_folder(id) && index.stamp(id).identity != 0)?;
            (!index.flags(id).intersects(BARRED | Flags::UNREADABLE)).then_some(id)
        };
        open_folder(from.as_bytes()).zip(open_folder(to.split().0)).filter(|_| is_settled)
    }
}
