//! What a root's threads and its queries share, and how they wait for each other.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use everfind_fs::ignore::is_ignore_input;
use everfind_fs::mounts::{self, MountKind, MountTable};
use everfind_fs::watch::{Allocator, Watcher};
use everfind_index::Index;
use everfind_query::{CancelToken, Error, GitEnvironment, PathRule, RawPath, Sink};
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::classify::exclusions::Exclusions;
use crate::classify::request::ClassifyRequest;
use crate::commit::SharedIndex;
use crate::coverage::mounts::{MountTracker, is_unmounted};
use crate::coverage::watched::Coverage;
use crate::schedule::scheduler::Scheduler;
use crate::store::contents::ContentStore;
use crate::store::files::Store;
use crate::store::journals::JournalFiles;
use crate::store::state::SaveState;

/// How often a wait reports progress, and checks whether it was cancelled.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A remote filesystem that is silent for this long is taken to hang.
const STALL_TIMEOUT: Duration = Duration::from_secs(2);

/// What all roots share.
pub struct Context {
    pub store: Store,
    pub contents: ContentStore,
    /// See [`Settings`](crate::Settings) for these two.
    pub is_long_lived: bool,
    pub documents: Option<(PathBuf, PathBuf)>,
    pub state_folders: Vec<RawPath>,
    pub git: GitEnvironment,
    /// The verifiers have used up their share of a core until then.
    pub verifiers_rest_until: Mutex<Instant>,
    pub allocator: Arc<Allocator>,
}

/// Where a root's index came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Snapshot,
    Crawl,
}

/// The parts that a query must see at one instant, to know what it has to wait for.
pub struct State {
    /// `None` until the worker has looked for a snapshot.
    pub origin: Option<Origin>,
    pub scheduler: Scheduler,
    pub coverage: Coverage,
    pub mounts: MountTracker,
    pub exclusions: Exclusions,
    pub classify_requests: Vec<Arc<ClassifyRequest>>,
}

/// `state` is locked before `index` or `save`, never after.
pub struct Shared {
    pub path: RawPath,
    pub context: Arc<Context>,
    pub is_remote: bool,
    pub started: Instant,
    pub watcher: Option<Box<dyn Watcher>>,
    pub index: SharedIndex,
    pub state: Mutex<State>,
    pub save: Mutex<SaveState>,
    /// Wakes the worker.
    pub has_work: Condvar,
    /// Wakes those who wait for the worker.
    pub has_progressed: Condvar,
    /// Wakes the verifier, which otherwise keeps its own time.
    pub has_closed: Condvar,
    /// When a remote filesystem last answered the worker; `None` while it asks nothing.
    last_heartbeat: Mutex<Option<Instant>>,
    is_added: AtomicBool,
    is_closed: AtomicBool,
}

impl Shared {
    pub fn new(
        path: &RawPath,
        context: &Arc<Context>,
        excluded: &[PathRule],
    ) -> Result<Shared, Error> {
        let is_remote = mounts::reload().kind_at(path) == MountKind::Remote;
        let watcher = if is_remote { None } else { context.allocator.watcher(path) };
        let coverage = Coverage::new(watcher.is_none());
        Ok(Shared {
            path: path.clone(),
            context: context.clone(),
            is_remote,
            started: Instant::now(),
            watcher,
            index: SharedIndex::new(Index::new(path.clone())),
            state: Mutex::new(State {
                origin: None,
                scheduler: Scheduler::new(is_ignore_input),
                coverage,
                mounts: MountTracker::new(path),
                exclusions: Exclusions::new(excluded)?,
                classify_requests: Vec::new(),
            }),
            save: Mutex::default(),
            has_work: Condvar::new(),
            has_progressed: Condvar::new(),
            has_closed: Condvar::new(),
            last_heartbeat: Mutex::new(None),
            is_added: context.store.is_added(path).into(),
            is_closed: false.into(),
        })
    }

