//! The work that a root has yet to do, the queries that wait for it, and what comes next.

use std::sync::Arc;
use std::time::Instant;

use everfind_fs::{paths, system};
use everfind_query::{Micros, RawPath};

use super::queue::Queue;
use crate::scan::job::{Causes, Epoch, Job, NameScan, ScanFlags};

/// Folders scanned before the worker checks again what is most urgent.
const BATCH_SIZE: usize = 512;
/// One batch in this many goes to the rescan or the oldest check, whoever is waiting.
const BACKLOG_SHARE: usize = 4;
/// Renames that may wait to be applied in memory. Further ones are crawled.
const MAX_MOVES: usize = 64;
/// How long before a loss of events is reported it may have begun.
const LOSS_MARGIN: Micros = 10_000_000;

/// Why a folder is to be scanned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkClass {
    /// The index is known to differ from the disk, or was never built.
    Changes,
    /// A query needs a whole subtree verified.
    Checks,
    /// An index is being verified and watched again, after a restart or a loss of late events.
    Rescan,
}

/// A query that waits for the jobs, up to its epoch, that touch its scope.
#[derive(Clone, PartialEq)]
pub struct Waiter {
    pub scope: RawPath,
    pub epoch: Epoch,
}

/// A folder that was renamed within the root.
#[derive(Clone)]
pub struct Move {
    pub from: RawPath,
    pub to: RawPath,
    pub epoch: Epoch,
    pub reported_at: Instant,
}

impl Move {
    pub fn touches(&self, path: &RawPath) -> bool {
        paths::overlap(&self.from, path) || paths::overlap(&self.to, path)
    }
}

/// Jobs that are scanned together, and committed together.
pub struct Batch {
    pub class: WorkClass,
    pub jobs: Vec<(RawPath, Job)>,
    /// It may use every core.
    pub is_urgent: bool,
    pub began: Micros,
}

impl Batch {
    pub fn has_flag(&self, flag: ScanFlags) -> bool {
        self.jobs.iter().any(|(_, job)| job.flags.contains(flag))
    }
}

/// Paths are relative to the root.
pub struct Scheduler {
    /// The next query's epoch.
    pub epoch: Epoch,
    /// If lost events began the rescan, the time up to which all had arrived.
    pub events_lost_at: Micros,
    pub moves: Vec<Move>,
    pub waiters: Vec<Waiter>,
    pub running: Option<Arc<Batch>>,
    queues: [Queue; 3],
    /// Whether a change to an entry of this name can affect all that is below its folder.
    affects_siblings: fn(&[u8]) -> bool,
    turn: usize,
    /// Cached, as finding it takes a pass over the queue.
    oldest_check: Epoch,
}

impl Scheduler {
    pub fn new(affects_siblings: fn(&[u8]) -> bool) -> Scheduler {
        Scheduler {
            epoch: 0,
            events_lost_at: 0,
            moves: Vec::new(),
            waiters: Vec::new(),
            running: None,
            queues: Default::default(),
            affects_siblings,
            turn: 0,
            oldest_check: 0,
        }
    }

    pub fn queue(&mut self, class: WorkClass) -> &mut Queue {
        &mut self.queues[class as usize]
    }

    /// Queues a folder, on behalf of all later queries.
    pub fn push(&mut self, class: WorkClass, folder: &[u8], flags: ScanFlags) {
        self.queues[class as usize].push(folder.into(), flags, self.epoch);
    }

    /// Queues one name in a folder, and with `below` what lies below it.
    pub fn push_name(
        &mut self,
        class: WorkClass,
        (folder, name): (&[u8], &[u8]),
        below: ScanFlags,
        epoch: Epoch,
    ) -> &mut NameScan {
        let job = self.queues[class as usize].push(folder.into(), ScanFlags::empty(), epoch);
        job.affects_siblings |= (self.affects_siblings)(name);
        let scan = job.names.entry(name.to_vec()).or_default();
        scan.below |= below;
        scan
    }

    /// Queues a changed entry, and with `below` what lies below it.
    pub fn push_change(&mut self, path: &RawPath, below: ScanFlags, epoch: Epoch) {
        if path.0.is_empty() {
            self.queue(WorkClass::Changes).push(RawPath::default(), below, epoch);
        } else {
            self.push_name(WorkClass::Changes, path.split(), below, epoch);
        }
    }

    /// Has the whole root verified after a loss of events, with no query waiting for all of that.
    pub fn push_rescan(&mut self) {
        if !self.has_any(WorkClass::Rescan) {
            self.events_lost_at = system::now() - LOSS_MARGIN;
        }
        self.push(WorkClass::Rescan, b"", ScanFlags::CRAWL);
    }

