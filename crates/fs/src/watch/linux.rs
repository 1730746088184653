//! Watching on Linux: fanotify for each filesystem that allows it, inotify for the rest.
//!
//! Both queue a change's event before the system call that made the change returns. So a query
//! that drains them knows of every change that finished before it.

use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use everfind_query::RawPath;
use rustix::event::{EventfdFlags, PollFd, PollFlags, eventfd, poll};

use super::bound_files::BoundFiles;
use super::fanotify::Fanotify;
use super::inotify::Inotify;
use super::kind::WatcherKind;
use super::{Event, WatchBudget, Watcher};
use crate::disk::{DirStat, Folder};

struct Watchers {
    fanotify: Option<Fanotify>,
    inotify: Inotify,
    bound_files: BoundFiles,
    waker: OwnedFd,
}

/// `None` if no events are wanted or can be had.
pub fn start(
    root: &RawPath,
    kind: WatcherKind,
    budget: &Arc<WatchBudget>,
) -> Option<Box<dyn Watcher>> {
    let fanotify = match kind {
        WatcherKind::Poll => return None,
        WatcherKind::Inotify => None,
        WatcherKind::Auto => Fanotify::new(root),
    };
    let inotify = Inotify::new(budget.clone()).inspect_err(|error| {
        tracing::warn!("no inotify instance ({error}); raise fs.inotify.max_user_instances");
    });
    let waker = eventfd(0, EventfdFlags::CLOEXEC).ok()?;
    Some(Box::new(Watchers {
        fanotify,
        inotify: inotify.ok()?,
        bound_files: BoundFiles::new(root),
        waker,
    }))
}

impl Watcher for Watchers {
    fn name(&self) -> &'static str {
        match self.fanotify.as_ref().is_some_and(Fanotify::is_in_use) {
            true if self.inotify.is_in_use() => "fanotify+inotify",
            true => "fanotify",
            false => "inotify",
        }
    }

    fn is_synchronous(&self) -> bool {
        true
    }

    fn watch(&self, folder: &Folder, stat: &DirStat, path: &RawPath, mount: &RawPath) -> bool {
        let folder = folder.as_fd();
        self.fanotify.as_ref().is_some_and(|marks| marks.watch(folder, stat.device, path, mount))
            || self.inotify.watch(folder, path)
    }

    fn unwatch(&self, path: &RawPath) {
        self.inotify.unwatch(path);
    }

    fn rename(&self, from: &RawPath, to: &RawPath) {
        self.inotify.rename(from, to);
    }

    fn drain(&self, report: &mut dyn FnMut(Event)) {
        self.fanotify.iter().for_each(|fanotify| fanotify.drain(report));
        self.inotify.drain(report);
        self.bound_files.drain(report);
    }

    fn wait(&self) {
        let sources = [self.waker.as_fd(), self.inotify.as_fd()].into_iter();
        let sources = sources.chain(self.fanotify.as_ref().map(AsFd::as_fd));
        let mut sources: Vec<_> =
            sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        let _ = poll(&mut sources, None);
    }

    fn wake(&self) {
        let _ = rustix::io::write(&self.waker, &1_u64.to_ne_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drain_ends_though_events_keep_coming() {
        for kind in [WatcherKind::Inotify, WatcherKind::Auto] {
            let temporary = tempfile::tempdir().unwrap();
            let path = temporary.path().canonicalize().unwrap();
            let root = RawPath::from(path.as_path());
            let watcher = start(&root, kind, &Arc::new(WatchBudget::new(None))).unwrap();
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
