//! All that a root's threads and its queries tell each other, under one lock.

use std::sync::Arc;
use std::time::Instant;

use everfind_index::Index;
use everfind_query::{Error, Micros, PathRule, RawPath, Rules};

use super::hard_links::LinkedFolders;
use super::queue::{Epoch, Job, Look, Queue};
use super::request::Request;
use super::saving::Compacted;
use crate::store::Backing;
use everfind_fs::mounts::{self, Mount, Table};
use everfind_fs::paths::{self, Subtrees};
use everfind_fs::system;

/// Why a folder is to be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// The index is known to differ from the disk, or was never built.
    Changes,
    /// A query asked for a look at what no watcher follows.
    Checks,
    /// The watches are being set up again after a restart.
    Sweep,
}

impl Lane {
    pub const ALL: [Lane; 3] = [Lane::Changes, Lane::Checks, Lane::Sweep];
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
    pub heard: Instant,
}

impl Move {
    pub fn touches(&self, path: &RawPath) -> bool {
        paths::overlap(&self.from, path) || paths::overlap(&self.to, path)
    }
}

/// The jobs that the worker is busy with.
pub struct Round {
    pub lane: Lane,
    pub jobs: Vec<(RawPath, Job)>,
    /// It may use every core.
    pub is_urgent: bool,
    /// The first query to come after it began.
    pub epoch: Epoch,
}

/// The checks of the whole root, to one closeness.
#[derive(Default)]
struct Checks {
    /// The one that is being timed: its query, and when it began.
    under_way: Option<(Epoch, Micros)>,
    /// When the latest that is known to have finished began.
    as_of: Micros,
}

pub struct State {
    pub epoch: Epoch,
    queues: [Queue; 3],
    pub moves: Vec<Move>,
    pub round: Option<Arc<Round>>,
    pub waiters: Vec<Waiter>,
    pub requests: Vec<Arc<Request>>,
    pub unwatched: Subtrees,
    pub linked_folders: LinkedFolders,

    /// The saved snapshot, if any, has been opened.
    pub is_loaded: bool,
    /// It did not start from a snapshot.
    pub is_from_scratch: bool,
    /// Every folder has been listed at some time.
    pub is_complete: bool,
    pub is_added: bool,
    /// All of the index was true at this time, or later.
    pub as_of: Micros,
    /// Of names alone, and of everything.
    checks: [Checks; 2],

    pub excluded: Vec<PathRule>,
    pub exclusions: Arc<Rules>,
    pub mounts: Arc<Table>,
    /// The mount that the root lies in and those below it, each with its [`mounts::serial`].
    known_mounts: Vec<(Mount, u64)>,
    /// The mount point that the root lay under when it was first indexed.
    pub home_mount: RawPath,

    /// Saves asked for, and how many of those have been tried.
    pub saves_wanted: u64,
    pub saves_done: u64,
    pub is_compacting: bool,
    pub compacted: Option<Compacted>,
    pub backing: Option<Backing>,
    pub saved_at: Option<Micros>,
    /// Why the last save failed.
    pub problem: Option<String>,
}

impl State {
    pub fn new(root: &RawPath, excluded: &[PathRule], is_added: bool) -> Result<State, Error> {
        let table = mounts::current();
        Ok(State {
            epoch: 0,
            queues: Default::default(),
            moves: Vec::new(),
            round: None,
            waiters: Vec::new(),
            requests: Vec::new(),
            unwatched: Subtrees::default(),
            linked_folders: LinkedFolders::default(),
            is_loaded: false,
            is_from_scratch: false,
            is_complete: false,
            is_added,
            as_of: system::now(),
            checks: Default::default(),
            excluded: excluded.to_vec(),
            exclusions: Arc::new(Rules::new(excluded)?),
            known_mounts: mounts_of(root, &table),
            home_mount: table.holding(root).map(|mount| mount.point.clone()).unwrap_or_default(),
            mounts: table,
            saves_wanted: 0,
            saves_done: 0,
            is_compacting: false,
            compacted: None,
            backing: None,
            saved_at: None,
            problem: None,
        })
    }

    pub fn queue(&mut self, lane: Lane) -> &mut Queue {
        &mut self.queues[lane as usize]
    }

    /// Asks for a look at a folder, on behalf of all later queries.
    pub fn push(&mut self, lane: Lane, folder: &[u8], look: Look) {
        self.queues[lane as usize].push(folder, look, self.epoch);
    }

    /// Asks for a look at a changed entry, and with `below` at what lies below it.
    pub fn push_entry(&mut self, path: &RawPath, below: Look) {
        self.queues[Lane::Changes as usize].push_entry(path, below, self.epoch);
    }

    /// Whether work in a lane, from no later than `epoch`, touches `scope`.
    pub fn is_busy(&self, lane: Lane, scope: &RawPath, epoch: Epoch) -> bool {
        let mut running =
            self.round.iter().filter(|round| round.lane == lane).flat_map(|round| &round.jobs);
        self.queues[lane as usize].touching(scope, epoch).next().is_some()
            || running.any(|(path, job)| job.epoch <= epoch && job.touches(path, scope))
            || (lane == Lane::Changes
                && self.moves.iter().any(|moved| moved.epoch <= epoch && moved.touches(scope)))
    }

