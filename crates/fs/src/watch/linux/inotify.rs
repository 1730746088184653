//! inotify watches on single folders.

use std::collections::HashMap;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::ids::WatchId;
use super::kernel_event::{KernelEvent, Name};
use super::queue_size::max_queued;
use crate::watch::Action;

/// `CLOSE_WRITE` is the only sign of a store through a memory map. `EXCL_UNLINK` is left off, as it
/// would drop the writes to a file that was made with `O_TMPFILE` and then given a name.
const EVENTS: WatchFlags = WatchFlags::CREATE
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::MODIFY)
    .union(WatchFlags::CLOSE_WRITE)
    .union(WatchFlags::ATTRIB)
    .union(WatchFlags::MOVE_SELF)
    .union(WatchFlags::ONLYDIR)
    .union(WatchFlags::DONT_FOLLOW);

/// The folders that were moved away, by cookie, until they arrive.
type Departures = HashMap<u32, (WatchId, Vec<u8>)>;

pub struct Inotify {
    pub queue: Arc<OwnedFd>,
}

impl Inotify {
    pub fn new() -> io::Result<Inotify> {
        Ok(Inotify { queue: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?.into() })
    }

    /// Adds a watch, or finds the one that the folder has.
    pub fn add(&self, folder: BorrowedFd) -> io::Result<WatchId> {
        // Through the handle, the watch is on the very folder to be listed, however long its path.
        let handle = format!("/proc/self/fd/{}/.", folder.as_raw_fd());
        Ok(WatchId::Descriptor(inotify::add_watch(&self.queue, handle, EVENTS)?))
    }

    pub fn remove(&self, descriptor: i32) {
        let _ = inotify::remove_watch(&self.queue, descriptor);
    }

    /// Whether the user has no watch left. It tries one on a folder that is never indexed.
    pub fn is_exhausted(&self) -> bool {
        let trial = inotify::add_watch(&self.queue, "/proc", WatchFlags::DELETE_SELF);
        trial.map(|descriptor| self.remove(descriptor)) == Err(Errno::NOSPC)
    }

    pub fn drain(&self, report: &mut dyn FnMut(KernelEvent)) {
        let mut buffer = [MaybeUninit::uninit(); 32 << 10];
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        let mut departures = Departures::new();
        let mut left = max_queued(&self.queue, size_of::<libc::inotify_event>());
        while left > 0 || !reader.is_buffer_empty() {
            match reader.next() {
                Ok(event) => {
                    left = left.saturating_sub(1);
                    translate(&event, &mut departures, report);
                }
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => break,
                Err(_) => return report(KernelEvent::Overflow),
            }
        }
        for &(folder, ref name) in departures.values() {
            report(KernelEvent::Entry { at: Name { folder, name }, action: Action::Folder });
        }
    }
}

fn translate(
    event: &inotify::Event,
    departures: &mut Departures,
    report: &mut dyn FnMut(KernelEvent),
) {
    let (flags, folder) = (event.events(), WatchId::Descriptor(event.wd()));
    let at = Name { folder, name: event.file_name().map_or(b"", |name| name.to_bytes()) };
    let is_folder = flags.contains(ReadFlags::ISDIR);
    if flags.contains(ReadFlags::QUEUE_OVERFLOW) {
        report(KernelEvent::Overflow);
    } else if flags.contains(ReadFlags::UNMOUNT) {
        report(KernelEvent::Lost(folder));
    } else if flags.contains(ReadFlags::IGNORED) {
        report(KernelEvent::Ended(folder));
    } else if flags.contains(ReadFlags::MOVE_SELF) {
        report(KernelEvent::Moved(folder));
    } else if is_folder && flags.contains(ReadFlags::MOVED_FROM) {
        departures.insert(event.cookie(), (folder, at.name.to_vec()));
    } else if is_folder
        && flags.contains(ReadFlags::MOVED_TO)
        && let Some((folder, ref name)) = departures.remove(&event.cookie())
    {
        report(KernelEvent::FolderRenamed { from: Name { folder, name }, to: at });
    } else if at.name.is_empty()
        || (is_folder && flags.intersects(ReadFlags::ATTRIB | ReadFlags::MODIFY))
    {
        report(KernelEvent::Attributes(at));
    } else {
        let is_close = flags.contains(ReadFlags::CLOSE_WRITE);
        let action = Action::of(is_folder, flags.contains(ReadFlags::MODIFY), is_close);
        report(KernelEvent::Entry { at, action });
    }
}
