//! Brings a scope up to date before a query runs.
//!
//! A change that finished before the query began shows in its answer, because an agent often
//! searches for what it has just written. Where no watcher vouches for that, the scope is checked
//! against the disk; and where that takes too long, the answer says so.

use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_index::{Id, Index, ROOT};
use everfind_query::{
    CancelToken, Error, Flags, Freshness, GitEnvironment, PathRule, RawPath, Sink, WaitLimits,
    Warning,
};
use parking_lot::MutexGuard;

use super::diff::BARRED;
use super::queue::Look;
use super::request::{Reply, Request, Task, VariantKey};
use super::state::{Lane, State, Waiter};
use super::variant;
use super::{Root, Shared, listener};
use everfind_fs::paths;

/// How often a wait looks up, to report progress and to see if it was cancelled.
const GLANCE: Duration = Duration::from_millis(50);
/// A remote filesystem that says nothing for this long is taken to hang.
const STALL: Duration = Duration::from_secs(2);
/// The part of a deadline that is kept for answering from what there is.
const RESERVE: Duration = Duration::from_millis(250);

/// What a query needs to be true.
#[derive(Clone, Copy)]
pub struct Demand<'a> {
    /// When it began; a crawl begun since then needs no check.
    pub began: Instant,
    /// Sizes, times and attributes matter, and not only names.
    pub metadata: bool,
    /// `None` if it does not matter what is ignored or vendored.
    pub classification: Option<Classification<'a>>,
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
pub struct Reach {
    pub index: Arc<Index>,
    /// `None` if the index does not hold the scope's contents.
    pub folder: Option<Id>,
    /// How the index may differ from the disk there.
    pub warning: Option<Warning>,
    pub freshness: Freshness,
    /// The working trees there whose tracked files are unknown.
    pub damaged: Vec<RawPath>,
}

impl Root {
    /// Waits for the folder at the absolute path `scope` to be current. `identity` is that of the
    /// folder which is there now.
    pub fn catch_up(
        &self,
        scope: &RawPath,
        identity: Option<u64>,
        demand: &Demand,
        sink: &mut dyn Sink,
    ) -> Result<Reach, Error> {
        let relative = RawPath::from(scope.below(self.path()).unwrap_or_default());
        let reach = self.0.catch_up(scope, &relative, false, demand, sink)?;
        let is_that_folder = |id| {
            identity.is_none_or(|identity| {
                reach.index.stamp(id).identity == identity
                    || reach.index.flags(id).contains(Flags::UNREADABLE)
            })
        };
        if reach.warning.is_some() || reach.folder.is_some_and(is_that_folder) {
            return Ok(reach);
        }
        // Renaming a folder above the root makes no event, nor does a new tree at the old path.
        let mut reach = self.0.catch_up(scope, &relative, true, demand, sink)?;
        // The root could not be opened, as when a folder above it has become a link.
        let is_lost = reach.index.stamp(ROOT).identity == 0
            && !reach.index.flags(ROOT).contains(Flags::UNREADABLE);
        reach.warning = reach.warning.or_else(|| is_lost.then(|| Warning::Absent(scope.clone())));
        Ok(reach)
    }

    /// Whether the index holds the contents of the folder at the absolute path `scope`, or may yet.
    pub fn may_cover(&self, scope: &RawPath) -> bool {
        let Some(relative) = scope.below(self.path()) else { return false };
        let (index, mut folder) = (self.index(), ROOT);
        for (_, name) in paths::steps(&relative.into()) {
            let is_closed = index.flags(folder).intersects(BARRED | Flags::UNREADABLE);
            match index.child(folder, name) {
                Some(child) => folder = child,
                None => return !is_closed,
            }
        }
        folder == ROOT || !index.flags(folder).intersects(BARRED)
    }
}

