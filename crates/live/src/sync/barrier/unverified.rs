//! The rules for the parts of a scope that no event vouches for: when they are checked before the
//! answer, and how old they may be otherwise.

use std::sync::Arc;
use std::time::Instant;

use everfind_fs::{paths, system};
use everfind_query::{CheckPolicy, Error, Micros, RawPath};
use parking_lot::MutexGuard;

use super::{Barrier, MAX_AGE, SubtreeCheck, deadline};
use crate::coverage::check::Check;
use crate::coverage::level::{CheckLevel, QUICK};
use crate::coverage::unwatched::UnwatchedFolder;
use crate::scan::job::ScanFlags;
use crate::schedule::scheduler::WorkClass;
use crate::sync::shared::{Origin, State};

/// Where something is too old, all that is older than this is checked, so that the next query need
/// not check again.
const NEARLY_TOO_OLD: Micros = 240_000_000;

impl Barrier<'_> {
    fn policy(&self) -> CheckPolicy {
        self.request.wait_limits.check
    }

    pub(super) fn has_late_events(&self) -> bool {
        self.shared.watcher.as_ref().is_some_and(|watcher| !watcher.is_synchronous())
    }

    /// FSEvents and NTFS report a write only when the file is closed, which for a log is hours later.
    pub(super) fn may_miss_writes(&self) -> bool {
        self.has_late_events() && self.request.full_level() == CheckLevel::Metadata
    }

    /// Whether a crawl or a subtree check that is younger than the query covers the scope.
    pub(super) fn is_read_since_query_began(&self) -> bool {
        let (State { origin, coverage, .. }, request) = (&*self.state, self.request);
        let checked_at = coverage.subtree_checked_at(self.relative, request.full_level());
        (*origin == Some(Origin::Crawl) && self.shared.started >= request.began)
            || checked_at.is_some_and(|at| (request.began_at()..=system::now()).contains(&at))
    }

    pub(super) fn choose_subtree_check(&self) -> Option<SubtreeCheck> {
        let (State { coverage, scheduler, .. }, scope) = (&*self.state, self.relative);
        let (level, is_required) =
            (self.request.full_level(), self.policy() == CheckPolicy::Always);
        let is_quick = || {
            let index = self.shared.index.current();
            // A subtree check finds changed rules only by listing every folder.
            let level = if level == CheckLevel::Names { level } else { CheckLevel::Metadata };
            index.find(scope.as_bytes()).is_none_or(|id| level.is_quick_for(&index, id))
        };
        if self.policy() == CheckPolicy::Never {
            None
        } else if coverage.is_polled {
            Some(SubtreeCheck::Poll)
        } else if level == CheckLevel::Names
            && scheduler.awaits_rescan(scope)
            // A retry helps the rescan along instead of competing with it.
            && (is_required || coverage.subtree_checked_at(scope, level).is_none())
        {
            Some(SubtreeCheck::BeforeRescan)
        } else {
            (self.has_late_events() && (is_required || is_quick()))
                .then_some(SubtreeCheck::LateEvents)
        }
    }

    /// Says whether the check finished in time.
    pub(super) fn wait_for_subtree_check(&mut self, check: SubtreeCheck) -> Result<bool, Error> {
        let deadline = match check {
            SubtreeCheck::BeforeRescan => self.rescan_deadline(),
            SubtreeCheck::Poll | SubtreeCheck::LateEvents => self.check_deadline(),
        };
        self.wait_for_jobs(deadline)
    }

    /// Verifies the scope as far as the query's policy asks. Returns when its unverified parts were
    /// last looked at, or `None` if there are none.
    pub(super) fn verify(&mut self, had_unwatched: bool) -> Result<Option<Micros>, Error> {
        let awaiting_rescan = self.wait_for_rescan()?;
        let (scope, level) = (self.relative, self.request.level);
        let unwatched = &mut self.state.coverage.unwatched;
        // The folders above the scope may hold ignore rules for it.
        let wants_above = self.request.classification.is_some_and(|it| it.filters);
        let above: Vec<_> = unwatched.above(scope).filter(|_| wants_above).cloned().collect();
        if !had_unwatched && above.is_empty() && !unwatched.any_within(scope) {
            return Ok(awaiting_rescan);
        }
        let began = self.request.began_at();
        if self.policy() != CheckPolicy::Never {
            self.check_folders(&above, CheckLevel::Rules, began, self.check_deadline())?;
        }
        let mut backlog = self.state.coverage.unwatched.cached_backlog(scope);
        let plan = backlog.and_then(|backlog| {
            let is_too_old = backlog.checked_at(level) < began - MAX_AGE;
            let required = self.required_deadline();
            match (self.policy(), backlog.cost(level) <= QUICK, is_too_old) {
                (CheckPolicy::Never, ..) | (CheckPolicy::IfQuick, false, false) => None,
                (CheckPolicy::Always, ..) | (_, true, true) => Some((began, required)),
                (_, true, false) => Some((began, self.check_deadline())),
                (_, false, true) => Some((began - NEARLY_TOO_OLD, required)),
            }
        });
        if let Some((since, deadline)) = plan {
            let folders: Vec<_> = self.state.coverage.unwatched.within(scope).cloned().collect();
            self.check_folders(&folders, level, since, deadline)?;
        }
        // A folder that was just scanned, for whatever reason, may have led to further scans.
        let is_settled = self.catch_up(plan.map_or(self.deadline, |(_, deadline)| deadline))?;
        let before = backlog.map_or(began, |backlog| backlog.checked_at(level).min(began));
        if plan.is_some() {
            backlog = self.state.coverage.unwatched.cached_backlog(scope);
        }
        let checked_at = match is_settled {
            true => backlog.map(|backlog| backlog.checked_at(level)).filter(|&at| at <= began),
            false => Some(before),
        };
        Ok(checked_at.into_iter().chain(awaiting_rescan).min())
    }

    /// Has the rescan do the scope first. If it has yet to, returns how old the scope may be.
    fn wait_for_rescan(&mut self) -> Result<Option<Micros>, Error> {
        let (scope, level) = (self.relative, self.request.full_level());
        let is_done = |state: &State| !state.scheduler.awaits_rescan(scope);
        if is_done(&self.state) {
            return Ok(None);
        }
        let State { coverage, scheduler, .. } = &*self.state;
        let verified_at = coverage.verified_at(scope, level).max(scheduler.events_lost_at);
        let deadline = match self.policy() {
            CheckPolicy::Never => return Ok(Some(verified_at)),
            CheckPolicy::IfQuick if verified_at > system::now() - NEARLY_TOO_OLD => {
                self.check_deadline()
            }
            CheckPolicy::IfQuick | CheckPolicy::Always => self.rescan_deadline(),
        };
        let is_current = self.wait(scope, deadline, is_done)? && self.catch_up(self.deadline)?;
        Ok((!is_current).then_some(verified_at))
    }

    /// Brings these entries up to date, and checks the unwatched folders on the way to them.
    pub(super) fn refresh_entries(&mut self, entries: &[RawPath]) -> Result<(), Error> {
        let unwatched = &self.state.coverage.unwatched;
        let mut above: Vec<_> =
            entries.iter().flat_map(|it| unwatched.above(it)).cloned().collect();
        above.sort_by(|a, b| a.path.cmp(&b.path));
        above.dedup_by(|a, b| a.path == b.path);
        self.check_folders(&above, self.request.full_level(), system::now(), self.deadline)?;
        let scheduler = &mut self.state.scheduler;
        entries
            .iter()
            .for_each(|it| scheduler.push_change(it, ScanFlags::empty(), scheduler.epoch));
        self.catch_up(self.deadline).map(drop)
    }

    /// Verifies the sizes of these folders, which are sums of all below them, if that is quick. If it
    /// is not, returns how old they may be.
    pub(super) fn verify_sizes(&mut self, folders: &[RawPath]) -> Result<Option<Micros>, Error> {
        let (level, began, now) = (CheckLevel::Metadata, self.request.began_at(), system::now());
        let mut tops: Vec<_> = folders.iter().collect();
        tops.sort_by_cached_key(|top| top.to_path());
        tops.dedup_by(|inner, outer| paths::overlap(inner, outer));
        let unwatched = &self.state.coverage.unwatched;
        let below = tops.into_iter().flat_map(|top| unwatched.within(top));
        let due: Vec<_> = below.filter(|it| it.verified_at(level, now) <= began).cloned().collect();
        let Some(oldest) = due.iter().map(|it| it.verified_at(level, now)).min() else {
            return Ok(None);
        };
        let is_quick = due.iter().map(|it| it.cost(level)).sum::<u64>() <= QUICK;
        let is_required = self.policy() == CheckPolicy::Always || oldest < began - MAX_AGE;
        if self.policy() == CheckPolicy::Never || !(is_quick || is_required) {
            return Ok(Some(oldest));
        }
        let deadline = self.required_deadline();
        self.check_folders(&due, level, began, deadline)?;
        let is_in_time = deadline.is_none_or(|deadline| Instant::now() < deadline);
        Ok((!(is_in_time && self.catch_up(deadline)?)).then_some(oldest))
    }

    /// Checks those of the folders that were not verified after `since`, and queues the changed ones.
    fn check_folders(
        &mut self,
        folders: &[Arc<UnwatchedFolder>],
        level: CheckLevel,
        since: Micros,
        deadline: Option<Instant>,
    ) -> Result<(), Error> {
        if folders.is_empty() {
            return Ok(());
        }
        let (shared, cancel) = (self.shared, self.request.cancel);
        let is_over = || cancel.check().is_err() || deadline.is_some_and(|it| Instant::now() >= it);
        let changed = MutexGuard::unlocked(&mut self.state, || {
            let (index, state_folders) = (&shared.index.current(), &shared.context.state_folders);
            Check { index, level, state_folders, is_urgent: true, is_over: &is_over }
                .changed_folders(folders, since)
        });
        self.state.coverage.unwatched.clear_cache();
        for folder in changed {
            self.state.scheduler.push(WorkClass::Changes, folder.as_bytes(), ScanFlags::PROMOTE);
            shared.has_work.notify_one();
        }
        cancel.check()
    }

    /// Takes a new epoch, and waits for the changes that were queued since the last.
    fn catch_up(&mut self, deadline: Option<Instant>) -> Result<bool, Error> {
        let (scope, epoch) = (self.relative, self.state.scheduler.epoch);
        (self.epoch, self.state.scheduler.epoch) = (epoch, epoch + 1);
        self.wait(scope, deadline, |it| !it.scheduler.is_busy(WorkClass::Changes, scope, epoch))
    }

    /// For a check without which the answer would be stale.
    fn required_deadline(&self) -> Option<Instant> {
        match self.policy() {
            CheckPolicy::Always => self.check_deadline(),
            CheckPolicy::IfQuick | CheckPolicy::Never => deadline(self.request.cancel, None),
        }
    }

    /// The rescan is waited for like a first crawl.
    fn rescan_deadline(&self) -> Option<Instant> {
        match self.policy() {
            CheckPolicy::Always => self.check_deadline(),
            CheckPolicy::IfQuick | CheckPolicy::Never => self.deadline,
        }
    }
}
