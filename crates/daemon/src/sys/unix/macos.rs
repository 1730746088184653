//! The system calls that are particular to macOS.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::time::Duration;

use rustix::event::kqueue::{self, Event, EventFilter, EventFlags, ProcessEvents, VnodeEvents};
use rustix::io::retry_on_intr;
use rustix::process::Pid;

use super::sockopt::socket_option;
use crate::sys::rights::Rights;

/// Privacy grants and sandbox profiles show only when a folder is opened.
pub fn rights() -> Rights {
    Rights::default()
}

/// A full backlog refuses at once here, so there is nothing to time out.
pub fn connect(path: &Path, _timeout: Duration) -> io::Result<UnixStream> {
    UnixStream::connect(path)
}

/// The user and the process at the other end. The process is 0 if it has hung up.
pub fn peer(stream: &UnixStream) -> io::Result<(u32, i32)> {
    let (mut user, mut group) = (u32::MAX, u32::MAX);
    // SAFETY: both pointers are to live integers of the right type.
    if unsafe { libc::getpeereid(stream.as_raw_fd(), &mut user, &mut group) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((user, socket_option(stream, libc::SOL_LOCAL, libc::LOCAL_PEERPID, 0).unwrap_or(0)))
}

/// A short path to a folder, by its volume and inode.
pub fn path_of(folder: &File) -> io::Result<PathBuf> {
    let folder = folder.metadata()?;
    Ok(format!("/.vol/{}/{}", folder.dev(), folder.ino()).into())
}

/// Tells when a folder is removed or renamed, or its entries change.
pub struct RemovalWatch {
    queue: Queue,
    _folder: File,
}

impl RemovalWatch {
    pub fn new(folder: &Path) -> Option<RemovalWatch> {
        let folder = File::open(folder).ok()?;
        let flags = VnodeEvents::WRITE | VnodeEvents::DELETE | VnodeEvents::RENAME;
        let queue = Queue::new(EventFilter::Vnode { vnode: folder.as_raw_fd(), flags })?;
        Some(RemovalWatch { queue, _folder: folder })
    }

    pub fn wait(&self) -> io::Result<()> {
        self.queue.wait(None).map(drop)
    }
}

/// Tells when a process exits.
pub struct ExitWatch(Queue);

impl ExitWatch {
    pub fn new(pid: Pid) -> Option<ExitWatch> {
        Queue::new(EventFilter::Proc { pid, flags: ProcessEvents::EXIT }).map(ExitWatch)
    }

    pub fn wait(&self, time: Duration) -> bool {
        self.0.wait(Some(time)).unwrap_or(false)
    }
}

/// A kqueue for one kind of event.
struct Queue(OwnedFd);

impl Queue {
    fn new(filter: EventFilter) -> Option<Queue> {
        let queue = kqueue::kqueue().ok()?;
        let change = Event::new(filter, EventFlags::ADD | EventFlags::CLEAR, null_mut());
        let mut none: [Event; 0] = [];
        // SAFETY: a descriptor that the filter names is kept open beside the queue.
        unsafe { kqueue::kevent(&queue, &[change], &mut none, None) }.ok()?;
        Some(Queue(queue))
    }

    fn wait(&self, time: Option<Duration>) -> io::Result<bool> {
        let mut event = [std::mem::MaybeUninit::<Event>::uninit()];
        // SAFETY: as in `new`.
        let wait = || unsafe { kqueue::kevent(&self.0, &[], &mut event, time) }.map(|e| e.0.len());
        Ok(retry_on_intr(wait)? == 1)
    }
}