impl Shared {
    fn catch_up(
        &self,
        scope: &RawPath,
        relative: &RawPath,
        from_the_top: bool,
        demand: &Demand,
        sink: &mut dyn Sink,
    ) -> Result<Reach, Error> {
        let mut state = self.state.lock();
        let until = |wait_limits: Option<Duration>| {
            let deadline =
                demand.cancel.remaining().map(|left| left.saturating_sub(RESERVE.min(left / 4)));
            wait_limits
                .into_iter()
                .chain(deadline)
                .min()
                .and_then(|time| Instant::now().checked_add(time))
        };
        let indexing_ends = until(
            demand.wait_limits.indexing.map(|time| time.saturating_sub(demand.began.elapsed())),
        );
        let mut is_current =
            self.wait(&mut state, indexing_ends, demand.cancel, sink, |state| state.is_loaded)?;

        listener::drain(self, &mut state);
        state.follow_mounts(&self.path);
        state.follow_exclusions(demand.excluded)?;
        let filters = demand.classification.is_some_and(|classification| classification.filters);
        let is_unplugged = state.is_unplugged(&state.mounts);
        let is_crawled_since = state.is_from_scratch && self.started >= demand.began;
        let needs_check = !is_crawled_since && state.needs_check(relative);
        let waiter = Waiter { scope: relative.clone(), epoch: state.epoch };
        if from_the_top || needs_check {
            let lane = if from_the_top { Lane::Changes } else { Lane::Checks };
            for (folder, name) in paths::steps(relative) {
                state.queue(lane).push_name(folder, name, Look::empty(), waiter.epoch);
            }
            state.push(lane, relative.as_bytes(), Look::empty());
        }
        if filters && !is_crawled_since {
            state.push_check_of_rules(relative, &self.index());
        }
        let is_all_checked = needs_check && state.push_check(relative, demand.metadata);
        state.epoch += 1;

        let is_done = |state: &State, lane| !state.is_busy(lane, relative, waiter.epoch);
        let are_both_done =
            |state: &State| is_done(state, Lane::Changes) && is_done(state, Lane::Checks);
        if is_current
            && demand.metadata
            && state.is_complete
            && state.linked_folders.any_within(relative)
        {
            // A write outside the scope may have gone to a file that has a name in it too.
            let everywhere = Waiter { scope: RawPath::default(), ..waiter };
            state.waiters.push(everywhere.clone());
            let outcome = self.wait(
                &mut state,
                until(Some(demand.wait_limits.checking)),
                demand.cancel,
                sink,
                |state| !state.has_changed_names(waiter.epoch),
            );
            state.waiters.retain(|other| *other != everywhere);
            outcome?;
        }
        if is_current && !is_unplugged && !are_both_done(&state) {
            state.waiters.push(waiter.clone());
            self.has_work.notify_one();
            let outcome = self
                .wait(&mut state, indexing_ends, demand.cancel, sink, |state| {
                    is_done(state, Lane::Changes)
                })
                .and_then(|done| {
                    let checking_ends = until(Some(demand.wait_limits.checking));
                    Ok(done
                        && self.wait(
                            &mut state,
                            checking_ends,
                            demand.cancel,
                            sink,
                            are_both_done,
                        )?)
                });
            state.waiters.retain(|other| *other != waiter);
            is_current = outcome?;
        }

        let mut classified = Reply::default();
        if let Some(wanted) = demand.classification.filter(|_| state.is_loaded && !is_unplugged) {
            state.waiters.push(waiter.clone());
            let reply = self.classify(&mut state, scope, wanted, |state, is_ready| {
                let is_ready = |state: &State| is_ready() && is_done(state, Lane::Changes);
                self.wait(state, indexing_ends, demand.cancel, sink, is_ready)
            });
            state.waiters.retain(|other| *other != waiter);
            match reply? {
                Some(reply) => classified = reply,
                None => is_current &= !filters,
            }
        }

        let warning = match () {
            () if is_unplugged => {
                Some(Warning::Unplugged(self.path.clone(), state.saved_at.unwrap_or(state.as_of)))
            }
            () if is_current => None,
            () if self.is_stalled() => {
                let mount =
                    state.mounts.holding(&self.path).map_or(&self.path, |mount| &mount.point);
                Some(Warning::Unresponsive(mount.clone()))
            }
            () if !state.is_complete => Some(Warning::Indexing(scope.clone())),
            () => Some(Warning::Unchecked(scope.clone(), state.true_as_of(demand.metadata))),
        };
        drop(state);
        let index = classified.index.unwrap_or_else(|| self.index());
        let is_entered = |&id: &Id| id == ROOT || !index.flags(id).intersects(BARRED);
        let folder =
            index.find(relative.as_bytes()).filter(|&id| index.is_folder(id)).filter(is_entered);
        let is_late = self.watcher.as_ref().is_some_and(|watcher| !watcher.is_prompt());
        let is_recent = is_late && !is_crawled_since && !is_all_checked;
        let freshness = if is_recent { Freshness::Recent } else { Freshness::Live };
        let damaged = if filters { classified.damaged } else { Vec::new() };
        Ok(Reach { index, folder, warning, freshness, damaged })
    }

