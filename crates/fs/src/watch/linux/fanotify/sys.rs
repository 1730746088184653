//! The system calls for fanotify and file handles, which `rustix` does not wrap.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

use everfind_query::RawPath;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

/// `FAN_RENAME` needs Linux 5.17; an older kernel refuses the mark.
pub const EVENTS: u64 = libc::FAN_CREATE
    | libc::FAN_DELETE
    | libc::FAN_RENAME
    | libc::FAN_MODIFY
    | libc::FAN_CLOSE_WRITE
    | libc::FAN_ATTRIB
    | libc::FAN_ONDIR;

/// Room for a `struct file_handle`: its length, its type and the handle itself.
#[repr(C, align(4))]
pub struct Handle([u8; 8 + libc::MAX_HANDLE_SZ as usize]);

impl Handle {
    /// As an event carries it.
    pub fn as_bytes(&self) -> &[u8] {
        let [a, b, c, d, ..] = self.0;
        &self.0[..8 + u32::from_ne_bytes([a, b, c, d]) as usize]
    }
}

/// Where a folder is now.
pub enum Location {
    At(RawPath),
    /// Somewhere below this folder, at a path too long for the kernel to tell.
    Below(RawPath),
    /// It has been deleted.
    Deleted,
    Unknown,
}

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

pub fn init() -> io::Result<OwnedFd> {
    let flags =
        libc::FAN_CLASS_NOTIF | libc::FAN_CLOEXEC | libc::FAN_NONBLOCK | libc::FAN_REPORT_DFID_NAME;
    // SAFETY: the call takes no pointer, and the descriptor that it returns is ours alone.
    unsafe {
        checked(libc::fanotify_init(flags, libc::O_RDONLY as u32))
            .map(|fd| OwnedFd::from_raw_fd(fd))
    }
}

/// The id that the events of a folder's filesystem carry.
pub fn filesystem_id(folder: BorrowedFd) -> io::Result<u64> {
    Ok(rustix::fs::fstatvfs(folder)?.f_fsid)
}

/// The handle of a name in a folder, or with the empty name that of the folder.
pub fn handle_of(folder: BorrowedFd, name: &CStr) -> io::Result<Handle> {
    let mut handle = Handle([0; _]);
    handle.0[..4].copy_from_slice(&libc::MAX_HANDLE_SZ.to_ne_bytes());
    let (pointer, mut mount_id) = ((&raw mut handle).cast(), 0);
    // SAFETY: the handle has the room that its first field states, and the path is a C string.
    checked(unsafe {
        libc::name_to_handle_at(
            folder.as_raw_fd(),
            name.as_ptr(),
            pointer,
            &raw mut mount_id,
            libc::AT_EMPTY_PATH,
        )
    })?;
    Ok(handle)
}

/// Whether the folder's handle leads back to a path through `mount`. That needs privilege.
pub fn resolves(folder: BorrowedFd, mount: &OwnedFd) -> bool {
    let opened = handle_of(folder, c"").and_then(|mut handle| open(mount, &mut handle));
    opened.is_ok_and(|folder| path_of(folder.as_fd()).is_ok())
}

/// Adds or removes a mark, as `flags` say.
pub fn mark(group: &OwnedFd, flags: u32, events: u64, folder: BorrowedFd) -> io::Result<()> {
    // SAFETY: both descriptors are open, and a null path means the folder itself.
    checked(unsafe {
        libc::fanotify_mark(group.as_raw_fd(), flags, events, folder.as_raw_fd(), std::ptr::null())
    })
    .map(drop)
}

pub fn locate(mount: &OwnedFd, handle: &[u8]) -> Location {
    let mut aligned = Handle([0; _]);
    let Some(room) = aligned.0.get_mut(..handle.len()) else { return Location::Unknown };
    room.copy_from_slice(handle);
    let mut folder = match open(mount, &mut aligned) {
        Ok(folder) => folder,
        Err(error) => {
            let is_gone =
                matches!(error.raw_os_error(), Some(libc::ESTALE | libc::ENOENT | libc::ENOTDIR));
            return if is_gone { Location::Deleted } else { Location::Unknown };
        }
    };
    let mut found: fn(RawPath) -> Location = Location::At;
    loop {
        match path_of(folder.as_fd()) {
            Ok(path) => return found(path),
            Err(Errno::NAMETOOLONG) => found = Location::Below,
            Err(_) => return Location::Unknown,
        }
        match rustix::fs::openat(&folder, "..", OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
            Ok(parent) => folder = parent,
            Err(Errno::NOENT) => return Location::Deleted,
            Err(_) => return Location::Unknown,
        }
    }
}

fn open(mount: &OwnedFd, handle: &mut Handle) -> io::Result<OwnedFd> {
    let flags = libc::O_PATH | libc::O_DIRECTORY | libc::O_CLOEXEC;
    // SAFETY: the kernel reads at most `MAX_HANDLE_SZ` bytes past the header, which `Handle` has.
    // The descriptor that it returns is ours alone.
    unsafe {
        checked(libc::open_by_handle_at(
            mount.as_raw_fd(),
            std::ptr::from_mut(handle).cast(),
            flags,
        ))
        .map(|fd| OwnedFd::from_raw_fd(fd))
    }
}

fn path_of(folder: BorrowedFd) -> Result<RawPath, Errno> {
    let link = rustix::fs::readlink(format!("/proc/self/fd/{}", folder.as_raw_fd()), Vec::new())?;
    Ok(RawPath(link.into_bytes().into()))
}
