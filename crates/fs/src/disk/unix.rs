//! Folders on Unix: everything is reached from an open folder, so no link is ever followed and no
//! path is too long.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use everfind_query::{Flags, Meta, Micros, RawPath, Stamp};
use rayon::prelude::*;
use rustix::fs::{CWD, FileType, Mode, OFlags};
use rustix::io::Errno;
use xxhash_rust::xxh3::xxh3_64;

#[cfg(target_os = "linux")]
use super::linux as os;
#[cfg(target_os = "macos")]
use super::macos as os;
use super::{DirStat, HARD_LINKED, Listed, Listing, ScanError, WRITTEN_SINCE_LINKED};
use crate::system;

/// Entries that one thread looks at; a larger folder is shared out.
const SHARE: usize = 1024;
/// A path that one system call takes on any Unix.
const STRETCH: usize = 1000;
/// A second change within this many microseconds may leave a folder's times as they were.
const CLOCK_TICK: u64 = 50_000;

/// What `stat` says, in the same form on every Unix. Times are seconds and nanoseconds.
pub(super) struct Stat {
    pub kind: FileType,
    pub is_writable: bool,
    /// The data is in the cloud, and a look inside would fetch it.
    pub is_placeholder: bool,
    pub size: u64,
    pub device: u64,
    pub inode: u64,
    pub has_other_names: bool,
    pub born: [i64; 2],
    pub modified: [i64; 2],
    pub changed: [i64; 2],
}

/// An open folder.
pub struct Folder {
    fd: OwnedFd,
    /// Changes can come from another machine, so nothing that the kernel remembers is trusted.
    is_remote: bool,
}

impl Folder {
    pub fn open_root(path: &RawPath, is_remote: bool) -> Result<Folder, ScanError> {
        Ok(Folder { fd: open_folder(CWD, path.as_bytes())?, is_remote })
    }

    pub fn open(&self, relative: &RawPath) -> Result<Folder, ScanError> {
        Ok(Folder { fd: open_folder(self.fd.as_fd(), relative.as_bytes())?, ..*self })
    }

    pub fn stat(&self, name: &[u8]) -> Result<DirStat, ScanError> {
        os::stat(self.fd.as_fd(), b"", self.is_remote)?.stat(name, self.is_remote)
    }

    /// The facts of a folder below this one, without opening it. The folders on the way must be
    /// known to be no links.
    pub fn stat_below(&self, relative: &RawPath) -> Result<DirStat, ScanError> {
        let (parent, name) = relative.split();
        let stat = match relative.as_bytes() {
            short if short.len() <= STRETCH => os::stat(self.fd.as_fd(), short, self.is_remote),
            _ => os::stat(open_folder(self.fd.as_fd(), parent)?.as_fd(), name, self.is_remote),
        };
        stat?.stat(name, self.is_remote)
    }

    /// The metadata of one name; `None` if it is not there.
    pub fn entry(&self, name: &[u8]) -> Result<Option<Meta>, ScanError> {
        #[cfg(target_os = "macos")]
        if os::is_misspelled(self.fd.as_fd(), name) {
            return Ok(None);
        }
        self.listed_entry(name)
    }

    fn listed_entry(&self, name: &[u8]) -> Result<Option<Meta>, ScanError> {
        match os::stat(self.fd.as_fd(), name, self.is_remote) {
            Ok(stat) => Ok(Some(stat.meta(name))),
            Err(Errno::NOENT) => Ok(None),
            Err(Errno::ACCESS) => Err(ScanError::Denied),
            Err(_) => Ok(Some(bare_meta(name, Flags::empty()))),
        }
    }

    /// Whether `a` is still found after a rename to `A`, so that only a listing shows the change.
    pub fn hides_case_changes(&self) -> bool {
        #[cfg(target_os = "linux")]
        return !self.is_remote && os::ignores_case(self.fd.as_fd());
        #[cfg(not(target_os = "linux"))]
        false
    }

    /// Every entry. `tick` is called as the work goes on.
    pub fn list(&self, tick: &(dyn Fn() + Sync)) -> Result<Listing, ScanError> {
        let mut listing = Listing::default();
        os::read_names(self.fd.as_fd(), |name, kind| {
            if name != b"." && name != b".." {
                let is_folder = kind == FileType::Directory && os::FOLDERS_NEED_NO_STAT;
                listing.push(name, is_folder.then(|| bare_meta(name, Flags::FOLDER)));
            }
            tick();
        })?;
        let Listing { names, entries } = &mut listing;
        let look = |entries: &mut [Listed]| {
            entries.iter_mut().filter(|entry| entry.meta.is_none()).try_for_each(|entry| {
                tick();
                self.listed_entry(entry.name(names)).map(|meta| entry.meta = meta)
            })
        };
        // Outside the crawlers' pool, sharing would take the queries' threads.
        if entries.len() > SHARE && rayon::current_thread_index().is_some() {
            entries.par_chunks_mut(SHARE).try_for_each(look)
        } else {
            look(entries)
        }?;
        Ok(listing)
    }
}

impl AsFd for Folder {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}

/// A path as scopes are spelled: absolute, with links resolved.
pub fn resolve(path: &Path) -> io::Result<std::path::PathBuf> {
    let path = path.canonicalize();
    #[cfg(target_os = "macos")]
    let path = path.map(os::through_firmlink);
    path
}

/// The stamp of the folder at an absolute path.
pub fn stamp_of(path: &RawPath) -> Result<Stamp, ScanError> {
    let stat = match os::stat(CWD, path.as_bytes(), false) {
        Err(Errno::NAMETOOLONG) => os::stat(open_folder(CWD, path.as_bytes())?.as_fd(), b"", false),
        other => other,
    };
    Ok(stat?.stat(b"", false)?.stamp)
}

