//! Makes a query wait until its scope is up to date.
//!
//! A change that finished before the query began shows in its answer, because an agent often
//! searches for what it has just written. Unwatched parts of the scope are checked against the disk;
//! where that takes too long, the answer says so. If nothing is pending, no thread is woken.

use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_fs::paths;
use everfind_index::{Id, Index, ROOT};
use everfind_query::{
    CancelToken, Error, Flags, Freshness, GitEnvironment, PathRule, RawPath, Sink, WaitLimits,
    Warning,
};
use parking_lot::MutexGuard;

use super::listener;
use super::shared::{Origin, Shared, State};
use crate::classify::exclusions::ExcludeRules;
use crate::classify::overlay;
use crate::classify::request::{ClassifyReply, ClassifyRequest, ClassifyTask, OverlayKey};
use crate::coverage::watched::CheckLevel;
use crate::entry::{NOT_ENTERED, is_open_folder};
use crate::scan::job::{Epoch, ScanFlags};
use crate::schedule::scheduler::{Waiter, WorkClass};

/// The part of a query's time that is kept for answering from the index as it stands.
const ANSWER_RESERVE: Duration = Duration::from_millis(250);

/// What a query needs to be up to date.
#[derive(Clone, Copy)]
pub struct SyncRequest<'a> {
    /// When it began; a crawl begun since then needs no check.
    pub began: Instant,
    pub level: CheckLevel,
    /// `None` if it does not matter what is ignored or vendored.
    pub classification: Option<Classification<'a>>,
    /// It might take a folder that has not been listed yet for an empty one.
    pub tests_emptiness: bool,
    pub excluded: &'a [PathRule],
    pub wait_limits: WaitLimits,
    pub cancel: &'a CancelToken,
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
    /// The working trees there whose tracked files are unknown.
    pub damaged: Vec<RawPath>,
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
    shared: &Shared,
    scope: &RawPath,
    verifies_path: bool,
    request: &SyncRequest,
    sink: &mut dyn Sink,
) -> Result<SyncedScope, Error> {
    let relative = &RawPath::from(scope.below(&shared.path).unwrap_or_default());
    let limit = request.wait_limits.indexing.map(|it| it.saturating_sub(request.began.elapsed()));
    let (state, deadline) = (shared.state.lock(), deadline(request.cancel, limit));
    Barrier { shared, state, request, sink, scope, relative, epoch: 0, deadline, lease: None }
        .pass(verifies_path)
}

impl Barrier<'_> {
    fn pass(&mut self, verifies_path: bool) -> Result<SyncedScope, Error> {
        let (shared, request) = (self.shared, self.request);
        let mut is_current = self.wait_for_admission()?;
        let is_verified = self.post_jobs(verifies_path);
        let is_unplugged = shared.is_unplugged(&self.state, &self.state.mounts.table);
        if is_current && !is_unplugged {
            self.wait_for_hard_links()?;
            is_current = self.wait_for_jobs()?;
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
        let has_late_events = shared.watcher.as_ref().is_some_and(|it| !it.is_synchronous());
        Ok(SyncedScope {
            index,
            folder,
            warning: (is_unplugged || !is_current).then(|| self.warning(is_unplugged)),
            freshness: if has_late_events && !is_verified {
                Freshness::Recent
            } else {
                Freshness::Live
            },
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

    /// Queues all that the query must wait for, and takes an epoch. Says whether the whole scope is
    /// then read from the disk, so that the answer does not rest on events.
    fn post_jobs(&mut self, verifies_path: bool) -> bool {
        let (shared, scope, filters) = (self.shared, self.relative, self.filters());
        let State { origin, scheduler, coverage, mounts, .. } = &mut *self.state;
        self.epoch = scheduler.epoch;
        listener::drain(shared, scheduler);
        for point in mounts.refresh(&shared.path) {
            scheduler.push_change(&point, ScanFlags::CRAWL, self.epoch);
        }
        let is_new_crawl = *origin == Some(Origin::Crawl) && shared.started >= self.request.began;
        let needs_check = !is_new_crawl && coverage.needs_check(scheduler, scope);
        if verifies_path || needs_check {
            let class = if verifies_path { WorkClass::Changes } else { WorkClass::Checks };
            for step in paths::steps(scope) {
                scheduler.push_name(class, step, ScanFlags::empty(), self.epoch);
            }
            scheduler.push(class, scope.as_bytes(), ScanFlags::empty());
        }
        if filters && !is_new_crawl {
            // The folders above the scope may hold ignore rules for it.
            let (index, is_rescanning) =
                (shared.index.current(), scheduler.has_any(WorkClass::Rescan));
            for (above, _) in paths::steps(scope) {
                if (is_rescanning || coverage.unwatched.covers(&above.into()))
                    && index.find(above).is_some()
                {
                    scheduler.push(WorkClass::Checks, above, ScanFlags::LIST);
                }
            }
        }
        let checks_all = needs_check && coverage.queue_check(scheduler, scope, self.request.level);
        scheduler.epoch += 1;
        is_new_crawl || checks_all
    }

    /// A write outside the scope may have gone to a file that has a name in it too.
    fn wait_for_hard_links(&mut self) -> Result<(), Error> {
        let (coverage, epoch) = (&self.state.coverage, self.epoch);
        if self.request.level == CheckLevel::Metadata
            && coverage.is_complete
            && coverage.linked_folders.any_within(self.relative)
        {
            let is_ready = |state: &State| !state.scheduler.has_changed_names(epoch);
            self.wait(&RawPath::default(), self.check_deadline(), is_ready)?;
        }
        Ok(())
    }

    fn wait_for_jobs(&mut self) -> Result<bool, Error> {
        let (scope, epoch) = (self.relative, self.epoch);
        let is_done = |state: &State, class| !state.scheduler.is_busy(class, scope, epoch);
        let has_no_changes = |state: &State| is_done(state, WorkClass::Changes);
        let has_no_jobs =
            |state: &State| has_no_changes(state) && is_done(state, WorkClass::Checks);
        Ok(has_no_jobs(&self.state)
            || (self.wait(scope, self.deadline, has_no_changes)?
                && self.wait(scope, self.check_deadline(), has_no_jobs)?))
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
    fn warning(&self, is_unplugged: bool) -> Warning {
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
            Warning::Unchecked(self.scope.clone(), coverage.verified_at(self.request.level))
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
