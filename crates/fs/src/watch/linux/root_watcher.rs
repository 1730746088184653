//! One root's view of the shared watches.

use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use everfind_query::RawPath;

use super::bound_files::BoundFiles;
use super::fanotify::folders;
use super::ids::{Mechanism, RootId};
use super::pool::Pool;
use super::table::RootEntry;
use super::watches::Watches;
use crate::disk::{DirStat, Folder};
use crate::watch::{Event, MAX_PATH_BYTES, Watch, Watcher, WatcherKind};
use crate::{mounts, paths};

pub struct RootWatcher {
    pool: Arc<Pool>,
    id: RootId,
    root: RawPath,
    bound_files: BoundFiles,
}

impl RootWatcher {
    pub fn new(pool: &Arc<Pool>, root: &RawPath) -> RootWatcher {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let entry = RootEntry { path: root.clone(), ..RootEntry::default() };
        pool.watches.lock().table.roots.insert(id, entry);
        let bound_files = BoundFiles::new(root);
        RootWatcher { pool: pool.clone(), id, root: root.clone(), bound_files }
    }

    /// `None` once it is closed.
    fn entry<'a>(&self, watches: &'a mut Watches) -> Option<&'a mut RootEntry> {
        watches.table.roots.get_mut(&self.id).filter(|entry| !entry.is_closed)
    }

    fn find(&self, watches: &mut Watches, path: &[u8]) -> Option<Watch> {
        if self.entry(watches)?.folders.contains_key(path) {
            return Some(Watch::Folder);
        }
        watches.filesystems.points_of(self.id).next()?;
        let table = mounts::current();
        let mount = &table.containing(&self.root.join(path))?.point;
        watches.filesystems.points_of(self.id).any(|point| point == mount).then_some(Watch::Tree)
    }

    fn watch_filesystem(
        &self,
        folder: &Folder,
        stat: &DirStat,
        path: &RawPath,
        mount: &RawPath,
    ) -> bool {
        let watches = &mut *self.pool.watches.lock();
        let had_queue = watches.filesystems.queue.is_some();
        let (root, folder) = ((self.id, &self.root), (folder.as_fd(), path));
        let is_marked = self.entry(watches).is_some()
            && watches.filesystems.watch(root, folder, (mount, stat.device));
        if is_marked && !had_queue {
            self.pool.wake();
        }
        is_marked
    }

    /// Gives the path this folder's watch, or else none.
    fn watch_folder(
        &self,
        watches: &mut Watches,
        folder: &Folder,
        stat: &DirStat,
        path: &RawPath,
    ) -> bool {
        let is_reachable = match path.as_bytes() {
            b"" => self.entry(watches).is_some(),
            _ => self.find(watches, path.split().0).is_some(),
        };
        let id = (is_reachable && path.0.len() <= MAX_PATH_BYTES)
            .then(|| watches.acquire(folder.as_fd(), stat.stamp.identity))
            .flatten();
        match id {
            Some(id) => watches.table.hold(self.id, path, id),
            None => _ = watches.table.release(self.id, path),
        }
        id.is_some()
    }
}

impl Watcher for RootWatcher {
    fn name(&self) -> &'static str {
        let watches = &mut *self.pool.watches.lock();
        let counts = self.entry(watches).map(|entry| entry.counts).unwrap_or_default();
        let has_marks = counts[Mechanism::Fanotify] > 0
            || watches.filesystems.points_of(self.id).next().is_some();
        match has_marks {
            true if counts[Mechanism::Inotify] > 0 => "fanotify+inotify",
            true => "fanotify",
            false => "inotify",
        }
    }

    fn is_synchronous(&self) -> bool {
        true
    }

    fn watch(&self, folder: &Folder, stat: &DirStat, path: &RawPath, mount: &RawPath) -> bool {
        if self.pool.kind == WatcherKind::Auto && self.watch_filesystem(folder, stat, path, mount) {
            return true;
        }
        self.pool.ensure_counted();
        let watches = &mut *self.pool.watches.lock();
        let is_watched = self.watch_folder(watches, folder, stat, path);
        if !is_watched || !watches.table.removals.is_empty() {
            self.pool.request_upkeep(watches);
        }
        is_watched
    }

    fn unwatch(&self, path: &RawPath) {
        let watches = &mut *self.pool.watches.lock();
        watches.table.release_within(self.id, path);
        // A deleted folder's watch has ended by itself, and can be handed on too.
        if watches.inotify.is_some() || watches.marks.is_some() {
            self.pool.request_upkeep(watches);
        }
    }

    fn rename(&self, from: &RawPath, to: &RawPath) {
        self.pool.watches.lock().table.rename(self.id, from, to);
    }

    fn drain(&self, report: &mut dyn FnMut(Event)) {
        let inbox = {
            let watches = &mut *self.pool.watches.lock();
            watches.read_events();
            let inbox = self.entry(watches).map(|entry| std::mem::take(&mut entry.inbox));
            // Other roots' events have left the kernel's queues too.
            if watches.table.roots.values().any(|it| !it.is_closed && !it.inbox.is_empty()) {
                self.pool.wake();
            }
            inbox
        };
        inbox.unwrap_or_default().report(report);
        self.bound_files.drain(report);
    }

    fn prepare(&self) -> bool {
        self.entry(&mut self.pool.watches.lock()).is_some_and(|entry| !entry.inbox.is_empty())
    }

    fn close(&self) {
        let watches = &mut *self.pool.watches.lock();
        if let Some(entry) = self.entry(watches) {
            entry.is_closed = true;
            self.pool.request_upkeep(watches);
        }
    }

    fn watch_on(&self, path: &RawPath) -> Option<Watch> {
        self.find(&mut self.pool.watches.lock(), path.as_bytes())
    }

    fn reserve(&self, root: &Folder, path: &RawPath) -> bool {
        let Ok(folder) = root.open(path) else { return false };
        let Ok(stat) = folder.stat(b"") else { return false };
        let watches = &mut *self.pool.watches.lock();
        // A scan may have watched a newer folder at the path since this one was opened.
        self.find(watches, path.as_bytes()).is_some()
            || self.watch_folder(watches, &folder, &stat, path)
    }

    fn release(&self, path: &RawPath) -> bool {
        let watches = &mut *self.pool.watches.lock();
        let is_leaf = |entry: &mut RootEntry| paths::within(&entry.folders, path).nth(1).is_none();
        self.entry(watches).is_some_and(is_leaf) && watches.table.release(self.id, path)
    }

    fn watch_attributes(&self, root: &Folder, path: &RawPath) -> bool {
        if path.0.is_empty() || self.pool.watches.lock().marks.is_none() {
            return false;
        }
        let (parent, name) = path.split();
        let Ok(parent) = root.open(&parent.into()) else { return false };
        let Ok(id) = folders::id_of(parent.as_fd(), name) else { return false };
        self.entry(&mut self.pool.watches.lock())
            .is_some_and(|entry| entry.unentered.insert(path.clone(), id) != Some(id))
    }
}

impl Drop for RootWatcher {
    fn drop(&mut self) {
        self.close();
    }
}
