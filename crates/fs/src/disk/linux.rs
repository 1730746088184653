//! The system calls behind `unix`, on Linux.

use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::LazyLock;

use rustix::fs::{
    AtFlags, CWD, FileType, Mode, OFlags, RawDir, ResolveFlags, StatxFlags, StatxTimestamp,
};
use rustix::io::Errno;

use super::stat::Stat;

/// How to open a folder only to reach what is in it.
pub const PASS_THROUGH: OFlags = OFlags::PATH;
/// A folder's type in a listing is all that its parent needs to know.
pub const FOLDERS_NEED_NO_STAT: bool = true;

/// Kernels before 5.6 and some sandboxes lack that call; then paths are opened a component at a
/// time. A sandbox says `EPERM`, as does `O_NOATIME` on another's folder, so this is probed separately.
static HAS_OPENAT2: LazyLock<bool> = LazyLock::new(|| {
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    let opened = rustix::fs::openat2(CWD, "/", flags, Mode::empty(), ResolveFlags::NO_SYMLINKS);
    !matches!(opened, Err(Errno::NOSYS | Errno::PERM))
});

/// WSL1 and kernels before 4.11 lack that call, and older seccomp profiles refuse it.
static HAS_STATX: LazyLock<bool> =
    LazyLock::new(|| rustix::fs::statx(CWD, "/", AtFlags::empty(), StatxFlags::TYPE).is_ok());

/// Opens `path`, in which no component may be a link.
pub fn open(from: BorrowedFd, path: &[u8], flags: OFlags) -> Result<OwnedFd, Errno> {
    if !flags.contains(OFlags::PATH) {
        // Only the owner may leave the accessed time alone.
        match open_no_follow(from, path, flags | OFlags::NOATIME) {
            Err(Errno::PERM) => {}
            result => return result,
        }
    }
    open_no_follow(from, path, flags)
}

fn open_no_follow(from: BorrowedFd, path: &[u8], flags: OFlags) -> Result<OwnedFd, Errno> {
    let flags = flags | OFlags::CLOEXEC | OFlags::NOFOLLOW;
    if *HAS_OPENAT2 {
        return rustix::fs::openat2(from, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS);
    }
    let step = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC | OFlags::NOFOLLOW;
    let (mut reached, mut rest) = (None::<OwnedFd>, path);
    loop {
        let from = reached.as_ref().map_or(from, AsFd::as_fd);
        let Some(cut) = rest.iter().position(|&byte| byte == b'/').filter(|_| rest != b"/") else {
            return rustix::fs::openat(from, rest, flags, Mode::empty());
        };
        reached = Some(rustix::fs::openat(from, &rest[..cut.max(1)], step, Mode::empty())?);
        rest = &rest[cut + 1..];
    }
}

/// Stats `path`, or `from` itself if that is empty. Unless `ask_server`, it never waits for a
/// network or FUSE filesystem, so the point where a hung one is mounted does no harm.
pub fn stat(from: BorrowedFd, path: &[u8], ask_server: bool) -> Result<Stat, Errno> {
    if !*HAS_STATX {
        return stat_without_statx(from, path);
    }
    let sync = if ask_server { AtFlags::STATX_FORCE_SYNC } else { AtFlags::STATX_DONT_SYNC };
    let flags = AtFlags::SYMLINK_NOFOLLOW | AtFlags::NO_AUTOMOUNT | AtFlags::EMPTY_PATH | sync;
    let stat = rustix::fs::statx(from, path, flags, StatxFlags::BASIC_STATS | StatxFlags::BTIME)?;
    let time = |time: StatxTimestamp| [time.tv_sec, time.tv_nsec.into()];
    Ok(Stat {
        kind: FileType::from_raw_mode(stat.stx_mode.into()),
        permissions: stat.stx_mode.into(),
        is_placeholder: false,
        size: stat.stx_size,
        blocks: stat.stx_blocks,
        device: rustix::fs::makedev(stat.stx_dev_major, stat.stx_dev_minor),
        inode: stat.stx_ino,
        has_other_names: stat.stx_nlink > 1,
        born: time(stat.stx_btime),
        modified: time(stat.stx_mtime),
        changed: time(stat.stx_ctime),
    })
}

/// This has no birth time, and the kernel decides whether to ask a server.
#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between processors")]
fn stat_without_statx(from: BorrowedFd, path: &[u8]) -> Result<Stat, Errno> {
    let stat = rustix::fs::statat(from, path, AtFlags::SYMLINK_NOFOLLOW | AtFlags::EMPTY_PATH)?;
    Ok(Stat {
        kind: FileType::from_raw_mode(stat.st_mode),
        permissions: stat.st_mode,
        is_placeholder: false,
        size: stat.st_size as u64,
        blocks: stat.st_blocks as u64,
        device: stat.st_dev as u64,
        inode: stat.st_ino as u64,
        has_other_names: stat.st_nlink > 1,
        born: [0; 2],
        modified: [stat.st_mtime as i64, stat.st_mtime_nsec as i64],
        changed: [stat.st_ctime as i64, stat.st_ctime_nsec as i64],
    })
}

/// Whether a folder finds names in any letter case: on ext4, f2fs and tmpfs if it is flagged so,
/// and on FAT and exFAT, which have no flags, always.
pub fn ignores_case(folder: BorrowedFd) -> bool {
    const FS_CASEFOLD_FL: u32 = 0x4000_0000;
    rustix::fs::ioctl_getflags(folder).map_or_else(
        |_| rustix::fs::fstatfs(folder).is_ok_and(|on| matches!(on.f_type, 0x4d44 | 0x2011_bab0)),
        |flags| flags.bits() & FS_CASEFOLD_FL != 0,
    )
}

pub fn read_names(folder: BorrowedFd, mut each: impl FnMut(&[u8], FileType)) -> Result<(), Errno> {
    let mut buffer = [MaybeUninit::uninit(); 32 << 10];
    let mut entries = RawDir::new(folder, &mut buffer);
    while let Some(entry) = entries.next() {
        let entry = entry?;
        each(entry.file_name().to_bytes(), entry.file_type());
    }
    Ok(())
}
