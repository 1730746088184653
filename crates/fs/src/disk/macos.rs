//! The system calls behind `unix`, on macOS.

use std::ffi::{CString, c_int};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Once;

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::stat::Stat;

/// How to open a folder only to reach what is in it.
pub const PASS_THROUGH: OFlags = OFlags::RDONLY;
/// A folder may be a cloud placeholder, and only `stat` tells.
pub const FOLDERS_NEED_NO_STAT: bool = false;

/// In `st_flags`: the contents are in the cloud.
const SF_DATALESS: u32 = 0x4000_0000;

/// Opens `path`, in which no component may be a link.
pub fn open(from: BorrowedFd, path: &[u8], flags: OFlags) -> Result<OwnedFd, Errno> {
    refuse_downloads();
    let no_links = OFlags::from_bits_retain(libc::O_NOFOLLOW_ANY.cast_unsigned());
    rustix::fs::openat(from, path, flags | OFlags::CLOEXEC | no_links, Mode::empty())
}

/// Stats `path`, or `from` itself if that is empty.
pub fn stat(from: BorrowedFd, path: &[u8], _ask_server: bool) -> Result<Stat, Errno> {
    refuse_downloads();
    let stat = match path {
        b"" => rustix::fs::fstat(from),
        path => rustix::fs::statat(from, path, AtFlags::SYMLINK_NOFOLLOW),
    }?;
    Ok(Stat {
        kind: FileType::from_raw_mode(stat.st_mode),
        permissions: stat.st_mode.into(),
        is_placeholder: stat.st_flags & SF_DATALESS != 0,
        size: stat.st_size.cast_unsigned(),
        blocks: stat.st_blocks.cast_unsigned(),
        device: stat.st_dev.cast_unsigned().into(),
        inode: stat.st_ino,
        has_other_names: stat.st_nlink > 1,
        born: [stat.st_birthtime, stat.st_birthtime_nsec],
        modified: [stat.st_mtime, stat.st_mtime_nsec],
        changed: [stat.st_ctime, stat.st_ctime_nsec],
    })
}

pub fn read_names(folder: BorrowedFd, mut each: impl FnMut(&[u8], FileType)) -> Result<(), Errno> {
    Dir::read_from(folder)?.try_for_each(|entry| {
        entry.map(|entry| each(entry.file_name().to_bytes(), entry.file_type()))
    })
}

/// Whether `name` reaches an entry only because the filesystem ignores case and composition, as
/// the old name does after `a` has been renamed to `A`.
pub fn is_misspelled(folder: BorrowedFd, name: &[u8]) -> bool {
    /// A length, where the name lies counted from that field, its length with the zero, and the name.
    #[repr(C)]
    struct Reply(u32, i32, u32, [u8; 1024]);

    let Ok(asked) = CString::new(name) else { return false };
    let mut request = libc::attrlist {
        bitmapcount: libc::ATTR_BIT_MAP_COUNT,
        reserved: 0,
        commonattr: libc::ATTR_CMN_NAME,
        volattr: 0,
        dirattr: 0,
        fileattr: 0,
        forkattr: 0,
    };
    let mut reply = Reply(0, 0, 0, [0; 1024]);
    // SAFETY: the name ends in a zero, and no more than the reply's size is written to it.
    let result = unsafe {
        let (request, reply) = ((&raw mut request).cast(), (&raw mut reply).cast());
        let options = libc::FSOPT_NOFOLLOW.into();
        libc::getattrlistat(
            folder.as_raw_fd(),
            asked.as_ptr(),
            request,
            reply,
            size_of::<Reply>(),
            options,
        )
    };
    let stored =
        reply.3.get(..(reply.2 as usize).saturating_sub(1)).filter(|_| result == 0 && reply.1 == 8);
    // For a file with several hard links, the name may be that of another link.
    stored.is_some_and(|stored| stored != name && folded(stored) == folded(name))
}

/// A resolved path as the index has it: `/Users/me` for `/System/Volumes/Data/Users/me`.
pub fn through_firmlink(path: PathBuf) -> PathBuf {
    let identity = |path: &Path| path.metadata().map(|found| (found.dev(), found.ino())).ok();
    let short =
        super::firmlinks::through_firmlinks(&path.as_path().into()).map(|short| short.to_path());
    short.filter(|short| identity(short) == identity(&path)).unwrap_or(path)
}

fn folded(name: &[u8]) -> Vec<u8> {
    let mut folded = Vec::new();
    everfind_query::fold(name, everfind_query::Folding::default(), &mut folded);
    folded
}

/// By default, reading a placeholder may download it. From now on that fails instead.
fn refuse_downloads() {
    const MATERIALIZE_DATALESS_FILES: c_int = 3;
    const FOR_THE_PROCESS: c_int = 0;
    const OFF: c_int = 1;
    unsafe extern "C" {
        safe fn setiopolicy_np(kind: c_int, scope: c_int, policy: c_int) -> c_int;
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| _ = setiopolicy_np(MATERIALIZE_DATALESS_FILES, FOR_THE_PROCESS, OFF));
}
