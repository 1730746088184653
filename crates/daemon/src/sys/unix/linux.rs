//! The system calls that are particular to Linux.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::io::retry_on_intr;
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::sockopt::socket_option;
use crate::sys::rights::{Rights, Sandbox};

/// The inode number that the kernel gives to the first user namespace.
const FIRST_USER_NAMESPACE: u64 = 0xEFFF_FFFD;

/// The rights that only Linux has.
pub fn rights() -> Rights {
    let namespace = fs::metadata("/proc/self/ns/user").map(|namespace| namespace.ino());
    // SAFETY: these options take no pointer, and only read a number.
    let is_set = |option| unsafe { libc::prctl(option, 0_usize, 0_usize, 0_usize, 0_usize) } > 0;
    let signs = [
        (Sandbox::NoNewPrivileges, is_set(libc::PR_GET_NO_NEW_PRIVS)),
        (Sandbox::Seccomp, is_set(libc::PR_GET_SECCOMP)),
        (Sandbox::UserNamespace, namespace.is_ok_and(|inode| inode != FIRST_USER_NAMESPACE)),
    ];
    Rights {
        sandboxes: signs.into_iter().filter_map(|(sign, shows)| shows.then_some(sign)).collect(),
        capabilities: capabilities(),
        label: Some(fs::read("/proc/self/attr/current").unwrap_or_default()),
        ..Rights::default()
    }
}

fn capabilities() -> u64 {
    const VERSION_3: u32 = 0x2008_0522;
    // The low and the high half of the effective, permitted and inheritable sets.
    let (mut header, mut sets) = ([VERSION_3, 0], [[0_u32; 3]; 2]);
    // SAFETY: both arrays have the layout that this version of the call reads and writes.
    unsafe { libc::syscall(libc::SYS_capget, &raw mut header, &raw mut sets) };
    u64::from(sets[1][0]) << 32 | u64::from(sets[0][0])
}

/// Without the timeout, this would block forever once a stopped daemon's backlog is full.
pub fn connect(path: &Path, timeout: Duration) -> io::Result<UnixStream> {
    let (family, kind) = (AddressFamily::UNIX, SocketType::STREAM);
    let socket = rustix::net::socket_with(family, kind, SocketFlags::CLOEXEC, None)?;
    set_socket_timeout(&socket, Timeout::Send, Some(timeout))?;
    rustix::net::connect(&socket, &SocketAddrUnix::new(path)?)?;
    Ok(socket.into())
}

/// The user and the process at the other end. The process is 0 if it is in another namespace.
pub fn peer(stream: &UnixStream) -> io::Result<(u32, i32)> {
    let nobody = libc::ucred { pid: 0, uid: u32::MAX, gid: u32::MAX };
    let peer = socket_option(stream, libc::SOL_SOCKET, libc::SO_PEERCRED, nobody)?;
    Ok((peer.uid, peer.pid))
}

/// A short path to a folder, valid while it stays open.
pub fn path_of(folder: &File) -> io::Result<PathBuf> {
    Ok(format!("/proc/self/fd/{}", folder.as_raw_fd()).into())
}

/// Tells when a folder, or something in it, is removed or renamed.
pub struct RemovalWatch(OwnedFd);

impl RemovalWatch {
    pub fn new(folder: &Path) -> Option<RemovalWatch> {
        let queue = inotify::init(CreateFlags::CLOEXEC).ok()?;
        let events = WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::MOVE_SELF;
        inotify::add_watch(&queue, folder, events).ok()?;
        Some(RemovalWatch(queue))
    }

    pub fn wait(&self) -> io::Result<()> {
        Ok(retry_on_intr(|| rustix::io::read(&self.0, &mut [0; 4096])).map(drop)?)
    }
}

/// Tells when a process exits.
pub struct ExitWatch(OwnedFd);

impl ExitWatch {
    pub fn new(pid: Pid) -> Option<ExitWatch> {
        pidfd_open(pid, PidfdFlags::empty()).ok().map(ExitWatch)
    }

    pub fn wait(&self, time: Duration) -> bool {
        let time = time.try_into().ok();
        let mut exit = [PollFd::new(&self.0, PollFlags::IN)];
        retry_on_intr(|| poll(&mut exit, time.as_ref())) == Ok(1)
    }
}