/// Opens files for reading, and is quickest for a run of them in one folder.
#[derive(Default)]
pub struct Opener {
    /// The root and the folder of the last file.
    last: Option<(PathBuf, Vec<u8>, OwnedFd)>,
}

impl Opener {
    /// Opens the regular file at `relative` below the folder `root`. It follows no link below
    /// `root`, leaves the accessed time alone where it may, and never blocks on a pipe.
    pub fn open(&mut self, root: &Path, relative: &[u8]) -> io::Result<File> {
        let not_regular = || io::Error::new(io::ErrorKind::InvalidInput, "not a regular file");
        if relative.starts_with(b"/") || relative.split_str("/").any(|name| name == b"..") {
            return Err(not_regular());
        }
        let (folder, name) = relative.rsplit_once_str("/").unwrap_or((b"", relative));
        let folder = self.folder(root, folder)?;
        // Merely opening a device can have an effect, so look first; and again, in case of a swap.
        let stat = os::stat(folder, name, false)?;
        if stat.kind != FileType::RegularFile || stat.is_placeholder {
            return Err(not_regular());
        }
        let access = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY;
        let file = File::from(os::open(folder, name, access)?);
        if file.metadata()?.is_file() { Ok(file) } else { Err(not_regular()) }
    }

    fn folder(&mut self, root: &Path, folder: &[u8]) -> io::Result<BorrowedFd<'_>> {
        let known = self.last.take().filter(|last| last.0.as_os_str() == root && last.1 == folder);
        let known = match known {
            Some(known) => known,
            None => {
                let access = os::PASS_THROUGH | OFlags::DIRECTORY | OFlags::CLOEXEC;
                let mut handle = rustix::fs::open(root, access, Mode::empty())?;
                if !folder.is_empty() {
                    handle = descend(handle.as_fd(), folder, os::PASS_THROUGH)?;
                }
                (root.to_owned(), folder.to_owned(), handle)
            }
        };
        Ok(self.last.insert(known).2.as_fd())
    }
}

fn open_folder(from: BorrowedFd, path: &[u8]) -> Result<OwnedFd, Errno> {
    descend(from, if path.is_empty() { b"." } else { path }, OFlags::RDONLY)
}

/// Opens a folder a stretch of its path at a time.
fn descend(from: BorrowedFd, mut path: &[u8], access: OFlags) -> Result<OwnedFd, Errno> {
    let mut reached: Option<OwnedFd> = None;
    loop {
        let from = reached.as_ref().map_or(from, AsFd::as_fd);
        let cut =
            (path.len() > STRETCH).then(|| path[..STRETCH].iter().rposition(|&byte| byte == b'/'));
        match cut.flatten() {
            Some(cut) => {
                reached = Some(os::open(from, &path[..cut], os::PASS_THROUGH | OFlags::DIRECTORY)?);
                path = &path[cut + 1..];
            }
            None => return os::open(from, path, access | OFlags::DIRECTORY),
        }
    }
}

fn bare_meta(name: &[u8], mut flags: Flags) -> Meta {
    flags.set(Flags::HIDDEN, name.starts_with(b"."));
    Meta { flags, size: 0, modified: Meta::UNKNOWN_TIME }
}

fn micros([seconds, nanoseconds]: [i64; 2]) -> Micros {
    seconds.saturating_mul(1_000_000).saturating_add(nanoseconds / 1000)
}

fn digest(numbers: [i64; 4]) -> u64 {
    xxh3_64(numbers.map(i64::to_le_bytes).as_flattened()).max(1)
}

impl Stat {
    fn meta(&self, name: &[u8]) -> Meta {
        let is_folder = self.kind == FileType::Directory;
        let mut flags = bare_meta(name, Flags::empty()).flags;
        flags.set(Flags::FOLDER, is_folder);
        flags.set(Flags::LINK, self.kind == FileType::Symlink);
        flags.set(Flags::READ_ONLY, !self.is_writable);
        flags.set(Flags::OFFLINE, self.is_placeholder);
        flags.set(Flags::SKIPPED, self.is_placeholder && is_folder);
        if self.has_other_names && !is_folder {
            flags |= HARD_LINKED;
            flags.set(WRITTEN_SINCE_LINKED, self.modified == self.changed);
        }
        Meta { flags, size: self.size, modified: micros(self.modified) }
    }

    fn stat(&self, name: &[u8], is_remote: bool) -> Result<DirStat, ScanError> {
        if self.kind != FileType::Directory {
            return Err(ScanError::Gone);
        }
        // Coarse times are FAT's, which keeps no time of change, and for its top folder none at all.
        let is_coarse = self.changed[1] % 10_000_000 == 0;
        let is_settled =
            !is_remote && !is_coarse && system::now().abs_diff(micros(self.changed)) > CLOCK_TICK;
        let [[a, b], [c, d], [e, f]] = [self.changed, self.modified, self.born];
        let stamp = Stamp {
            identity: digest([self.device.cast_signed(), self.inode.cast_signed(), e, f]),
            version: if is_settled { digest([a, b, c, d]) } else { 0 },
        };
        Ok(DirStat { meta: self.meta(name), stamp, device: self.device })
    }
}

impl From<Errno> for ScanError {
    fn from(error: Errno) -> ScanError {
        match error {
            Errno::NOENT | Errno::NOTDIR | Errno::LOOP => ScanError::Gone,
            Errno::ACCESS | Errno::PERM => ScanError::Denied,
            _ => ScanError::Failed,
        }
    }
}
