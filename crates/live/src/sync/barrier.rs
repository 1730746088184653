//! Makes a query wait until its scope is up to date.
//!
//! A change that finished before the query began shows in its answer, because an agent often
//! searches for what it has just written. Unwatched parts of the scope are checked against the disk,
//! or else the answer says how old they are. If nothing is pending, no thread is woken.

mod unverified;

use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_fs::{paths, system};
use everfind_index::{Id, Index, ROOT};
use everfind_query::{
    CancelToken, CheckPolicy, Error, Flags, Freshness, GitEnvironment, Micros, PathRule, RawPath,
    Sink, WaitLimits, Warning,
};
use parking_lot::MutexGuard;

use super::shared::{Shared, State};
use super::{listener, verifier};
use crate::classify::exclusions::ExcludeRules;
use crate::classify::overlay;
use crate::classify::request::{ClassifyReply, ClassifyRequest, ClassifyTask, OverlayKey};
use crate::coverage::level::{CheckLevel, Cost};
use crate::entry::{NOT_ENTERED, is_open_folder};
use crate::scan::job::{Epoch, ScanFlags};
use crate::schedule::scheduler::{Waiter, WorkClass};

/// The part of a query's time that is kept for answering from the index as it stands.
const ANSWER_RESERVE: Duration = Duration::from_millis(250);
/// An answer is recent for five minutes. This leaves a little of that for delivering it.
const MAX_AGE: Micros = 295_000_000;

/// What a query needs to be up to date.
#[derive(Clone, Copy)]
pub struct SyncRequest<'a> {
    /// When it began; a crawl begun since then needs no check.
    pub began: Instant,
    /// What decides the matches and their order.
    pub level: CheckLevel,
    /// The metadata of its rows is shown.
    pub details: bool,
    /// `None` if it does not matter what is ignored or vendored.
    pub classification: Option<Classification<'a>>,
    /// It might take a folder that has not been listed yet for an empty one.
    pub tests_emptiness: bool,
    pub excluded: &'a [PathRule],
    pub wait_limits: WaitLimits,
    pub cancel: &'a CancelToken,
}

impl SyncRequest<'_> {
    /// The level at which a check verifies the rows too.
    pub fn full_level(&self) -> CheckLevel {
        if self.details { CheckLevel::Metadata } else { self.level }
    }

    /// Whether an answer that was last checked then is good enough to be called recent.
    pub fn accepts(&self, checked_at: Micros) -> bool {
        self.wait_limits.check != CheckPolicy::Always && checked_at >= self.began_at() - MAX_AGE
    }

    /// When it stops waiting for a first index and for known changes.
    pub fn deadline(&self) -> Option<Instant> {
        let limit = self.wait_limits.indexing.map(|it| it.saturating_sub(self.began.elapsed()));
        deadline(self.cancel, limit)
    }

    /// When it began, by the clock that checks are timed with.
    fn began_at(&self) -> Micros {
        let elapsed = self.began.elapsed().as_micros() as Micros;
        system::now() - elapsed
    }
}

/// How a query uses the flags `IGNORED` and `VENDORED`.
#[derive(Clone, Copy)]
pub struct Classification<'a> {
    /// They decide what matches, so they must be current. Otherwise they only rank.
    pub filters: bool,
    pub git: &'a GitEnvironment,
    /// The query's scope, if the folder asked for is a mount below it.
    pub outer_scope: Option<&'a RawPath>,
}

/// A scope, as current as it could be made.
pub struct SyncedScope {
    pub index: Arc<Index>,
    /// `None` if the index does not hold the scope's contents.
    pub folder: Option<Id>,
    /// How the index may differ from the disk there.
    pub warning: Option<Warning>,
    pub freshness: Freshness,
    /// When its unverified parts were last looked at, if it has any.
    pub checked_at: Option<Micros>,
    /// If its rows may be out of date, the cost of a check that would verify them all.
    pub check_cost: Option<Cost>,
    /// The working trees there whose tracked files are unknown.
    pub damaged: Vec<RawPath>,
}

/// Why the worker checks all of a scope for a query.
#[derive(Clone, Copy, PartialEq)]
enum SubtreeCheck {
    /// There is no watcher.
    Poll,
    /// The watcher's events come late.
    LateEvents,
    /// The rescan has yet to reach it, and stamps are much quicker than that.
    BeforeRescan,
}

