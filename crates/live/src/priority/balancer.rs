//! The two threads that serve the watches of all roots, and when the second of them moves watches.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use everfind_fs::watch::{Allocator, Usage};
use everfind_query::{Error, RawPath};
use parking_lot::{Condvar, Mutex};

use super::pace::Pace;
use super::rank::Ranking;
use super::searches::{Searches, Urgency};
use super::transfer::{CHUNK_SIZE, Transfer};
use crate::schedule::scheduler::WorkClass;
use crate::sync::listener;
use crate::sync::shared::Shared;

/// Ranking, and counting other programs' watches, each take one part in this many of a core.
const USUAL_RATIO: u32 = 400;
/// The same while watches lie free, are owed to others, or are missing in a searched scope.
const HURRIED_RATIO: u32 = 10;
const MIN_RANKING_INTERVAL: Duration = Duration::from_millis(250);
const MIN_COUNT_INTERVAL: Duration = Duration::from_secs(2);

pub struct Balancer {
    allocator: Arc<Allocator>,
    state: Mutex<State>,
    has_work: Condvar,
    has_ranked: Condvar,
}

#[derive(Default)]
struct State {
    roots: Vec<Weak<Shared>>,
    searches: Searches,
    /// A scope that was chosen whole has folders without a watch.
    has_gap: bool,
    needs_upkeep: bool,
    threads: usize,
    is_stopped: bool,
}

/// What the balancer's thread remembers between its steps.
struct Schedule {
    ranking: Pace,
    count: Pace,
    /// Something has happened that may change the ranking.
    is_outdated: bool,
    /// As the last ranking left it.
    usage: Usage,
    next_step: Option<Instant>,
}

impl Balancer {
    /// Starts no thread yet.
    pub fn new(allocator: Arc<Allocator>) -> Balancer {
        let (state, has_work, has_ranked) = Default::default();
        Balancer { allocator, state, has_work, has_ranked }
    }

    /// Serves a root from now on, until it is closed.
    pub fn add(self: &Arc<Self>, root: &Arc<Shared>) -> Result<(), Error> {
        let mut state = self.state.lock();
        state.roots.retain(|root| root.strong_count() > 0);
        state.roots.push(Arc::downgrade(root));
        if state.threads == 0 {
            self.spawn("listener", Balancer::listen)?;
            state.threads = 1;
        }
        if state.threads == 1 {
            self.spawn("balancer", Balancer::balance)?;
            state.threads = 2;
        }
        Ok(())
    }

    /// Ends the threads.
    pub fn stop(&self) {
        self.state.lock().is_stopped = true;
        self.has_work.notify_all();
        self.allocator.wake();
    }

    /// Gives priority to a scope whose search began at `began`, and has been answered.
    pub fn note_search(&self, scope: &RawPath, began: Instant, has_unwatched: bool) {
        let mut state = self.state.lock();
        let was_in_use = state.searches.is_in_use();
        let urgency = state.searches.note(scope, began, has_unwatched);
        let is_new_gap = urgency == Urgency::Soon && !std::mem::replace(&mut state.has_gap, true);
        if urgency == Urgency::Now || is_new_gap || !was_in_use {
            self.has_work.notify_one();
        }
    }

    /// Takes their priority from all searched scopes but these.
    pub fn retain_searches(&self, keep: impl Fn(&RawPath) -> bool) {
        self.state.lock().searches.retain(keep);
    }

    /// Waits while the watches that an earlier search of this scope asked for are on their way.
    pub fn wait_for(&self, scope: &RawPath, limit: impl FnOnce() -> Duration) {
        let mut state = self.state.lock();
        if state.searches.is_pending(scope) {
            self.has_ranked.wait_while_for(&mut state, |it| it.searches.is_pending(scope), limit());
        }
    }

    /// If `work` panics, all roots are closed, so that none is trusted, and it starts again.
    fn spawn(self: &Arc<Self>, name: &str, work: fn(&Balancer)) -> Result<(), Error> {
        let this = self.clone();
        let guarded = move || {
            while catch_unwind(AssertUnwindSafe(|| work(&this))).is_err() {
                this.roots().iter().for_each(|root| root.close());
            }
        };
        let spawned = std::thread::Builder::new().name(name.to_owned()).spawn(guarded);
        spawned.map(drop).map_err(|error| Error::Thread(error.to_string()))
    }

    fn roots(&self) -> Vec<Arc<Shared>> {
        let mut roots: Vec<_> = self.state.lock().roots.iter().filter_map(Weak::upgrade).collect();
        roots.retain(|root| !root.is_closed());
        roots
    }

