//! Folders on Unix: everything is reached from an open folder, so no link is ever followed and no
//! path is too long.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use everfind_query::{Flags, Meta, RawPath, Stamp};
use rayon::prelude::*;
use rustix::fs::{CWD, FileType, Mode, OFlags};
use rustix::io::Errno;

#[cfg(target_os = "linux")]
use super::linux as os;
use super::listing::{DirStat, Listed, Listing, ScanError};
#[cfg(target_os = "macos")]
use super::macos as os;
use super::stat::{Stat, bare_meta};

/// Entries that one thread stats; a larger folder is split between threads.
const STAT_CHUNK: usize = 1024;
/// A path length that one system call accepts on any Unix.
const MAX_SYSCALL_PATH: usize = 1000;
/// An open folder.
pub struct Folder {
    fd: OwnedFd,
    /// Changes can come from another machine, so nothing that the kernel remembers is trusted.
    is_remote: bool,
}

impl Folder {
    /// Opens the folder at an absolute path.
    pub fn open_root(path: &RawPath, is_remote: bool) -> Result<Folder, ScanError> {
        Ok(Folder { fd: open_folder(CWD, path.as_bytes())?, is_remote })
    }

    /// Opens a folder below this one, following no link.
    pub fn open(&self, relative: &RawPath) -> Result<Folder, ScanError> {
        Ok(Folder { fd: open_folder(self.fd.as_fd(), relative.as_bytes())?, ..*self })
    }

    /// Its own metadata. `name` is its name in its parent.
    pub fn stat(&self, name: &[u8]) -> Result<DirStat, ScanError> {
        os::stat(self.fd.as_fd(), b"", self.is_remote)?.dir_stat(name, self.is_remote)
    }

    /// The metadata of a folder below this one, without opening it. The folders on the way must be
    /// known to be no links.
    pub fn stat_below(&self, relative: &RawPath) -> Result<DirStat, ScanError> {
        let (parent, name) = relative.split();
        let stat = match relative.as_bytes() {
            short if short.len() <= MAX_SYSCALL_PATH => {
                os::stat(self.fd.as_fd(), short, self.is_remote)
            }
            _ => os::stat(open_folder(self.fd.as_fd(), parent)?.as_fd(), name, self.is_remote),
        };
        stat?.dir_stat(name, self.is_remote)
    }

    /// The metadata of one name; `None` if it is not there.
    pub fn entry(&self, name: &[u8]) -> Result<Option<Meta>, ScanError> {
        #[cfg(target_os = "macos")]
        if os::is_misspelled(self.fd.as_fd(), name) {
            return Ok(None);
        }
        meta_of(name, os::stat(self.fd.as_fd(), name, self.is_remote), || self.listed_kind(name))
    }

    fn listed_kind(&self, name: &[u8]) -> Flags {
        let mut found = Flags::empty();
        // Reading names moves a descriptor's position, so this needs one of its own.
        let _ = open_folder(self.fd.as_fd(), b"").and_then(|folder| {
            os::read_names(folder.as_fd(), |listed, kind| {
                if listed == name {
                    found = kind_flags(kind);
                }
            })
        });
        found
    }

    /// Whether `a` is still found after a rename to `A`, so that only a listing shows the change.
    pub fn hides_case_changes(&self) -> bool {
        #[cfg(target_os = "linux")]
        return !self.is_remote && os::ignores_case(self.fd.as_fd());
        #[cfg(not(target_os = "linux"))]
        false
    }

    /// Every entry. `heartbeat` is called as the work proceeds.
    pub fn list(&self, heartbeat: &(dyn Fn() + Sync)) -> Result<Listing, ScanError> {
        let mut listing = Listing::default();
        os::read_names(self.fd.as_fd(), |name, kind| {
            if name != b"." && name != b".." {
                let is_folder = kind == FileType::Directory && os::FOLDERS_NEED_NO_STAT;
                listing.push(name, is_folder.then(|| bare_meta(name, Flags::FOLDER)));
                listing.entries.last_mut().expect("it was just added").kind = kind_flags(kind);
            }
            heartbeat();
        })?;
        let Listing { names, entries } = &mut listing;
        let stat_all = |entries: &mut [Listed]| {
            entries.iter_mut().filter(|entry| entry.meta.is_none()).try_for_each(|entry| {
                heartbeat();
                let name = entry.name(names);
                let stat = os::stat(self.fd.as_fd(), name, self.is_remote);
                meta_of(name, stat, || entry.kind).map(|meta| entry.meta = meta)
            })
        };
        // Outside the crawlers' pool, splitting would take the queries' threads.
        if entries.len() > STAT_CHUNK && rayon::current_thread_index().is_some() {
            entries.par_chunks_mut(STAT_CHUNK).try_for_each(stat_all)
        } else {
            stat_all(entries)
        }?;
        Ok(listing)
    }
}

