//! The handle to one indexed folder.

use std::sync::Arc;
use std::time::Duration;

use everfind_fs::mounts::{self, MountKind};
use everfind_fs::{paths, watch};
use everfind_index::{Index, ROOT};
use everfind_query::{
    CancelToken, CheckPolicy, Error, Flags, Micros, PathRule, RawPath, Sink, Warning,
};

use crate::contents::ContentIndex;
use crate::coverage::check::Check;
use crate::coverage::level::CheckLevel;
use crate::coverage::watched::Coverage;
use crate::entry::{NOT_ENTERED, is_open_folder};
use crate::journal::Journal;
use crate::priority::balancer::Balancer;
use crate::schedule::scheduler::WorkClass;
use crate::status::RootStatus;
use crate::store::files::MappedFile;
use crate::sync::barrier::{self, SyncRequest, SyncedScope};
use crate::sync::shared::{Context, Origin, Shared, State};
use crate::sync::worker;

/// The longest that a search waits for watches, which it can do without.
const MAX_WATCH_WAIT: Duration = Duration::from_secs(5);

/// Its threads end when it is dropped. Nothing waits for that, as one may be stuck in a mount that
/// hangs.
pub struct Root {
    shared: Arc<Shared>,
    balancer: Arc<Balancer>,
    /// `None` where reading files in the background would not do: over a network, and on Windows,
    /// which lists old sizes and times for a file that is open for writing.
    pub contents: Option<Arc<ContentIndex>>,
    _pin: Arc<str>,
}

impl Root {
    /// Starts on the folder. With [`Origin::Snapshot`] it is crawled only if it has no snapshot.
    pub fn start(
        path: &RawPath,
        context: &Arc<Context>,
        balancer: &Arc<Balancer>,
        excluded: &[PathRule],
        origin: Origin,
    ) -> Result<Root, Error> {
        let shared = Arc::new(Shared::new(path, context, excluded)?);
        let contents = (cfg!(unix) && !shared.is_remote).then(Arc::default);
        let root =
            Root { shared, contents, balancer: balancer.clone(), _pin: context.store.pin(path) };
        root.shared.spawn("worker", move |shared| worker::run(shared, origin))?;
        if root.shared.watcher.is_some() {
            balancer.add(&root.shared)?;
        }
        Ok(root)
    }

    pub fn path(&self) -> &RawPath {
        &self.shared.path
    }

    pub fn index(&self) -> Arc<Index> {
        self.shared.index.current()
    }

    pub fn journal(&self) -> &Journal {
        &self.shared.index.journal
    }

    /// Waits until the first crawl is done and saved. Only from then on do positions in the journal
    /// exist, and outlive the process.
    pub fn wait_for_journal(
        &self,
        request: &SyncRequest,
        sink: &mut dyn Sink,
    ) -> Result<(), Error> {
        let shared = &self.shared;
        let is_saved = |_: &State| {
            let save = shared.save.lock();
            save.saved_at.is_some() || save.error.is_some()
        };
        shared
            .wait(&mut shared.state.lock(), request.deadline(), request.cancel, sink, is_saved)
            .map(drop)
    }

    /// Whether each change in a folder, given relative to the root, has its event at once.
    pub fn has_timely_events(&self, folder: &RawPath) -> bool {
        self.shared.watcher.as_ref().is_some_and(|it| it.is_synchronous()) && self.watches(folder)
    }

    pub fn is_polled(&self) -> bool {
        self.shared.watcher.is_none()
    }

    pub fn is_remote(&self) -> bool {
        self.shared.is_remote
    }

    /// Waits for the folder at the absolute path `scope` to be current. `identity` is that of the
    /// folder which is there now.
    pub fn sync(
        &self,
        scope: &RawPath,
        identity: Option<u64>,
        request: &SyncRequest,
        sink: &mut dyn Sink,
    ) -> Result<SyncedScope, Error> {
        if self.shared.watcher.is_none() {
            return self.sync_verified(scope, identity, request, sink);
        }
        self.wait_for_watches(scope, request);
        let synced = self.sync_verified(scope, identity, request, sink)?;
        let has_unwatched = {
            let unwatched = &self.shared.state.lock().coverage.unwatched;
            !unwatched.is_empty()
                && unwatched.any_within(&scope.below(self.path()).unwrap_or_default().into())
        };
        self.balancer.note_search(scope, request.began, has_unwatched);
        Ok(synced)
    }

