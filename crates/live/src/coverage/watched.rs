//! Which parts of a root are watched, and when the others were last verified.

use everfind_fs::paths::Subtrees;
use everfind_fs::system;
use everfind_query::{Micros, RawPath};

use crate::scan::hard_links::LinkedFolders;
use crate::scan::job::{Epoch, ScanFlags};
use crate::schedule::scheduler::{Scheduler, WorkClass};

/// How much a check verifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckLevel {
    /// Names and kinds, by one `stat` for each folder.
    Names,
    /// Sizes, times and attributes too, by one `stat` for each entry.
    Metadata,
}

/// The checks of the whole root at one level.
#[derive(Default)]
struct RootChecks {
    /// The epoch and start of the one that is running.
    running: Option<(Epoch, Micros)>,
    /// The start of the latest that has finished.
    verified_at: Micros,
}

/// Paths are relative to the root.
#[derive(Default)]
pub struct Coverage {
    /// Every folder has been listed at some time.
    pub is_complete: bool,
    /// The subtrees that can change without an event.
    pub unwatched: Subtrees,
    /// The folders whose files can change with an event only in another folder.
    pub linked_folders: LinkedFolders,
    /// The whole index was true at this time, or later.
    pub as_of: Micros,
    /// By [`CheckLevel`].
    checks: [RootChecks; 2],
}

impl Coverage {
    pub fn new() -> Coverage {
        Coverage { as_of: system::now(), ..Coverage::default() }
    }

    /// Whether part of `scope` may have changed without an event.
    pub fn needs_check(&self, scheduler: &Scheduler, scope: &RawPath) -> bool {
        self.unwatched.touches(scope) || scheduler.is_busy(WorkClass::Rescan, scope, Epoch::MAX)
    }

    /// Queues a check of those parts of `scope`, and says whether they are the whole of it.
    pub fn queue_check(
        &mut self,
        scheduler: &mut Scheduler,
        scope: &RawPath,
        level: CheckLevel,
    ) -> bool {
        let awaits_rescan = scheduler.is_busy(WorkClass::Rescan, scope, Epoch::MAX);
        let parts =
            if awaits_rescan { vec![scope.clone()] } else { self.unwatched.parts_of(scope) };
        let flags = match level {
            CheckLevel::Names => ScanFlags::LIST_CHANGED,
            // As every folder is opened anyway, this takes up any watches that have become free.
            CheckLevel::Metadata => ScanFlags::LIST_ALL | ScanFlags::WATCH,
        };
        parts.iter().for_each(|part| scheduler.push(WorkClass::Checks, part.as_bytes(), flags));
        if scope.0.is_empty() {
            self.checks[level as usize].running.get_or_insert((scheduler.epoch, system::now()));
        }
        parts.first() == Some(scope)
    }

    /// Records the checks that have finished, perhaps long after their queries gave up.
    pub fn note_finished_checks(&mut self, scheduler: &Scheduler) {
        let is_busy = |class, epoch| scheduler.is_busy(class, &RawPath::default(), epoch);
        for checks in &mut self.checks {
            if let Some((epoch, began)) = checks.running
                && !is_busy(WorkClass::Checks, epoch)
                && !is_busy(WorkClass::Changes, epoch)
            {
                *checks = RootChecks { running: None, verified_at: began };
            }
        }
    }

    /// When the whole root was last known to be true at that level.
    pub fn verified_at(&self, level: CheckLevel) -> Micros {
        let checks = &self.checks[level as usize..];
        checks.iter().fold(self.as_of, |latest, checks| latest.max(checks.verified_at))
    }
}