/// One query's wait for one scope.
struct Barrier<'a> {
    shared: &'a Shared,
    state: MutexGuard<'a, State>,
    request: &'a SyncRequest<'a>,
    sink: &'a mut dyn Sink,
    scope: &'a RawPath,
    /// The scope, relative to the root.
    relative: &'a RawPath,
    /// The query waits for the jobs up to this one.
    epoch: Epoch,
    /// For all but checks, which have a limit of their own.
    deadline: Option<Instant>,
    /// Keeps the query's `exclude` rules in force until it has taken the index.
    lease: Option<Arc<ExcludeRules>>,
}

/// Waits for the folder at the absolute path `scope`. With `verifies_path`, each folder on the way
/// to it is checked too, watched or not.
pub fn sync(
    shared: &Arc<Shared>,
    scope: &RawPath,
    verifies_path: bool,
    request: &SyncRequest,
    sink: &mut dyn Sink,
) -> Result<SyncedScope, Error> {
    let relative = &RawPath::from(scope.below(&shared.path).unwrap_or_default());
    let mut barrier = Barrier::new(shared, scope, relative, request, sink);
    barrier.state.coverage.last_query = Some(request.began);
    verifier::ensure_running(shared, &mut barrier.state);
    barrier.pass(verifies_path)
}

/// Brings `entries` up to date, and the sizes of `folders` if that is quick; if not, it returns how
/// old those may be. Both lie in the absolute path `scope`, and are relative to the root.
pub fn refresh(
    shared: &Shared,
    scope: &RawPath,
    entries: &[RawPath],
    folders: &[RawPath],
    request: &SyncRequest,
) -> Result<Option<Micros>, Error> {
    let (relative, sink) = (&scope.below(&shared.path).unwrap_or_default().into(), &mut Vec::new());
    let mut barrier = Barrier::new(shared, scope, relative, request, sink);
    if !entries.is_empty() {
        barrier.refresh_entries(entries)?;
    }
    barrier.verify_sizes(folders)
}

