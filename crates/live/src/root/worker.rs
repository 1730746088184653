//! The one thread that edits a root's index, and the order in which it works.

use std::sync::Arc;
use std::time::Instant;

use everfind_query::RawPath;
use parking_lot::MutexGuard;
use rayon::ThreadPool;

use super::Shared;
use super::classifier::Classifier;
use super::hard_links::HardLinks;
use super::queue::{Epoch, Look};
use super::round::pool;
use super::state::{Lane, Round, State};

/// Folders looked at before the worker sees again what is most urgent.
const ROUND: usize = 512;
/// One round in so many is for the sweep or the oldest check, whoever waits.
const BACKLOG_TURN: usize = 4;

pub struct Worker<'a> {
    pub shared: &'a Arc<Shared>,
    /// Moves on whenever ids or rules change, which voids the jobs' hints.
    pub generation: u64,
    pub classifier: Classifier,
    pub hard_links: HardLinks,
    pub last_surprise: Option<Instant>,
    /// While a save waits for the changes to let up: when they were last counted, and their number.
    pub burst: Option<(Instant, usize)>,
    /// A remote root has threads of its own, which may hang without harm to others.
    pub own_pool: Option<ThreadPool>,
    turn: usize,
    /// Kept between rounds, as finding it takes a pass over the queue.
    oldest_check: Epoch,
}

pub fn run(shared: &Arc<Shared>, from_saved: bool) {
    let mut worker = Worker {
        shared,
        generation: 0,
        classifier: Classifier::new(&shared.path, &shared.context.git),
        hard_links: HardLinks::default(),
        last_surprise: None,
        burst: None,
        own_pool: shared.is_remote.then(|| pool("remote")).flatten(),
        turn: 0,
        oldest_check: 0,
    };
    worker.load(from_saved);
    let mut state = shared.state.lock();
    while !shared.is_closed() {
        worker.install_compacted(&mut state);
        worker.move_folders(&mut state);
        let round = worker.take_round(&mut state);
        let has_worked = round.map(|round| worker.work(&mut state, round)).is_some();
        worker.classify(&mut state);
        // The first crawl has the first epoch. Later changes may never let the lane run empty.
        state.is_complete =
            state.is_complete || !state.is_busy(Lane::Changes, &RawPath::default(), 0);
        worker.consider_saving(&mut state, false);
        shared.has_progressed.notify_all();
        let has_news =
            !state.moves.is_empty() || !state.requests.is_empty() || state.compacted.is_some();
        if has_worked || has_news || worker.has_jobs(&mut state) {
            MutexGuard::bump(&mut state);
        } else if !shared.is_closed() {
            worker.rest(&mut state);
        }
    }
}

impl Worker<'_> {
    fn load(&mut self, from_saved: bool) {
        let shared = self.shared;
        let saved = from_saved.then(|| shared.context.store.load(&shared.path)).flatten();
        let mut state = shared.state.lock();
        state.is_loaded = true;
        state.is_from_scratch = saved.is_none();
        let Some((index, label, backing)) = saved else {
            state.queue(Lane::Changes).push(b"", Look::FULL | Look::RULES, 0);
            return;
        };
        *shared.index.lock() = Arc::new(index);
        self.classifier.digest = label.rules;
        state.is_complete = true;
        (state.as_of, state.saved_at) = (label.as_of, Some(label.saved_at));
        (state.home_mount, state.backing) = (label.mount, Some(backing));
        state.queue(Lane::Changes).push(b"", Look::RULES, 0);
        if shared.watcher.is_some() {
            state.push(Lane::Sweep, b"", Look::FULL);
        } else {
            state.unwatched.insert(&RawPath::default());
        }
    }

    /// Jobs may come while the lock is let go, and their wake-up call is then lost.
    fn has_jobs(&self, state: &mut State) -> bool {
        Lane::ALL.into_iter().any(|lane| !state.queue(lane).is_empty())
    }

    /// What queries wait for comes first, and they take turns. But each query can ask for a new
    /// check, so the sweep and the oldest check have a share, or they might never end.
    fn take_round(&mut self, state: &mut State) -> Option<Arc<Round>> {
        self.turn += 1;
        let mut waiters = state.waiters.clone();
        let first = (self.turn - self.turn / BACKLOG_TURN) % waiters.len().max(1);
        waiters.rotate_left(first);
        let awaited = waiters.into_iter().flat_map(|waiter| {
            [Lane::Changes, Lane::Checks].map(|lane| (lane, waiter.scope.clone(), waiter.epoch))
        });
        let anywhere = |lane, epoch| (lane, RawPath::default(), epoch);
        if !state.is_busy(Lane::Checks, &RawPath::default(), self.oldest_check) {
            self.oldest_check = state.queue(Lane::Checks).oldest().unwrap_or_default();
        }
        let backlog =
            [anywhere(Lane::Sweep, Epoch::MAX), anywhere(Lane::Checks, self.oldest_check)];
        let due = backlog.clone().into_iter().filter(|_| self.turn.is_multiple_of(BACKLOG_TURN));
        let mut wants =
            due.chain(awaited).chain([anywhere(Lane::Changes, Epoch::MAX)]).chain(backlog);
        let round = wants.find_map(|(lane, scope, epoch)| {
            // Changes that nobody waits for get one core, so that queries keep the others.
            let is_urgent = epoch != Epoch::MAX || lane != Lane::Changes || !state.is_complete;
            let jobs =
                state.queue(lane).take(&scope, epoch, if is_urgent { ROUND } else { ROUND / 8 });
            (!jobs.is_empty())
                .then(|| Arc::new(Round { lane, jobs, is_urgent, epoch: state.epoch }))
        });
        state.round.clone_from(&round);
        round
    }
}
