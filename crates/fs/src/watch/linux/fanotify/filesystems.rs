//! One fanotify mark for each filesystem, however many folders it has. It needs privilege.
//!
//! The mark reports the whole filesystem, and names each folder by a handle. A handle is turned into
//! the path that the folder has now, so no table of folders is kept.

use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

use everfind_query::RawPath;

use super::mount::MarkedMount;
use super::{records, sys};
use crate::watch::Event;
use crate::watch::linux::ids::RootId;

#[derive(Default)]
pub struct FilesystemMarks {
    /// Open while some root relies on it.
    pub queue: Option<Arc<OwnedFd>>,
    /// The mounts that each root has met, those that could not be marked included.
    mounts: Vec<MarkedMount>,
}

impl FilesystemMarks {
    /// The mount points at which a root has a mark.
    pub fn points_of(&self, owner: RootId) -> impl Iterator<Item = &RawPath> {
        let marked = self.mounts.iter().filter(|it| it.filesystem.is_some());
        marked.filter(move |it| it.owner == owner).map(|it| &it.point)
    }

    /// Whether changes in the folder at `path` in a root are reported from now on.
    pub fn watch(
        &mut self,
        (owner, root): (RootId, &RawPath),
        (folder, path): (BorrowedFd, &RawPath),
        (mount, device): (&RawPath, u64),
    ) -> bool {
        let is_this =
            |it: &MarkedMount| it.owner == owner && it.device == device && it.point == *mount;
        // A mark ends with its filesystem, so it is renewed whenever a mount is entered.
        let is_top = path.0.is_empty() || mount.below(root) == Some(path.as_bytes());
        let is_marked = match self.mounts.iter().find(|it| !is_top && is_this(it)) {
            Some(known) => known.filesystem.is_some(),
            None => {
                let mut marked = MarkedMount::new(owner, root, mount, device);
                marked.filesystem = self.mark(folder, mount, device);
                self.mounts.retain(|other| !is_this(other));
                self.mounts.push_mut(marked).filesystem.is_some()
            }
        };
        // The kernel would spell its path as its first visitor did, and not as the index has it.
        is_marked && !crate::disk::ignores_case(folder)
    }

    /// Marks the filesystem of `folder`, if its handles resolve through `mount`, and returns its id.
    fn mark(&mut self, folder: BorrowedFd, mount: &RawPath, device: u64) -> Option<u64> {
        MarkedMount::open(mount, device).filter(|mount| sys::resolves(folder, mount))?;
        let queue = self.queue.clone().or_else(|| sys::init().ok().map(Arc::new))?;
        let flags = libc::FAN_MARK_ADD | libc::FAN_MARK_FILESYSTEM;
        sys::mark(&queue, flags, sys::EVENTS, folder).ok()?;
        self.queue = Some(queue);
        sys::filesystem_id(folder).ok()
    }

    /// Returns the queue if no other root relies on it. Closing it takes a while.
    pub fn remove_root(&mut self, owner: RootId) -> Option<Arc<OwnedFd>> {
        self.mounts.retain(|it| it.owner != owner);
        self.queue.take_if(|_| self.mounts.iter().all(|it| it.filesystem.is_none()))
    }

    pub fn drain(&mut self, report: &mut dyn FnMut(RootId, Event)) {
        let Some(queue) = &self.queue else { return };
        let is_whole = records::drain(queue, |bytes| {
            self.mounts.retain_mut(|marked| {
                let owner = marked.owner;
                let report = &mut |event: Event| report(owner, event);
                let is_mounted = marked.translate(records::read(bytes), report).is_some();
                if !is_mounted {
                    report(Event::Lost(marked.point.below(&marked.root).unwrap_or_default()));
                }
                is_mounted
            });
        });
        if !is_whole {
            for marked in self.mounts.iter_mut().filter(|it| it.filesystem.is_some()) {
                marked.clear_cache();
                report(marked.owner, Event::Lost(b""));
            }
        }
    }
}
