//! Opens a path, and makes sure of where it led.
//!
//! Windows opens by whole paths, ignores case and follows junctions on the way. So whatever is
//! opened must then report the very path that was asked for; otherwise it counts as gone.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};

use everfind_query::{Flags, RawPath};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_NO_RECALL, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_GENERIC_READ, FILE_READ_ATTRIBUTES, GetFinalPathNameByHandleW,
};

use super::entry::placeholder;
use super::win32::verbatim;
use crate::disk::attributes::PLACEHOLDER;

/// Opens files for reading.
#[derive(Default)]
pub struct Opener(());

impl Opener {
    /// Opens the regular file at `relative` below the folder `root`. It follows no link below
    /// `root`, and opens no cloud placeholder.
    pub fn open(&mut self, root: &Path, relative: &[u8]) -> io::Result<File> {
        open_beneath(root, relative)
    }

    /// The same for an entry that was listed with that size.
    pub fn open_listed(&mut self, root: &Path, relative: &[u8], _size: u64) -> io::Result<File> {
        open_beneath(root, relative)
    }
}

fn open_beneath(root: &Path, relative: &[u8]) -> io::Result<File> {
    let not_regular = || io::Error::new(ErrorKind::InvalidInput, "not a regular file");
    // A colon would name a stream.
    let is_odd = |name: &[u8]| {
        matches!(name, b"" | b"." | b"..") || name.iter().any(|byte| b":/".contains(byte))
    };
    if relative.split(|byte| *byte == b'\\').any(is_odd) {
        return Err(not_regular());
    }
    let root =
        root.canonicalize().map_or_else(|_| verbatim(&root.into()), |root| root.as_path().into());
    let path = root.join(relative);
    if placeholder(&path).is_some() {
        return Err(not_regular());
    }
    let file = open(&path, FILE_GENERIC_READ)?;
    let found = file.metadata()?;
    if !found.is_file() || found.file_attributes() & PLACEHOLDER != 0 || !is_at(&file, &path) {
        return Err(not_regular());
    }
    if found.file_attributes() & Flags::LINK.bits() == 0 {
        return Ok(file);
    }
    // A reparse point that is no link, such as a deduplicated file, has its data only when followed.
    let file = File::open(path.to_path())?;
    if is_at(&file, &path) { Ok(file) } else { Err(not_regular()) }
}

/// The path with links resolved, in its own letter case and long names.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let resolved = RawPath::from(path.canonicalize()?.as_path());
    let plain = match resolved.as_bytes() {
        [b'\\', b'\\', b'?', b'\\', local @ ..] if local.get(1) == Some(&b':') => local.into(),
        other => {
            other.strip_prefix(br"\\?\UNC").map_or(other.into(), |share| [b"\\", share].concat())
        }
    };
    Ok(RawPath(plain.into()).to_path())
}

/// Opens the last component itself, even if it is a link. Others may still rename or delete it.
pub fn open(path: &RawPath, access: u32) -> io::Result<File> {
    let flags =
        FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_OPEN_NO_RECALL;
    File::options()
        .access_mode(access | FILE_READ_ATTRIBUTES)
        .custom_flags(flags)
        .open(path.to_path())
}

/// Whether the file has that path. Some virtual drives cannot tell. They have no junctions either.
pub fn is_at(file: &File, path: &RawPath) -> bool {
    final_path(file).is_none_or(|found| found.below(path).is_some_and(<[u8]>::is_empty))
}

pub fn final_path(file: &File) -> Option<RawPath> {
    let mut units = vec![0; 512];
    loop {
        // SAFETY: the handle is open, and the buffer has that many units.
        let length = unsafe {
            GetFinalPathNameByHandleW(
                file.as_raw_handle(),
                units.as_mut_ptr(),
                units.len() as u32,
                0,
            )
        };
        match length as usize {
            0 => return None,
            needed if needed >= units.len() => units.resize(needed + 1, 0),
            length => return Some(Path::new(&OsString::from_wide(&units[..length])).into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_and_a_drive_get_their_verbatim_forms() {
        let verbatim = |path: &str| verbatim(&path.as_bytes().into()).to_string();
        assert_eq!(verbatim(r"\\server\share\a"), r"\\?\UNC\server\share\a");
        assert_eq!(verbatim(r"C:\"), r"\\?\C:\");
    }

    #[test]
    fn only_a_plain_file_below_the_root_is_opened() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("d")).unwrap();
        std::fs::write(root.path().join("f"), "").unwrap();
        assert!(open_beneath(root.path(), b"f").is_ok());
        for path in ["d", r"d\..\f", "f:stream", r"\f", "d/../f"] {
            assert!(open_beneath(root.path(), path.as_bytes()).is_err(), "{path}");
        }
    }
}
