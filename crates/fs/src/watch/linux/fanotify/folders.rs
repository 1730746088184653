//! fanotify marks on single folders, which anyone may place since Linux 5.13.
//!
//! A mark can be removed only through its folder. One whose folder has gone out of reach ends with
//! its group, so the marks that are still wanted move to a new group now and then.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::records::{self, DirEntryRef, Record};
use super::sys;
use crate::watch::linux::ids::WatchId;
use crate::watch::linux::kernel_event::{KernelEvent, Name};

const EVENTS: u64 =
    sys::EVENTS | libc::FAN_EVENT_ON_CHILD | libc::FAN_MOVE_SELF | libc::FAN_DELETE_SELF;
/// Before Linux 5.17, the two ends of a rename come as events of their own.
const EVENTS_WITHOUT_RENAME: u64 = EVENTS & !libc::FAN_RENAME | libc::FAN_MOVE;

pub struct FolderMarks {
    pub queue: Arc<OwnedFd>,
    /// The group that the marks are moving out of.
    pub old_queue: Option<Arc<OwnedFd>>,
    events: u64,
}

impl FolderMarks {
    pub fn new() -> io::Result<FolderMarks> {
        Ok(FolderMarks { queue: sys::init()?.into(), old_queue: None, events: EVENTS })
    }

    /// Adds a mark, or finds the one that the folder has.
    pub fn add(&mut self, folder: BorrowedFd) -> io::Result<WatchId> {
        let id = id_at(folder, c"")?;
        match sys::mark(&self.queue, libc::FAN_MARK_ADD, self.events, folder) {
            Err(error) if error.raw_os_error() == Some(libc::EINVAL) => {
                sys::mark(&self.queue, libc::FAN_MARK_ADD, EVENTS_WITHOUT_RENAME, folder)?;
                self.events = EVENTS_WITHOUT_RENAME;
            }
            other => other?,
        }
        if let Some(old) = &self.old_queue {
            let _ = sys::mark(old, libc::FAN_MARK_REMOVE, self.events, folder);
        }
        Ok(id)
    }

    /// Removes the mark if it is on this folder, and says whether it was.
    pub fn remove(&self, id: WatchId, folder: BorrowedFd) -> bool {
        id_at(folder, c"").is_ok_and(|found| found == id)
            && sys::mark(&self.queue, libc::FAN_MARK_REMOVE, self.events, folder).is_ok()
    }

    /// Opens a new group, to which each mark moves when it is added again.
    pub fn open_new_group(&mut self) -> io::Result<()> {
        self.old_queue = Some(std::mem::replace(&mut self.queue, sys::init()?.into()));
        Ok(())
    }

    pub fn drain(&self, report: &mut dyn FnMut(KernelEvent)) {
        for queue in self.old_queue.iter().chain([&self.queue]) {
            let each = |bytes: &[u8]| records::read(bytes).for_each(|it| translate(&it, report));
            if !records::drain(queue, each) {
                report(KernelEvent::Overflow);
            }
        }
    }
}

/// The id under which events name a subfolder, marked or not. It need not be readable.
pub fn id_of(parent: BorrowedFd, name: &[u8]) -> io::Result<WatchId> {
    id_at(parent, &CString::new(name)?)
}

fn id_at(folder: BorrowedFd, name: &CStr) -> io::Result<WatchId> {
    let handle = sys::handle_of(folder, name)?;
    Ok(id(sys::filesystem_id(folder)?, handle.as_bytes()))
}

fn id(filesystem: u64, handle: &[u8]) -> WatchId {
    WatchId::Mark(xxh3_64_with_seed(handle, filesystem))
}

fn translate<'a>(record: &Record<'a>, report: &mut dyn FnMut(KernelEvent)) {
    let name = |it: &DirEntryRef<'a>| Name { folder: id(it.filesystem, it.handle), name: it.name };
    if record.is_folder()
        && let [Some(from), Some(to)] = &record.entries
    {
        return report(KernelEvent::FolderRenamed { from: name(from), to: name(to) });
    }
    for at @ Name { folder, name } in record.entries().map(name) {
        if name != b"." {
            report(KernelEvent::Entry { at, action: record.action() });
            continue;
        }
        // Several events may have merged into this one.
        if record.mask & (libc::FAN_ATTRIB | libc::FAN_MODIFY) != 0 {
            report(KernelEvent::Attributes(Name { folder, name: b"" }));
        }
        if record.mask & libc::FAN_MOVE_SELF != 0 {
            report(KernelEvent::Moved(folder));
        }
        if record.mask & libc::FAN_DELETE_SELF != 0 {
            report(KernelEvent::Ended(folder));
        }
    }
}