/// What the outcome of `stat` says of an entry. macOS's privacy settings refuse single entries, with
/// `EPERM`, and these keep the kind that their folder's listing gives.
fn meta_of(
    name: &[u8],
    stat: Result<Stat, Errno>,
    listed_kind: impl FnOnce() -> Flags,
) -> Result<Option<Meta>, ScanError> {
    match stat {
        Ok(stat) => Ok(Some(stat.meta(name))),
        Err(Errno::NOENT) => Ok(None),
        Err(Errno::ACCESS) => Err(ScanError::Denied),
        Err(_) => Ok(Some(bare_meta(name, listed_kind()))),
    }
}

fn kind_flags(kind: FileType) -> Flags {
    match kind {
        FileType::Directory => Flags::FOLDER,
        FileType::Symlink => Flags::LINK,
        _ => Flags::empty(),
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
    Ok(stat?.dir_stat(b"", false)?.stamp)
}

/// The metadata of an open file, without the flags that follow from its name.
pub fn meta_of_open(file: &File) -> Option<Meta> {
    os::stat(file.as_fd(), b"", false).ok().map(|stat| stat.meta(b""))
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
        self.open_listed(root, relative, 0)
    }

    /// The same for an entry that was listed with that size. No device or pipe has one, so on Linux,
    /// which has no placeholders either, a size saves a system call.
    pub fn open_listed(&mut self, root: &Path, relative: &[u8], size: u64) -> io::Result<File> {
        let not_regular = || io::Error::new(io::ErrorKind::InvalidInput, "not a regular file");
        if relative.starts_with(b"/") || relative.split_str("/").any(|name| name == b"..") {
            return Err(not_regular());
        }
        let (folder, name) = relative.rsplit_once_str("/").unwrap_or((b"", relative));
        let folder = self.folder(root, folder)?;
        // Merely opening a device can have an effect, so check first, and again in case it was swapped.
        if size == 0 || !cfg!(target_os = "linux") {
            let stat = os::stat(folder, name, false)?;
            if stat.kind != FileType::RegularFile || stat.is_placeholder {
                return Err(not_regular());
            }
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

/// Opens a folder in several steps, if its path is long.
fn descend(from: BorrowedFd, mut path: &[u8], access: OFlags) -> Result<OwnedFd, Errno> {
    let mut reached: Option<OwnedFd> = None;
    loop {
        let from = reached.as_ref().map_or(from, AsFd::as_fd);
        let cut = (path.len() > MAX_SYSCALL_PATH)
            .then(|| path[..MAX_SYSCALL_PATH].iter().rposition(|&byte| byte == b'/'));
        match cut.flatten() {
            Some(cut) => {
                reached = Some(os::open(from, &path[..cut], os::PASS_THROUGH | OFlags::DIRECTORY)?);
                path = &path[cut + 1..];
            }
            None => return os::open(from, path, access | OFlags::DIRECTORY),
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_macos_refuses_to_describe_keeps_its_kind() {
        let temporary = tempfile::tempdir().unwrap();
        let path = resolve(temporary.path()).unwrap();
        std::fs::create_dir(path.join("Mail")).unwrap();
        std::os::unix::fs::symlink("Mail", path.join("link")).unwrap();
        let folder = Folder::open_root(&path.as_path().into(), false).unwrap();
        for (name, kind) in [(b"Mail", Flags::FOLDER), (b"link", Flags::LINK)] {
            let meta = meta_of(name, Err(Errno::PERM), || folder.listed_kind(name));
            assert_eq!(meta.unwrap().unwrap().flags, kind);
        }
    }
}
