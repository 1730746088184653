//! One indexed folder, and the threads that keep its index equal to the disk.
//!
//! A listener turns events into jobs, and never waits for anything else. One worker takes the jobs
//! in rounds, looks at their folders on all cores, and alone edits the index. A query waits until no
//! job that is older than itself touches its scope, and then takes the index as it stands.

mod catch_up;
mod classifier;
mod classify;
mod diff;
mod hard_links;
mod ignore_walk;
mod listener;
mod moves;
mod queue;
mod request;
mod round;
mod saving;
mod state;
mod variant;
mod visit;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use everfind_index::Index;
use everfind_query::{CancelToken, Error, GitEnvironment, PathRule, RawPath};
use parking_lot::{Condvar, Mutex};

pub use self::catch_up::{Classification, Demand, Reach};
use self::state::State;
use crate::RootStatus;
use crate::store::Store;
use everfind_fs::mounts::{self, Kind};
use everfind_fs::watch::WatcherKind;
use everfind_fs::watch::{self, Budget, Watcher};

/// What all roots share.
pub struct Context {
    pub store: Store,
    pub state_folders: Vec<RawPath>,
    pub watcher: WatcherKind,
    pub git: GitEnvironment,
    pub budget: Arc<Budget>,
}

/// The handle to a root. Its threads end when it is dropped; nothing waits for that, as one may be
/// stuck in a mount that hangs.
pub struct Root(Arc<Shared>);

struct Shared {
    path: RawPath,
    context: Arc<Context>,
    is_remote: bool,
    started: Instant,
    watcher: Option<Box<dyn Watcher>>,
    /// Only the worker edits this, and copies it first if a query holds it.
    index: Mutex<Arc<Index>>,
    state: Mutex<State>,
    /// Wakes the worker.
    has_work: Condvar,
    /// Wakes those who wait for the worker.
    has_progressed: Condvar,
    /// When a remote filesystem last answered the worker; `None` while it asks nothing.
    last_heard: Mutex<Option<Instant>>,
    is_closed: AtomicBool,
}

impl Root {
    /// Starts on the folder: from its snapshot if `from_saved` and there is one, else from nothing.
    pub fn start(
        path: &RawPath,
        context: &Arc<Context>,
        excluded: &[PathRule],
        from_saved: bool,
    ) -> Result<Root, Error> {
        let is_remote = mounts::read_again().kind_at(path) == Kind::Remote;
        let root = Root(Arc::new(Shared {
            path: path.clone(),
            context: context.clone(),
            is_remote,
            started: Instant::now(),
            watcher: (!is_remote)
                .then(|| watch::start(path, context.watcher, &context.budget))
                .flatten(),
            index: Mutex::new(Arc::new(Index::new(path.clone()))),
            state: Mutex::new(State::new(path, excluded, context.store.is_added(path))?),
            has_work: Condvar::new(),
            has_progressed: Condvar::new(),
            last_heard: Mutex::new(None),
            is_closed: AtomicBool::new(false),
        }));
        root.0.spawn("worker", move |shared| worker::run(shared, from_saved))?;
        if root.0.watcher.is_some() {
            root.0.spawn("listener", |shared| listener::run(shared))?;
        }
        Ok(root)
    }

    pub fn path(&self) -> &RawPath {
        &self.0.path
    }

    pub fn index(&self) -> Arc<Index> {
        self.0.index()
    }

    /// Whether it can still be trusted: its threads run, its snapshot is unaltered, and its
    /// filesystem is of the kind that it was.
    pub fn is_sound(&self) -> bool {
        let state = self.0.state.lock();
        !self.0.is_closed()
            && state.backing.as_ref().is_none_or(|backing| backing.is_intact())
            && (self.0.is_remote == (mounts::current().kind_at(self.path()) == Kind::Remote))
    }

    pub fn is_added(&self) -> bool {
        self.0.state.lock().is_added
    }

    pub fn is_unplugged(&self, cancel: &CancelToken) -> Result<bool, Error> {
        self.0.wait_until(cancel, |state| state.is_loaded)?;
        Ok(self.is_known_unplugged())
    }

    /// The same without waiting for the snapshot, which says what drive it was on.
    pub fn is_known_unplugged(&self) -> bool {
        self.0.state.lock().is_unplugged(&mounts::current())
    }

    pub fn mark_as_added(&self) {
        self.0.state.lock().is_added = true;
    }

    /// Whether a watcher follows all of a folder, given relative to the root.
    pub fn follows(&self, folder: &RawPath) -> bool {
        let state = self.0.state.lock();
        state.is_complete && !state.needs_check(folder)
    }

    /// All but the caveats.
    pub fn status(&self) -> RootStatus {
        let (index, state) = (self.index(), self.0.state.lock());
        let mut status = RootStatus {
            loaded: true,
            added: state.is_added,
            indexing: !state.is_complete || state.is_sweeping(),
            watcher: self.0.watcher.as_ref().map_or("poll", |watcher| watcher.name()).to_owned(),
            saved_at: state.saved_at,
            problem: state.problem.clone(),
            ..RootStatus::of(&index)
        };
        let find = |top: &RawPath| Some((index.find(top.as_bytes())?, top.0.len()));
        let mut unwatched: Vec<_> = state.unwatched.tops().filter_map(find).collect();
        drop(state);
        while let Some((folder, length)) = unwatched.pop() {
            status.unwatched_folders += 1;
            status.too_deep_folders += u64::from(length > watch::MAX_PATH_BYTES);
            let inner = index.children(folder).filter(|&id| index.is_folder(id));
            unwatched.extend(inner.map(|id| (id, length + 1 + index.name(id).len())));
        }
        status
    }

    /// Ends its threads, and keeps it from saving anything more.
    pub fn close(&self) {
        self.0.close();
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.close();
    }
}

impl Shared {
    fn index(&self) -> Arc<Index> {
        self.index.lock().clone()
    }

    fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    /// Notes that the filesystem is still answering.
    fn tick(&self) {
        if self.is_remote {
            *self.last_heard.lock() = Some(Instant::now());
        }
    }

    fn close(&self) {
        let _state = self.state.lock();
        self.is_closed.store(true, Ordering::Relaxed);
        self.watcher.iter().for_each(|watcher| watcher.wake());
        self.has_work.notify_all();
        self.has_progressed.notify_all();
    }

    /// Runs `work` on a thread of its own. If it panics, the root is closed, so that nobody waits
    /// for it or trusts it.
    fn spawn(
        self: &Arc<Self>,
        name: &str,
        work: impl FnOnce(&Arc<Shared>) + Send + 'static,
    ) -> Result<(), Error> {
        let shared = self.clone();
        let guarded = move || {
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&shared))).is_err() {
                shared.close();
            }
        };
        let spawned = std::thread::Builder::new().name(name.to_owned()).spawn(guarded);
        spawned.map(drop).map_err(|error| Error::Failed(format!("cannot start a thread: {error}")))
    }
}
