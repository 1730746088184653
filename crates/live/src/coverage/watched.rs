//! Which parts of a root are watched, and when the others were last verified.

use std::time::{Duration, Instant};

use everfind_fs::ignore::is_ignore_input;
use everfind_fs::system;
use everfind_index::Index;
use everfind_query::{Flags, Micros, RawPath};

use super::level::CheckLevel;
use super::unwatched::Unwatched;
use crate::scan::diff::Listed;
use crate::scan::hard_links::LinkedFolders;
use crate::scan::job::{Epoch, ScanFlags};
use crate::schedule::scheduler::{Scheduler, WorkClass};

/// A root is in use for this long after a query.
const IN_USE: Duration = Duration::from_secs(10 * 60);

/// A check of a whole subtree, by the worker.
struct SubtreeCheck {
    scope: RawPath,
    level: CheckLevel,
    began: Micros,
    /// The epoch of its jobs, while it runs.
    running: Option<Epoch>,
}

/// Paths are relative to the root.
#[derive(Default)]
pub struct Coverage {
    /// Every folder has been listed at some time.
    pub is_complete: bool,
    /// The root has no watcher, so all of a scope is checked for each query.
    pub is_polled: bool,
    /// The folders that can change without an event. Empty if the root is polled, and without those
    /// that await the rescan.
    pub unwatched: Unwatched,
    /// The folders whose files can change with an event only in another folder.
    pub linked_folders: LinkedFolders,
    /// The whole index was true at this time, or later.
    pub as_of: Micros,
    pub last_query: Option<Instant>,
    /// The verifier's thread runs.
    pub is_verifying: bool,
    /// The latest few, oldest first.
    subtree_checks: Vec<SubtreeCheck>,
}

impl Coverage {
    const MAX_SUBTREE_CHECKS: usize = 16;

    pub fn new(is_polled: bool) -> Coverage {
        Coverage { is_polled, as_of: system::now(), ..Coverage::default() }
    }

    pub fn is_in_use(&self) -> bool {
        self.last_query.is_some_and(|at| at.elapsed() < IN_USE)
    }

    /// Whether part of `scope` may have changed without an event.
    pub fn needs_check(&self, scheduler: &Scheduler, scope: &RawPath) -> bool {
        self.is_polled || self.unwatched.any_within(scope) || scheduler.awaits_rescan(scope)
    }

    /// When the unwatched folders of `scope` were last all verified; `None` if it has none.
    pub fn checked_at(&self, scope: &RawPath, level: CheckLevel) -> Option<Micros> {
        self.unwatched.backlog(scope).map(|backlog| backlog.checked_at(level))
    }

    /// Records that a folder has lost its watch, and that all its events up to `time` were read.
    pub fn note_unwatched(&mut self, index: &Index, folder: &RawPath, time: Micros) {
        let Some(id) = index.find(folder.as_bytes()).filter(|&id| index.is_folder(id)) else {
            return;
        };
        let mut listed = Listed { stamp: index.stamp(id), ..Listed::default() };
        for child in index.children(id) {
            listed.entries += 1;
            listed.has_rules |= is_ignore_input(index.name(child));
            // It was this folder's watch that would report their new permissions.
            if index.flags(child).contains(Flags::UNREADABLE) {
                self.unwatched.insert(&folder.join(index.name(child)), Listed::default(), time);
            }
        }
        self.unwatched.insert(folder, listed, time);
    }

    /// Queues a check of every folder of `scope`, watched or not.
    pub fn queue_subtree_check(
        &mut self,
        scheduler: &mut Scheduler,
        scope: &RawPath,
        level: CheckLevel,
    ) {
        let (flags, level) = match level {
            CheckLevel::Names => (ScanFlags::LIST_CHANGED, level),
            _ => (ScanFlags::LIST_ALL, CheckLevel::Metadata),
        };
        scheduler.push(WorkClass::Checks, scope.as_bytes(), flags);
        let checks = &mut self.subtree_checks;
        if !checks.iter().any(|it| it.running.is_some() && it.level == level && it.scope == *scope)
        {
            checks.drain(..checks.len().saturating_sub(Self::MAX_SUBTREE_CHECKS));
            let (scope, running) = (scope.clone(), Some(scheduler.epoch));
            checks.push(SubtreeCheck { scope, level, began: system::now(), running });
        }
    }

    /// Records the subtree checks that have finished, perhaps long after their queries gave up.
    pub fn note_finished_checks(&mut self, scheduler: &Scheduler) {
        for SubtreeCheck { scope, running, .. } in &mut self.subtree_checks {
            running.take_if(|&mut epoch| {
                !scheduler.is_busy(WorkClass::Checks, scope, epoch)
                    && !scheduler.is_busy(WorkClass::Changes, scope, epoch)
            });
        }
    }

    /// When the latest finished subtree check that covers `scope` began.
    pub fn subtree_checked_at(&self, scope: &RawPath, level: CheckLevel) -> Option<Micros> {
        let finished = self.subtree_checks.iter().filter(|it| it.running.is_none());
        let covering = finished.filter(|it| it.level >= level && scope.below(&it.scope).is_some());
        covering.map(|it| it.began).max()
    }

    /// When all of `scope` was last known to be true, whatever became of its events.
    pub fn verified_at(&self, scope: &RawPath, level: CheckLevel) -> Micros {
        self.subtree_checked_at(scope, level).unwrap_or_default().max(self.as_of)
    }
}