    /// Lets the watches arrive that an earlier search of the scope has asked for.
    pub fn wait_for_watches(&self, scope: &RawPath, request: &SyncRequest) {
        // A repeat within one call does not wait for what that call has asked for.
        if request.wait_limits.check != CheckPolicy::Never {
            let left = || request.cancel.remaining().map_or(Duration::MAX, |time| time / 2);
            let limit = || request.wait_limits.checking.min(left()).min(MAX_WATCH_WAIT);
            self.balancer.wait_for(scope, limit);
        }
    }

    /// Passes the barrier, and makes sure that the index is of the folder that is at `scope` now.
    fn sync_verified(
        &self,
        scope: &RawPath,
        identity: Option<u64>,
        request: &SyncRequest,
        sink: &mut dyn Sink,
    ) -> Result<SyncedScope, Error> {
        let synced = barrier::sync(&self.shared, scope, false, request, sink)?;
        let is_same_folder = |id| {
            identity.is_none_or(|identity| synced.index.stamp(id).identity == identity)
                || synced.index.flags(id).contains(Flags::UNREADABLE)
        };
        if synced.warning.is_some() || synced.folder.is_some_and(is_same_folder) {
            return Ok(synced);
        }
        // Renaming a folder above the root makes no event, nor does a new tree at the old path.
        let mut synced = barrier::sync(&self.shared, scope, true, request, sink)?;
        // The root could not be opened, as when a folder above it has become a link.
        if synced.index.stamp(ROOT).identity == 0
            && !synced.index.flags(ROOT).contains(Flags::UNREADABLE)
        {
            synced.warning.get_or_insert_with(|| Warning::Absent(scope.clone()));
        }
        Ok(synced)
    }

    /// Those of the entries, given relative to the root, that `index` is wrong about.
    pub fn changed_entries(
        &self,
        index: &Index,
        entries: &[RawPath],
        request: &SyncRequest,
    ) -> Vec<RawPath> {
        let check = Check {
            index,
            level: request.full_level(),
            state_folders: &self.shared.context.state_folders,
            is_urgent: true,
            is_over: &|| request.cancel.check().is_err(),
        };
        check.changed_entries(entries)
    }

    /// See [`barrier::refresh`].
    pub fn refresh(
        &self,
        scope: &RawPath,
        entries: &[RawPath],
        folders: &[RawPath],
        request: &SyncRequest,
    ) -> Result<Option<Micros>, Error> {
        barrier::refresh(&self.shared, scope, entries, folders, request)
    }

    /// Whether the index holds the contents of the folder at the absolute path `scope`, or may yet.
    pub fn may_cover(&self, scope: &RawPath) -> bool {
        let Some(relative) = scope.below(self.path()) else { return false };
        let (index, mut folder) = (self.index(), ROOT);
        for (_, name) in paths::steps(&relative.into()) {
            match index.child(folder, name) {
                Some(child) => folder = child,
                None => return !index.is_folder(folder) || is_open_folder(&index, folder),
            }
        }
        folder == ROOT || !index.flags(folder).intersects(NOT_ENTERED)
    }

    /// Whether all of a folder, given relative to the root, is watched.
    pub fn watches(&self, folder: &RawPath) -> bool {
        let state = self.shared.state.lock();
        state.coverage.is_complete && !state.coverage.needs_check(&state.scheduler, folder)
    }

    /// Whether its threads run, its snapshot is unaltered, and its filesystem is of the same kind.
    pub fn is_healthy(&self) -> bool {
        let is_remote = mounts::current().kind_at(self.path()) == MountKind::Remote;
        !self.shared.is_closed()
            && self.shared.is_remote == is_remote
            && self.shared.save.lock().file.as_ref().is_none_or(MappedFile::is_intact)
    }

    pub fn is_added(&self) -> bool {
        self.shared.is_added()
    }

