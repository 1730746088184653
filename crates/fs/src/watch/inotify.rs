//! One inotify watch for each folder, within the budget.

use std::collections::{BTreeMap, HashMap};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use everfind_query::RawPath;
use parking_lot::Mutex;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::queue_size::max_queued;
use super::{Event, MAX_PATH_BYTES, WatchBudget};
use crate::paths;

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

type Descriptor = i32;

pub struct Inotify {
    fd: OwnedFd,
    budget: Arc<WatchBudget>,
    watches: Mutex<Watches>,
}

#[derive(Default)]
struct Watches {
    by_path: BTreeMap<RawPath, Descriptor>,
    /// A folder that is bind-mounted, or in the middle of a move, has several paths and one watch.
    paths: HashMap<Descriptor, Vec<RawPath>>,
}

impl Inotify {
    pub fn new(budget: Arc<WatchBudget>) -> Result<Inotify, Errno> {
        let fd = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        Ok(Inotify { fd, budget, watches: Mutex::default() })
    }

    pub fn is_in_use(&self) -> bool {
        !self.watches.lock().paths.is_empty()
    }

    pub fn watch(&self, folder: BorrowedFd, path: &RawPath) -> bool {
        if path.0.len() > MAX_PATH_BYTES {
            return false;
        }
        // Through the handle, the watch is on the very folder to be listed, however long its path.
        let handle = format!("/proc/self/fd/{}/.", folder.as_raw_fd());
        // Held across the call, or another thread could remove the watch that it returns.
        let mut watches = self.watches.lock();
        let old = watches.by_path.get(path).copied();
        if old.is_none() && self.budget.used() >= self.budget.limit {
            return false;
        }
        let new = inotify::add_watch(&self.fd, handle, EVENTS).ok();
        if new == old {
            return new.is_some();
        }
        if let Some(old) = watches.by_path.remove(path) {
            self.release(&mut watches, old, path);
        }
        let Some(new) = new else { return false };
        if !watches.paths.contains_key(&new) && !self.budget.take() {
            let _ = inotify::remove_watch(&self.fd, new);
            return false;
        }
        watches.paths.entry(new).or_insert_with(|| Vec::with_capacity(1)).push(path.clone());
        watches.by_path.insert(path.clone(), new);
        true
    }

    pub fn unwatch(&self, path: &RawPath) {
        let mut watches = self.watches.lock();
        for (path, descriptor) in paths::take_within(&mut watches.by_path, path) {
            self.release(&mut watches, descriptor, &path);
        }
    }

    pub fn rename(&self, from: &RawPath, to: &RawPath) {
        self.unwatch(to);
        let mut watches = self.watches.lock();
        for (old, descriptor) in paths::take_within(&mut watches.by_path, from) {
            let new = to.join(old.below(from).unwrap_or_default());
            let known = watches.paths.get_mut(&descriptor).into_iter().flatten();
            known.filter(|path| **path == old).for_each(|path| path.clone_from(&new));
            watches.by_path.insert(new, descriptor);
        }
    }

    /// Takes one path from a watch, and ends the watch with its last.
    fn release(&self, watches: &mut Watches, descriptor: Descriptor, path: &RawPath) {
        let Some(paths) = watches.paths.get_mut(&descriptor) else { return };
        paths.retain(|other| other != path);
        if paths.is_empty() {
            watches.paths.remove(&descriptor);
            self.budget.release(1);
            let _ = inotify::remove_watch(&self.fd, descriptor);
        }
    }

    pub fn drain(&self, report: &mut dyn FnMut(Event)) {
        let mut buffer = [MaybeUninit::uninit(); 32 << 10];
        let mut reader = inotify::Reader::new(&self.fd, &mut buffer);
        let mut departures = HashMap::new();
        let mut left = max_queued(&self.fd, size_of::<libc::inotify_event>());
        while left > 0 || !reader.is_buffer_empty() {
            match reader.next() {
                Ok(event) => {
                    left = left.saturating_sub(1);
                    self.translate(&event, &mut departures, report);
                }
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => break,
                Err(_) => return report(Event::Lost(b"")),
            }
        }
        for path in departures.values() {
            let (folder, name) = path.split();
            report(Event::Entry { folder, name, is_folder: true });
        }
    }

    /// `departures` holds the folders that were moved away, by cookie, until they arrive.
    fn translate(
        &self,
        event: &inotify::Event,
        departures: &mut HashMap<u32, RawPath>,
        report: &mut dyn FnMut(Event),
    ) {
        let flags = event.events();
        if flags.intersects(ReadFlags::QUEUE_OVERFLOW) {
            return report(Event::Lost(b""));
        }
        let watches = self.watches.lock();
        let folders = watches.paths.get(&event.wd()).map_or(&[][..], Vec::as_slice);
        let is_folder = flags.contains(ReadFlags::ISDIR);
        for path in folders {
            let folder = path.as_bytes();
            let Some(name) = event.file_name().map(|name| name.to_bytes()) else {
                // A folder's parent reports its removal; only the root's parent is not watched.
                let is_end = flags.intersects(ReadFlags::IGNORED | ReadFlags::MOVE_SELF);
                if flags.contains(ReadFlags::UNMOUNT) || (is_end && folder.is_empty()) {
                    report(Event::Lost(folder));
                } else if flags.contains(ReadFlags::ATTRIB) {
                    report(Event::Folder(folder));
                }
                continue;
            };
            let can_pair = is_folder && folders.len() == 1;
            if can_pair && flags.contains(ReadFlags::MOVED_FROM) {
                departures.insert(event.cookie(), path.join(name));
            } else if can_pair
                && flags.contains(ReadFlags::MOVED_TO)
                && let Some(from) = departures.remove(&event.cookie())
            {
                report(Event::Moved { from, to: path.join(name) });
            } else if is_folder && flags.intersects(ReadFlags::ATTRIB | ReadFlags::MODIFY) {
                report(Event::Folder(path.join(name).as_bytes()));
            } else {
                report(Event::Entry { folder, name, is_folder });
            }
        }
    }
}

impl AsFd for Inotify {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}

impl Drop for Inotify {
    fn drop(&mut self) {
        self.budget.release(self.watches.get_mut().paths.len());
    }
}