    pub fn push_move(&mut self, from: RawPath, to: RawPath) {
        let affects_siblings = [from.name(), to.name()].into_iter().any(self.affects_siblings);
        let moved = Move { from, to, epoch: self.epoch, reported_at: Instant::now() };
        if self.moves.len() < MAX_MOVES && !affects_siblings {
            self.moves.push(moved);
        } else {
            self.crawl_both_ends(&moved);
        }
    }

    /// Handles a rename that cannot be applied in memory.
    pub fn crawl_both_ends(&mut self, moved: &Move) {
        for end in [&moved.from, &moved.to] {
            self.push_name(WorkClass::Changes, end.split(), ScanFlags::CRAWL, moved.epoch)
                .causes |= Causes::EVENT;
        }
    }

    /// Whether work of a class, from no later than `epoch`, touches `scope`.
    pub fn is_busy(&self, class: WorkClass, scope: &RawPath, epoch: Epoch) -> bool {
        self.queues[class as usize].touching(scope, epoch).next().is_some()
            || self.running(class).any(|(path, job)| job.epoch <= epoch && job.touches(path, scope))
            || (class == WorkClass::Changes
                && self.moves.iter().any(|moved| moved.epoch <= epoch && moved.touches(scope)))
    }

    pub fn awaits_rescan(&self, scope: &RawPath) -> bool {
        self.is_busy(WorkClass::Rescan, scope, Epoch::MAX)
    }

    pub fn has_any(&self, class: WorkClass) -> bool {
        self.is_busy(class, &RawPath::default(), Epoch::MAX)
    }

    /// Whether a changed name, from no later than `epoch`, is yet to be scanned anywhere.
    pub fn has_changed_names(&self, epoch: Epoch) -> bool {
        let running = self.running(WorkClass::Changes).map(|(_, job)| job);
        let mut jobs = running.chain(self.queues[WorkClass::Changes as usize].jobs());
        jobs.any(|job| job.epoch <= epoch && !job.names.is_empty())
    }

    /// The folders of the queued jobs that touch `scope`.
    pub fn queued<'a>(&'a self, scope: &'a RawPath) -> impl Iterator<Item = &'a RawPath> {
        self.queues.iter().flat_map(|queue| queue.touching(scope, Epoch::MAX))
    }

    pub fn is_idle(&self) -> bool {
        self.moves.is_empty() && self.queues.iter().all(Queue::is_empty)
    }

    fn running(&self, class: WorkClass) -> impl Iterator<Item = &(RawPath, Job)> {
        self.running.iter().filter(move |batch| batch.class == class).flat_map(|batch| &batch.jobs)
    }

    /// Starts the next batch. What queries wait for comes first, and they take turns. But each query
    /// can add a check, so the rescan and the oldest check get a fixed share, or they might starve.
    pub fn start_batch(&mut self, is_first_crawl: bool) -> Option<Arc<Batch>> {
        self.turn += 1;
        let mut waiters = self.waiters.clone();
        let first = (self.turn - self.turn / BACKLOG_SHARE) % waiters.len().max(1);
        waiters.rotate_left(first);
        let awaited = waiters.into_iter().flat_map(|waiter| {
            [WorkClass::Changes, WorkClass::Checks, WorkClass::Rescan]
                .map(|class| (class, waiter.scope.clone(), waiter.epoch))
        });
        if !self.is_busy(WorkClass::Checks, &RawPath::default(), self.oldest_check) {
            self.oldest_check = self.queue(WorkClass::Checks).oldest().unwrap_or_default();
        }
        let anywhere = |class, epoch| (class, RawPath::default(), epoch);
        let backlog = [
            anywhere(WorkClass::Rescan, Epoch::MAX),
            anywhere(WorkClass::Checks, self.oldest_check),
        ];
        let is_backlog_due = self.turn.is_multiple_of(BACKLOG_SHARE);
        let due = backlog.clone().into_iter().filter(|_| is_backlog_due);
        let mut by_priority =
            due.chain(awaited).chain([anywhere(WorkClass::Changes, Epoch::MAX)]).chain(backlog);
        self.running = by_priority.find_map(|(class, scope, epoch)| {
            // Changes that nobody waits for get one core, so that queries keep the others.
            let is_urgent = epoch != Epoch::MAX || class != WorkClass::Changes || is_first_crawl;
            let delays_query = epoch == Epoch::MAX && !self.waiters.is_empty() && !is_first_crawl;
            let limit = if is_urgent && !delays_query { BATCH_SIZE } else { BATCH_SIZE / 8 };
            let jobs = self.queue(class).take(&scope, epoch, limit);
            (!jobs.is_empty())
                .then(|| Arc::new(Batch { class, jobs, is_urgent, began: system::now() }))
        });
        self.running.clone()
    }
}
