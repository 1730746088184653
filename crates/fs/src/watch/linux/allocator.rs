//! The one allocator of a process. It holds one watch for each folder, whatever roots share it, on
//! at most one inotify instance and two fanotify groups.

use std::mem;
use std::sync::Arc;

use everfind_query::RawPath;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::pool::Pool;
use super::root_watcher::RootWatcher;
use super::upkeep;
use crate::watch::{Usage, Watcher, WatcherKind};

/// How long a wait lasts if nothing can wake it.
const FALLBACK_WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// Starts watchers, and waits for the events of them all.
pub struct Allocator(Arc<Pool>);

impl Allocator {
    /// `cap` bounds fanotify marks and inotify watches together.
    pub fn new(kind: WatcherKind, cap: Option<usize>) -> Allocator {
        Allocator(Arc::new(Pool::new(kind, cap)))
    }

    /// `None` if no events are wanted.
    pub fn watcher(&self, root: &RawPath) -> Option<Box<dyn Watcher>> {
        (self.0.kind != WatcherKind::Poll).then(|| Box::new(RootWatcher::new(&self.0, root)) as _)
    }

    /// Sleeps until some root may have events, or [`Allocator::wake`] is called.
    pub fn wait(&self) {
        let (queues, waker) = (self.0.watches.lock().queues(), self.0.waker());
        let sources = queues.iter().map(|queue| &**queue).chain(waker);
        let mut sources: Vec<_> = sources.map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
        let _ = poll(&mut sources, waker.is_none().then_some(&FALLBACK_WAIT));
        waker.iter().for_each(|waker| _ = rustix::io::read(waker, &mut [0; 8]));
        self.0.watches.lock().read_events();
    }

    /// Ends the current `wait`, or else the next.
    pub fn wake(&self) {
        self.0.wake();
    }

    /// The budget, and what is spent of it.
    pub fn usage(&self) -> Usage {
        self.0.watches.lock().usage()
    }

    /// Whether watches were released or refused since the last call. That also ends a `wait`.
    pub fn take_needs_upkeep(&self) -> bool {
        mem::take(&mut self.0.watches.lock().needs_upkeep)
    }

    /// Gives released watches back to the kernel, and keeps each kind within its share. One thread
    /// at a time may call this.
    pub fn upkeep(&self) {
        let watches = &self.0.watches;
        upkeep::release_closed_roots(watches);
        upkeep::remove_orphans(watches);
        if upkeep::has_many_orphans(&watches.lock()) {
            upkeep::replace_group(watches, || self.wake());
        }
        upkeep::convert_excess(watches);
        // Events were read on the way, and a closed queue lives on while it is waited for.
        self.wake();
    }

    /// Sets the budget by the kernel's limits and what other programs hold now. That takes some
    /// milliseconds.
    pub fn recount(&self) {
        self.0.recount();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::Folder;

    #[test]
    fn a_drain_ends_though_events_keep_coming() {
        for kind in [WatcherKind::Inotify, WatcherKind::Auto] {
            let temporary = tempfile::tempdir().unwrap();
            let path = temporary.path().canonicalize().unwrap();
            let root = RawPath::from(path.as_path());
            let watcher = Allocator::new(kind, None).watcher(&root).unwrap();
            let (folder, table) =
                (Folder::open_root(&root, false).unwrap(), crate::mounts::current());
            let (stat, mount) =
                (folder.stat(b"").unwrap(), &table.containing(&root).unwrap().point);
            assert!(watcher.watch(&folder, &stat, &RawPath::default(), mount));

            let mut heard = 0;
            std::fs::create_dir(path.join("0")).unwrap();
            watcher.drain(&mut |_| {
                heard += 1;
                assert!(heard < 20_000, "{}", watcher.name());
                std::fs::create_dir(path.join(heard.to_string())).unwrap();
            });
            assert!(heard > 0);
        }
    }
}