impl<'a> Barrier<'a> {
    fn new(
        shared: &'a Shared,
        scope: &'a RawPath,
        relative: &'a RawPath,
        request: &'a SyncRequest<'a>,
        sink: &'a mut dyn Sink,
    ) -> Barrier<'a> {
        let (state, deadline) = (shared.state.lock(), request.deadline());
        Barrier { shared, state, request, sink, scope, relative, epoch: 0, deadline, lease: None }
    }

    fn pass(&mut self, verifies_path: bool) -> Result<SyncedScope, Error> {
        let (shared, request) = (self.shared, self.request);
        let mut is_current = self.wait_for_admission()?;
        let mut is_verified = self.is_read_since_query_began();
        let check = self.choose_subtree_check().filter(|_| !is_verified);
        let had_unwatched = self.state.coverage.unwatched.any_within(self.relative);
        self.post_jobs(verifies_path, check);
        let is_unplugged = shared.is_unplugged(&self.state, &self.state.mounts.table);
        if is_unplugged {
            // The query waits for no job, but the worker must learn of it, to save the index.
            shared.has_work.notify_one();
        }
        let mut checked_at = None;
        if is_current && !is_unplugged {
            self.wait_for_hard_links()?;
            is_current = self.wait_for_changes()?;
        }
        if is_current && !is_unplugged {
            if let Some(check) = check {
                is_verified = self.wait_for_subtree_check(check)?;
            }
            if self.state.coverage.is_polled {
                is_current = is_verified;
            } else if !is_verified {
                checked_at = self.verify(had_unwatched)?;
                is_current = checked_at.is_none_or(|at| request.accepts(at));
            }
        }
        let mut reply = ClassifyReply::default();
        if let Some(wanted) =
            request.classification.filter(|_| self.state.origin.is_some() && !is_unplugged)
        {
            match self.classify(wanted)? {
                Some(classified) => reply = classified,
                None => is_current &= !wanted.filters,
            }
        }

        let mut index = reply.index.unwrap_or_else(|| shared.index.current());
        let is_entered = |&id: &Id| {
            index.is_folder(id) && (id == ROOT || !index.flags(id).intersects(NOT_ENTERED))
        };
        let folder = index.find(self.relative.as_bytes()).filter(is_entered);
        if request.tests_emptiness {
            self.flag_unlisted(&mut index);
        }
        let is_recent = checked_at.is_some() || (self.has_late_events() && !is_verified);
        let may_show_old_rows = checked_at.is_some()
            || (!is_verified && !is_unplugged && request.full_level() > request.level)
            || (!is_verified && !is_unplugged && self.may_miss_writes());
        Ok(SyncedScope {
            index,
            folder,
            warning: (is_unplugged || !is_current).then(|| self.warning(is_unplugged, checked_at)),
            freshness: if is_recent { Freshness::Recent } else { Freshness::Live },
            checked_at,
            check_cost: may_show_old_rows.then(|| self.check_cost()).flatten(),
            damaged: if self.filters() { reply.damaged } else { Vec::new() },
        })
    }

    fn filters(&self) -> bool {
        self.request.classification.is_some_and(|classification| classification.filters)
    }

    /// Waits until the index is loaded, and the query's `exclude` rules are in force.
    fn wait_for_admission(&mut self) -> Result<bool, Error> {
        let lease = self.state.exclusions.request(self.request.excluded)?;
        let lease = &*self.lease.insert(lease);
        let is_ready = |state: &State| {
            state.origin.is_some() && Arc::ptr_eq(state.exclusions.current(), lease)
        };
        if !is_ready(&self.state) {
            self.shared.has_work.notify_one();
        }
        self.shared.wait(&mut self.state, self.deadline, self.request.cancel, self.sink, is_ready)
    }

    /// Queues all that the query must wait for, and takes an epoch.
    fn post_jobs(&mut self, verifies_path: bool, check: Option<SubtreeCheck>) {
        let (shared, scope, filters) = (self.shared, self.relative, self.filters());
        let State { scheduler, coverage, mounts, .. } = &mut *self.state;
        self.epoch = scheduler.epoch;
        listener::drain(shared, scheduler);
        for point in mounts.refresh(&shared.path) {
            scheduler.push_change(&point, ScanFlags::CRAWL, self.epoch);
            shared.index.note_mount(&point);
        }
        if verifies_path || check.is_some() {
            let class = if verifies_path { WorkClass::Changes } else { WorkClass::Checks };
            for step in paths::steps(scope) {
                scheduler.push_name(class, step, ScanFlags::empty(), self.epoch);
            }
            scheduler.push(class, scope.as_bytes(), ScanFlags::empty());
        }
        if check.is_some() {
            // The folders above the scope may hold ignore rules for it.
            for (above, _) in paths::steps(scope).filter(|_| filters) {
                scheduler.push(WorkClass::Checks, above, ScanFlags::LIST);
            }
            coverage.queue_subtree_check(scheduler, scope, self.request.full_level());
        }
        scheduler.epoch += 1;
    }

    /// That of verifying all the scope's rows; `None` if all of it is watched.
    fn check_cost(&mut self) -> Option<Cost> {
        if self.state.scheduler.awaits_rescan(self.relative) || self.may_miss_writes() {
            return Some(Cost::MAX);
        }
        let unwatched = &mut self.state.coverage.unwatched;
        let backlog =
            unwatched.any_within(self.relative).then(|| unwatched.cached_backlog(self.relative));
        Some(backlog??.cost(self.request.full_level()))
    }

    /// A write outside the scope may have gone to a file that has a name in it too.
    fn wait_for_hard_links(&mut self) -> Result<(), Error> {
        let (coverage, epoch) = (&self.state.coverage, self.epoch);
        if self.request.full_level() == CheckLevel::Metadata
            && coverage.is_complete
            && coverage.linked_folders.any_within(self.relative)
        {
            let is_ready = |state: &State| !state.scheduler.has_changed_names(epoch);
            self.wait(&RawPath::default(), self.check_deadline(), is_ready)?;
        }
        Ok(())
    }

    fn wait_for_changes(&mut self) -> Result<bool, Error> {
        let (scope, epoch) = (self.relative, self.epoch);
        self.wait(scope, self.deadline, |it| {
            !it.scheduler.is_busy(WorkClass::Changes, scope, epoch)
        })
    }

    fn wait_for_jobs(&mut self, deadline: Option<Instant>) -> Result<bool, Error> {
        let (scope, epoch) = (self.relative, self.epoch);
        self.wait(scope, deadline, |State { scheduler, .. }| {
            !scheduler.is_busy(WorkClass::Changes, scope, epoch)
                && !scheduler.is_busy(WorkClass::Checks, scope, epoch)
        })
    }

    /// Has the scope classified as the query wants it; `None` if that took too long.
    fn classify(
        &mut self,
        Classification { filters, git, outer_scope }: Classification,
    ) -> Result<Option<ClassifyReply>, Error> {
        let folder = self.scope.clone();
        let reply = match filters {
            true => self.ask(ClassifyTask::Refresh(folder.clone()))?,
            false => Some(ClassifyReply::default()),
        };
        let index = self.shared.index.current();
        let needs_overlay = if filters {
            *git != self.shared.context.git
                || outer_scope.is_some()
                || index
                    .find(self.relative.as_bytes())
                    .is_some_and(|id| overlay::is_all_ignored(&index, id))
        } else {
            overlay::is_in_ignored_repository(&index, self.relative)
        };
        drop(index);
        if reply.is_none() || !needs_overlay {
            return Ok(reply);
        }
        let scope = outer_scope.unwrap_or(self.scope).clone();
        self.ask(ClassifyTask::FlagOverlay(OverlayKey { folder, scope, environment: git.clone() }))
    }

    /// Posts a task, and waits for its reply and for the jobs that it leads to.
    fn ask(&mut self, task: ClassifyTask) -> Result<Option<ClassifyReply>, Error> {
        let (request, scope, epoch) = (ClassifyRequest::new(task), self.relative, self.epoch);
        self.state.classify_requests.push(request.clone());
        let is_done = self.wait(scope, self.deadline, |state| {
            request.reply.get().is_some()
                && !state.scheduler.is_busy(WorkClass::Changes, scope, epoch)
        })?;
        Ok(request.reply.get().filter(|_| is_done).cloned())
    }

    /// Waits for `is_ready`, and meanwhile gives priority to the query's jobs in `scope`.
    fn wait(
        &mut self,
        scope: &RawPath,
        deadline: Option<Instant>,
        is_ready: impl Fn(&State) -> bool,
    ) -> Result<bool, Error> {
        if is_ready(&self.state) {
            return Ok(true);
        }
        let waiter = Waiter { scope: scope.clone(), epoch: self.epoch };
        self.state.scheduler.waiters.push(waiter.clone());
        self.shared.has_work.notify_one();
        let outcome =
            self.shared.wait(&mut self.state, deadline, self.request.cancel, self.sink, is_ready);
        self.state.scheduler.waiters.retain(|other| *other != waiter);
        outcome
    }

    fn check_deadline(&self) -> Option<Instant> {
        deadline(self.request.cancel, Some(self.request.wait_limits.checking))
    }

    /// Flags the folders that await their first listing, in the query's copy of the index. To the
    /// engine, `REMOTE` means that this index does not know a folder's entries.
    fn flag_unlisted(&self, index: &mut Arc<Index>) {
        let scheduler = &self.state.scheduler;
        let find = |path: &RawPath| index.find(path.as_bytes());
        // The running batch may have added folders that have no job yet.
        let running = scheduler.running.iter().flat_map(|batch| &batch.jobs);
        let running = running.filter(|(path, _)| paths::overlap(path, self.relative));
        let running = running.filter_map(|(path, _)| find(path)).filter(|&id| index.is_folder(id));
        let running = running.flat_map(|id| index.children(id).chain([id]));
        let pending = scheduler.queued(self.relative).filter_map(find).chain(running);
        let is_unlisted =
            |&id: &Id| id != ROOT && is_open_folder(index, id) && index.stamp(id).identity == 0;
        for id in pending.filter(is_unlisted).collect::<Vec<_>>() {
            let mut meta = index.meta(id);
            meta.flags |= Flags::REMOTE;
            Arc::make_mut(index).update(id, meta);
        }
    }

    /// Why the scope is not up to date.
    fn warning(&self, is_unplugged: bool, checked_at: Option<Micros>) -> Warning {
        let (State { coverage, mounts, .. }, root) = (&*self.state, &self.shared.path);
        if is_unplugged {
            Warning::Unplugged(
                root.clone(),
                self.shared.save.lock().saved_at.unwrap_or(coverage.as_of),
            )
        } else if self.shared.is_stalled() {
            Warning::Unresponsive(
                mounts.table.containing(root).map_or(root, |it| &it.point).clone(),
            )
        } else if !coverage.is_complete {
            Warning::Indexing(self.scope.clone())
        } else {
            let verified_at = coverage.verified_at(self.relative, self.request.full_level());
            Warning::Unchecked(self.scope.clone(), checked_at.unwrap_or_default().max(verified_at))
        }
    }
}

impl Drop for Barrier<'_> {
    fn drop(&mut self) {
        self.lease = None;
        if self.state.exclusions.can_advance() {
            self.shared.has_work.notify_one();
        }
    }
}

/// The end of `limit` from now, or sooner if the query's own time is running out.
fn deadline(cancel: &CancelToken, limit: Option<Duration>) -> Option<Instant> {
    let remaining =
        cancel.remaining().map(|time| time.saturating_sub(ANSWER_RESERVE.min(time / 4)));
    Instant::now().checked_add(limit.into_iter().chain(remaining).min()?)
}