    /// Has the folder at the absolute path `folder` classified as the query wants it. `wait` waits
    /// for a condition and for the jobs that the folder has by then, and says if that was in time.
    fn classify(
        &self,
        state: &mut MutexGuard<State>,
        folder: &RawPath,
        Classification { filters, git, outer_scope }: Classification,
        mut wait: impl FnMut(&mut MutexGuard<State>, &dyn Fn() -> bool) -> Result<bool, Error>,
    ) -> Result<Option<Reply>, Error> {
        let mut ask = |task| {
            let request = Request::new(task);
            state.requests.push(request.clone());
            self.has_work.notify_one();
            let is_done = wait(state, &|| request.reply.get().is_some())?;
            Ok(request.reply.get().filter(|_| is_done).cloned())
        };
        let reply =
            if filters { ask(Task::Refresh(folder.clone()))? } else { Some(Reply::default()) };

        let (index, relative) = (self.index(), folder.below(&self.path).unwrap_or_default());
        let needs_variant = if filters {
            *git != self.context.git
                || outer_scope.is_some()
                || index.find(relative).is_some_and(|id| variant::is_all_ignored(&index, id))
        } else {
            variant::is_in_ignored_repository(&index, &relative.into())
        };
        drop(index);
        if reply.is_none() || !needs_variant {
            return Ok(reply);
        }
        let scope = outer_scope.unwrap_or(folder).clone();
        ask(Task::Variant(VariantKey { folder: folder.clone(), scope, environment: git.clone() }))
    }

    /// Waits for `is_ready`, and says whether it came before `ends` or a stall.
    fn wait(
        &self,
        state: &mut MutexGuard<State>,
        ends: Option<Instant>,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
        is_ready: impl Fn(&State) -> bool,
    ) -> Result<bool, Error> {
        let mut next_glance = Instant::now() + GLANCE;
        while !is_ready(state) {
            cancel.check()?;
            if self.is_closed() {
                return Err(Error::Failed(format!(
                    "the index of {} was closed; try again",
                    self.path
                )));
            }
            if ends.is_some_and(|ends| Instant::now() >= ends) || self.is_stalled() {
                return Ok(false);
            }
            self.has_progressed
                .wait_until(state, ends.map_or(next_glance, |ends| ends.min(next_glance)));
            if Instant::now() >= next_glance {
                next_glance = Instant::now() + GLANCE;
                if !state.is_complete {
                    MutexGuard::unlocked(state, || {
                        let entries = self.index().entries();
                        sink.indexing(entries as u64);
                    });
                }
            }
        }
        Ok(true)
    }

    /// Waits for as long as it takes, unless the filesystem hangs.
    pub(super) fn wait_until(
        &self,
        cancel: &CancelToken,
        is_ready: impl Fn(&State) -> bool,
    ) -> Result<(), Error> {
        let is_done = self.wait(&mut self.state.lock(), None, cancel, &mut Vec::new(), is_ready)?;
        is_done
            .then_some(())
            .ok_or_else(|| Error::Unavailable(format!("{} does not respond", self.path)))
    }

    pub(super) fn is_stalled(&self) -> bool {
        self.is_remote && self.last_heard.lock().is_some_and(|at| at.elapsed() > STALL)
    }
}