    /// Whether a changed name, from no later than `epoch`, is yet to be looked at anywhere.
    pub fn has_changed_names(&self, epoch: Epoch) -> bool {
        let round = self.round.iter().filter(|round| round.lane == Lane::Changes);
        let running = round.flat_map(|round| &round.jobs).map(|(_, job)| job);
        let mut jobs = running.chain(self.queues[Lane::Changes as usize].jobs());
        jobs.any(|job| job.epoch <= epoch && !job.names.is_empty())
    }

    pub fn has_any(&self, lane: Lane) -> bool {
        self.is_busy(lane, &RawPath::default(), Epoch::MAX)
    }

    pub fn is_sweeping(&self) -> bool {
        self.has_any(Lane::Sweep)
    }

    /// Whether part of `scope` may have changed without an event.
    pub fn needs_check(&self, scope: &RawPath) -> bool {
        self.unwatched.touches(scope) || self.is_busy(Lane::Sweep, scope, Epoch::MAX)
    }

    /// Asks for a look at those parts of `scope`: at their names, or with `metadata` at everything.
    /// Says whether they are the whole of it.
    pub fn push_check(&mut self, scope: &RawPath, metadata: bool) -> bool {
        let is_unswept = self.is_busy(Lane::Sweep, scope, Epoch::MAX);
        let parts = if is_unswept { vec![scope.clone()] } else { self.unwatched.parts_of(scope) };
        for part in &parts {
            self.push(
                Lane::Checks,
                part.as_bytes(),
                if metadata { Look::FULL } else { Look::STAMPS },
            );
        }
        if scope.0.is_empty() {
            self.checks[usize::from(metadata)].under_way.get_or_insert((self.epoch, system::now()));
        }
        parts.first() == Some(scope)
    }

    /// Asks for a look at the unwatched folders above `scope` that may hold rules for it.
    pub fn push_check_of_rules(&mut self, scope: &RawPath, index: &Index) {
        let is_unswept = self.is_sweeping();
        for (above, _) in paths::steps(scope) {
            if (is_unswept || self.unwatched.covers(&above.into())) && index.find(above).is_some() {
                self.push(Lane::Checks, above, Look::LIST);
            }
        }
    }

    /// Takes note of checks that have finished, perhaps long after their queries gave up.
    pub fn settle_checks(&mut self) {
        for closeness in 0..self.checks.len() {
            let is_busy = |lane, epoch| self.is_busy(lane, &RawPath::default(), epoch);
            if let Some((epoch, began)) = self.checks[closeness].under_way
                && !is_busy(Lane::Checks, epoch)
                && !is_busy(Lane::Changes, epoch)
            {
                self.checks[closeness] = Checks { under_way: None, as_of: began };
            }
        }
    }

    /// When all names were last known to be true, or with `metadata` everything.
    pub fn true_as_of(&self, metadata: bool) -> Micros {
        let checks = &self.checks[usize::from(metadata)..];
        checks.iter().fold(self.as_of, |latest, checks| latest.max(checks.as_of))
    }

    /// Records that no watcher follows a folder which the current round has listed. A query that
    /// came since the round began could not know that, and the listing may be older than it is.
    pub fn leave_unwatched(&mut self, folder: &RawPath) {
        self.unwatched.insert(folder);
        let began = self.round.as_ref().map_or(0, |round| round.epoch);
        let late =
            self.waiters.iter().filter(|w| w.epoch >= began && paths::overlap(folder, &w.scope));
        if let Some(epoch) = late.map(|waiter| waiter.epoch).min() {
            self.queue(Lane::Checks).push(folder.as_bytes(), Look::LIST, epoch);
        }
    }

    /// Whether the root was added, and the drive that it was on is no longer mounted.
    pub fn is_unplugged(&self, table: &Table) -> bool {
        self.is_added
            && self.is_complete
            && !self.home_mount.0.is_empty()
            && !table
                .0
                .iter()
                .any(|mount| mount.point == self.home_mount && mount.kind != mounts::Kind::Pseudo)
    }

    /// Asks for a look wherever something was mounted or unmounted. That makes no event.
    pub fn follow_mounts(&mut self, root: &RawPath) {
        let table = mounts::current();
        if Arc::ptr_eq(&table, &self.mounts) {
            return;
        }
        let now = mounts_of(root, &table);
        let before = std::mem::replace(&mut self.known_mounts, now.clone());
        self.mounts = table;
        let gone = before.iter().filter(|mount| !now.contains(mount));
        for (mount, _) in gone.chain(now.iter().filter(|mount| !before.contains(mount))) {
            self.push_entry(&mount.point.below(root).unwrap_or_default().into(), Look::FULL);
        }
    }

    pub fn follow_exclusions(&mut self, excluded: &[PathRule]) -> Result<(), Error> {
        if self.excluded != excluded {
            self.exclusions = Arc::new(Rules::new(excluded)?);
            self.excluded = excluded.to_vec();
            self.push(Lane::Changes, b"", Look::RULES);
        }
        Ok(())
    }
}

fn mounts_of(root: &RawPath, table: &Table) -> Vec<(Mount, u64)> {
    let with_serial = |mount: &Mount| {
        // The way to a mount may lead through a remote one, which might hang.
        let is_safe = table.kind_at(&mount.point.split().0.into()) != mounts::Kind::Remote;
        (mount.clone(), if is_safe { mounts::serial(&mount.point) } else { 0 })
    };
    table.holding(root).into_iter().chain(table.below(root)).map(with_serial).collect()
}