    /// Whether it has been crawled, and its last query began at least `time` ago.
    pub fn is_idle_for(&self, time: Duration) -> bool {
        let coverage = &self.shared.state.lock().coverage;
        coverage.is_complete && coverage.last_query.is_some_and(|at| at.elapsed() >= time)
    }

    pub fn set_added(&self) {
        self.shared.set_added();
    }

    /// Waits for the snapshot, which says what drive the root was on.
    pub fn is_unplugged(&self, cancel: &CancelToken) -> Result<bool, Error> {
        self.shared.wait_until(cancel, |state| state.origin.is_some())?;
        Ok(self.is_unplugged_now())
    }

    /// The same, but false while the snapshot is being loaded.
    pub fn is_unplugged_now(&self) -> bool {
        self.shared.is_unplugged(&self.shared.state.lock(), &mounts::current())
    }

    /// All but the warnings.
    pub fn status(&self) -> RootStatus {
        let (index, state, save) =
            (self.index(), self.shared.state.lock(), self.shared.save.lock());
        let checked_at =
            |level| state.coverage.checked_at(&RawPath::default(), level).filter(|&time| time > 0);
        let mut status = RootStatus {
            loaded: true,
            added: self.is_added(),
            indexing: !state.coverage.is_complete || state.scheduler.has_any(WorkClass::Rescan),
            watcher: self.shared.watcher.as_ref().map_or("poll", |it| it.name()).to_owned(),
            changes: save.unsaved_changes(&index) as u64,
            names_checked_at: checked_at(CheckLevel::Names),
            metadata_checked_at: checked_at(CheckLevel::Metadata),
            saved_at: save.saved_at,
            content_files_left: self.contents.as_ref().map_or(0, |it| it.files_left()),
            save_error: save.error.clone(),
            ..RootStatus::of(&index)
        };
        let (Coverage { is_polled, unwatched, .. }, all) = (&state.coverage, &RawPath::default());
        let too_deep = unwatched.paths_within(all).filter(|it| it.0.len() > watch::MAX_PATH_BYTES);
        status.too_deep_folders = too_deep.count() as u64;
        status.unwatched_folders =
            if *is_polled { status.folders } else { unwatched.count_within(all) as u64 };
        status
    }

    /// Returns when the index as it is now has been saved.
    pub fn save(&self, cancel: &CancelToken) -> Result<(), Error> {
        let (shared, save) = (&self.shared, &self.shared.save);
        shared
            .wait_until(cancel, |state| state.coverage.is_complete && !save.lock().is_compacting)?;
        let is_stored =
            save.lock().error.is_none() && shared.context.store.has_snapshot(self.path());
        let index = self.index();
        if is_stored && save.lock().unsaved_changes(&index) == 0 {
            return Ok(());
        }
        drop(index);
        let request = {
            let mut save = save.lock();
            save.requested += 1;
            save.requested
        };
        shared.wake_worker();
        shared.wait_until(cancel, |_| save.lock().attempted >= request)?;
        save.lock().error.clone().map_or(Ok(()), Err)
    }

    /// Lets a running save finish, and makes another if that saves the next start much work.
    pub fn save_if_worthwhile(&self) {
        let (shared, cancel) = (&self.shared, &CancelToken::default());
        let is_complete = shared.state.lock().coverage.is_complete;
        if is_complete && shared.wait_until(cancel, |_| !shared.save.lock().is_compacting).is_ok() {
            // An added drive's entries outlive its unplugging, so a small one is kept exact.
            let (index, share) = (self.index(), if self.is_added() { 10_000 } else { 100 });
            let is_worthwhile = {
                let save = shared.save.lock();
                let has_many = save.unsaved_changes(&index) > index.entries() / share;
                (has_many || self.journal().has_long_replay()) && save.error.is_none()
            };
            if is_worthwhile && !shared.is_stalled() && !self.journal().is_written_elsewhere() {
                let _ = self.save(cancel);
            }
        }
    }

    /// Ends its threads, and keeps it from saving anything more.
    pub fn close(&self) {
        self.shared.close();
        self.contents.iter().for_each(|contents| contents.close());
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.close();
    }
}