    fn listen(&self) {
        while !self.state.lock().is_stopped {
            self.allocator.wait();
            if self.allocator.take_needs_upkeep() {
                self.state.lock().needs_upkeep = true;
                self.has_work.notify_one();
            }
            listener::serve(&self.allocator, self.roots());
        }
    }

    fn balance(&self) {
        let mut schedule = Schedule {
            ranking: Pace::new(MIN_RANKING_INTERVAL),
            count: Pace::new(MIN_COUNT_INTERVAL),
            is_outdated: false,
            usage: Usage::default(),
            next_step: None,
        };
        loop {
            let seen = self.step(&mut schedule);
            let mut state = self.state.lock();
            if state.is_stopped {
                return;
            }
            let is_due = state.needs_upkeep || state.searches.has_pending();
            if !is_due && seen == (state.has_gap, state.searches.is_in_use()) {
                match schedule.next_step {
                    Some(time) => _ = self.has_work.wait_until(&mut state, time),
                    None => self.has_work.wait(&mut state),
                }
            }
        }
    }

    /// Does what is due. Returns whether there was a gap and whether everfind was in use.
    fn step(&self, schedule: &mut Schedule) -> (bool, bool) {
        let (needs_upkeep, is_awaited, has_gap, is_in_use) = {
            let State { needs_upkeep, searches, has_gap, .. } = &mut *self.state.lock();
            (std::mem::take(needs_upkeep), searches.has_pending(), *has_gap, searches.is_in_use())
        };
        let counts = is_in_use && (self.allocator.usage().used > 0 || self.has_unwatched());
        let is_count_due = counts && schedule.count.next(USUAL_RATIO) <= Instant::now();
        if is_count_due {
            schedule.count.run(|| self.allocator.recount());
        }
        if needs_upkeep || is_count_due {
            self.allocator.upkeep();
        }

        let (usage, before) = (self.allocator.usage(), schedule.usage);
        let free = |usage: Usage| usage.capacity.saturating_sub(usage.held);
        let (is_over, has_more_room) = (usage.held > usage.capacity, free(usage) > free(before));
        schedule.is_outdated |= needs_upkeep || has_more_room || has_gap;
        let is_wanted = is_over || (is_in_use && schedule.is_outdated && self.has_unwatched());
        let is_hurried = is_over || has_gap || free(usage) > 2 * free(before);
        let next = schedule.ranking.next(if is_hurried { HURRIED_RATIO } else { USUAL_RATIO });
        let is_due = is_wanted && next <= Instant::now() && (is_over || !self.is_crawling());
        if is_awaited || is_due {
            schedule.is_outdated = !self.rebalance(&mut schedule.ranking);
            schedule.usage = self.allocator.usage();
            schedule.next_step = Some(Instant::now());
        } else {
            let next_ranking = next.max(Instant::now() + MIN_RANKING_INTERVAL);
            let next_count = counts.then(|| schedule.count.next(USUAL_RATIO));
            schedule.next_step =
                is_wanted.then_some(next_ranking).into_iter().chain(next_count).min();
        }
        (has_gap, is_in_use)
    }

    /// Moves the watches to the highest folders, and says whether it got to the end.
    fn rebalance(&self, pace: &mut Pace) -> bool {
        let scopes = {
            let mut state = self.state.lock();
            state.has_gap = false;
            state.searches.current()
        };
        let capacity = self.allocator.usage().capacity;
        let ranking = pace.run(|| Ranking::new(&self.roots(), &scopes, capacity));
        let mut transfer = Transfer::start(&self.allocator, &ranking);
        let (searched, others) = ranking.gains.split_at(ranking.searched_gains);
        searched.chunks(CHUNK_SIZE).for_each(|chunk| transfer.give(chunk));
        // The kernel refused what was thought to be free, so the ranking counted on too much.
        if !searched.is_empty() && self.allocator.usage().capacity < capacity {
            return false;
        }
        self.state.lock().searches.note_ranked(&scopes, |scope| ranking.chosen_scopes[scope]);
        self.has_ranked.notify_all();
        for chunk in others.chunks(CHUNK_SIZE) {
            let state = self.state.lock();
            if state.searches.has_pending() || state.is_stopped {
                return false;
            }
            drop(state);
            transfer.give(chunk);
        }
        self.allocator.usage().capacity >= capacity
    }

    fn has_unwatched(&self) -> bool {
        self.roots().iter().any(|root| !root.state.lock().coverage.unwatched.is_empty())
    }

    /// Whether a root has folders that are yet to ask for their watches.
    fn is_crawling(&self) -> bool {
        self.roots().iter().any(|root| {
            let state = root.state.lock();
            !state.coverage.is_complete || state.scheduler.has_any(WorkClass::Rescan)
        })
    }
}
