//! One fanotify mark for each filesystem, however many folders it has. It needs privilege.
//!
//! The mark reports the whole filesystem, and names each folder by a handle. A handle is turned into
//! the path that the folder has now, so no table of folders is kept.

mod mount;
mod records;
mod sys;

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use everfind_query::RawPath;
use parking_lot::RwLock;
use rustix::io::Errno;

use self::mount::MarkedMount;
use super::Event;
use super::queue_size::max_queued;

pub struct Fanotify {
    fd: OwnedFd,
    root: RawPath,
    /// The mounts met so far, those that could not be marked included.
    mounts: RwLock<Vec<MarkedMount>>,
}

impl Fanotify {
    pub fn new(root: &RawPath) -> Option<Fanotify> {
        Some(Fanotify { fd: sys::init().ok()?, root: root.clone(), mounts: RwLock::default() })
    }

    pub fn is_in_use(&self) -> bool {
        self.mounts.read().iter().any(|marked| marked.filesystem.is_some())
    }

    /// Whether changes in the folder are reported from now on.
    pub fn watch(&self, folder: BorrowedFd, device: u64, path: &RawPath, mount: &RawPath) -> bool {
        // The kernel would spell its path as its first visitor did, and not as the index has it.
        if crate::disk::ignores_case(folder) {
            return false;
        }
        let is_this = |marked: &MarkedMount| marked.device == device && marked.point == *mount;
        // A mark ends with its filesystem, so it is renewed whenever a mount is entered.
        let is_top = path.0.is_empty() || mount.below(&self.root) == Some(path.as_bytes());
        if !is_top && let Some(known) = self.mounts.read().iter().find(|marked| is_this(marked)) {
            return known.filesystem.is_some();
        }
        let mut marked = MarkedMount::new(mount, device);
        // Held until the mount is recorded, so that no event of the new mark is read without it.
        let mut mounts = self.mounts.write();
        marked.filesystem = MarkedMount::open(mount, device)
            .and_then(|mount| sys::mark(&self.fd, folder, &mount).ok());
        let is_marked = marked.filesystem.is_some();
        mounts.retain(|other| !is_this(other));
        mounts.push(marked);
        is_marked
    }

    pub fn drain(&self, report: &mut dyn FnMut(Event)) {
        let mut buffer = [std::mem::MaybeUninit::uninit(); 32 << 10];
        let mut left = max_queued(&self.fd, size_of::<libc::fanotify_event_metadata>());
        while left > 0 {
            match rustix::io::read(&self.fd, &mut buffer) {
                Ok((bytes, _)) => {
                    left = left.saturating_sub(records::read(bytes).count());
                    self.translate(bytes, report);
                }
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => return,
                Err(_) => return report(Event::Lost(b"")),
            }
        }
    }

    fn translate(&self, bytes: &[u8], report: &mut dyn FnMut(Event)) {
        let mut mounts = self.mounts.write();
        if records::read(bytes).any(|record| record.mask & libc::FAN_Q_OVERFLOW != 0) {
            mounts.iter_mut().for_each(MarkedMount::clear_cache);
            return report(Event::Lost(b""));
        }
        mounts.retain_mut(|marked| {
            let is_mounted = marked.translate(records::read(bytes), &self.root, report).is_some();
            if !is_mounted {
                report(Event::Lost(marked.point.below(&self.root).unwrap_or_default()));
            }
            is_mounted
        });
    }
}

impl AsFd for Fanotify {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}