    pub fn journal_files(&self) -> JournalFiles {
        JournalFiles::new(&self.context.store, &self.path)
    }

    pub fn is_added(&self) -> bool {
        self.is_added.load(Ordering::Relaxed)
    }

    pub fn set_added(&self) {
        self.is_added.store(true, Ordering::Relaxed);
    }

    /// Whether the root was added, and the drive that it was on is no longer mounted.
    pub fn is_unplugged(&self, state: &State, table: &MountTable) -> bool {
        self.is_added() && state.coverage.is_complete && is_unmounted(&state.mounts.drive, table)
    }

    /// Notes that the filesystem is still answering.
    pub fn heartbeat(&self) {
        if self.is_remote {
            *self.last_heartbeat.lock() = Some(Instant::now());
        }
    }

    /// Notes that the worker has stopped asking the filesystem.
    pub fn end_heartbeats(&self) {
        *self.last_heartbeat.lock() = None;
    }

    pub fn is_stalled(&self) -> bool {
        self.is_remote && self.last_heartbeat.lock().is_some_and(|at| at.elapsed() > STALL_TIMEOUT)
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    /// Ends the root's threads, and keeps it from saving anything more.
    pub fn close(&self) {
        let _state = self.state.lock();
        self.is_closed.store(true, Ordering::Relaxed);
        self.watcher.iter().for_each(|watcher| watcher.close());
        self.index.journal.close();
        self.has_work.notify_all();
        self.has_progressed.notify_all();
        self.has_closed.notify_all();
    }

    /// Wakes the worker after a change to `save`. The lock keeps the signal from arriving between
    /// the worker's check for work and its sleep.
    pub fn wake_worker(&self) {
        let _state = self.state.lock();
        self.has_work.notify_one();
    }

    /// Runs `work` on a thread of its own. If it panics, the root is closed, so that nobody waits
    /// for it or trusts it.
    pub fn spawn(
        self: &Arc<Self>,
        name: &str,
        work: impl FnOnce(&Arc<Shared>) + Send + 'static,
    ) -> Result<(), Error> {
        let shared = self.clone();
        let guarded = move || {
            if catch_unwind(AssertUnwindSafe(|| work(&shared))).is_err() {
                shared.close();
            }
        };
        let spawned = std::thread::Builder::new().name(name.to_owned()).spawn(guarded);
        spawned.map(drop).map_err(|error| Error::Thread(error.to_string()))
    }

    /// Waits for `is_ready`, and says whether it came before the deadline or a stall.
    pub fn wait(
        &self,
        state: &mut MutexGuard<State>,
        deadline: Option<Instant>,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
        is_ready: impl Fn(&State) -> bool,
    ) -> Result<bool, Error> {
        let mut next_poll = Instant::now() + POLL_INTERVAL;
        while !is_ready(state) {
            cancel.check()?;
            if self.is_closed() {
                return Err(Error::IndexClosed(self.path.clone()));
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) || self.is_stalled() {
                return Ok(false);
            }
            self.has_progressed.wait_until(state, deadline.unwrap_or(next_poll).min(next_poll));
            if Instant::now() >= next_poll {
                next_poll = Instant::now() + POLL_INTERVAL;
                if !state.coverage.is_complete {
                    MutexGuard::unlocked(state, || {
                        let entries = self.index.current().entries();
                        sink.indexing(entries as u64);
                    });
                }
            }
        }
        Ok(true)
    }

    /// Waits for as long as it takes, unless the filesystem hangs.
    pub fn wait_until(
        &self,
        cancel: &CancelToken,
        is_ready: impl Fn(&State) -> bool,
    ) -> Result<(), Error> {
        let is_done = self.wait(&mut self.state.lock(), None, cancel, &mut Vec::new(), is_ready)?;
        is_done.then_some(()).ok_or_else(|| Error::Unresponsive(self.path.clone()))
    }
}
