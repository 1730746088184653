//! Folders on Windows. A listing carries each entry's metadata, so no file is ever opened, and a
//! cloud placeholder is never fetched.

mod entry;
mod open;
mod win32;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::io::AsRawHandle;

use everfind_query::{Meta, RawPath, Stamp, from_filetime};
use windows_sys::Win32::Foundation::{ERROR_DELETE_PENDING, ERROR_NO_MORE_FILES};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_LIST_DIRECTORY, FileBasicInfo,
    FileIdBothDirectoryInfo, FileIdBothDirectoryRestartInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx,
};
use xxhash_rust::xxh3::xxh3_64;

use super::attributes::flags;
use super::listing::{DirStat, Listing, ScanError};
use crate::file_times::{self, CLOCK_TICK};
pub use entry::stored_name;
use entry::{find, identity, is_partial, placeholder, read_on_disk, read_record, time};
pub use open::{Opener, resolve};
use open::{final_path, is_at, open};
use win32::{Aligned, succeeded, verbatim};

/// An open folder.
pub struct Folder {
    file: File,
    /// As Windows reports it, in the form that has no limit of length.
    path: RawPath,
    /// Changes can come from another machine, so its times prove nothing.
    is_remote: bool,
}

impl Folder {
    /// Opens the folder at an absolute path.
    pub fn open_root(path: &RawPath, is_remote: bool) -> Result<Folder, ScanError> {
        if placeholder(&verbatim(path)).is_some() {
            return Err(ScanError::Denied);
        }
        let file = open(&verbatim(path), FILE_LIST_DIRECTORY)?;
        let path = final_path(&file).unwrap_or_else(|| verbatim(path));
        Folder { file, path, is_remote }.if_folder()
    }

    /// Opens a folder below this one, following no link.
    pub fn open(&self, relative: &RawPath) -> Result<Folder, ScanError> {
        self.descend(relative, FILE_LIST_DIRECTORY)
    }

    /// Its own metadata. `name` is its name in its parent.
    pub fn stat(&self, _name: &[u8]) -> Result<DirStat, ScanError> {
        let (mut basic, mut file) =
            (FILE_BASIC_INFO::default(), BY_HANDLE_FILE_INFORMATION::default());
        let (handle, size) = (self.file.as_raw_handle(), size_of_val(&basic) as u32);
        // SAFETY: the handle is open, and each structure is the one that its call fills.
        unsafe {
            succeeded(GetFileInformationByHandleEx(
                handle,
                FileBasicInfo,
                (&raw mut basic).cast(),
                size,
            ))?;
            succeeded(GetFileInformationByHandle(handle, &mut file))?;
        }
        let [device, high, low] =
            [file.dwVolumeSerialNumber, file.nFileIndexHigh, file.nFileIndexLow].map(i64::from);
        // FAT keeps no time of change, and does not move a folder's other times with its names.
        let is_settled = !self.is_remote
            && basic.ChangeTime != 0
            && file_times::is_settled(from_filetime(basic.ChangeTime.cast_unsigned()), CLOCK_TICK);
        let stamp = Stamp {
            identity: digest([device, high, low]),
            version: if is_settled {
                digest([basic.ChangeTime, basic.LastWriteTime, 0])
            } else {
                0
            },
        };
        let meta = Meta {
            flags: flags(basic.FileAttributes, 0),
            modified: time(basic.LastWriteTime),
            changed: time(basic.ChangeTime),
            identity: identity((high << 32 | low).cast_unsigned(), basic.CreationTime),
            ..Meta::default()
        };
        Ok(DirStat { meta, stamp, device: device.cast_unsigned() })
    }

    /// The metadata of a folder below this one, which need not be readable.
    pub fn stat_below(&self, relative: &RawPath) -> Result<DirStat, ScanError> {
        match placeholder(&self.path.join(relative.as_bytes())) {
            Some(meta) => Ok(DirStat { meta, stamp: Stamp::default(), device: 0 }),
            None => self.descend(relative, 0)?.stat(b""),
        }
    }

    /// The metadata of one name; `None` if it is not there, spelled just so.
    pub fn entry(&self, name: &[u8]) -> Result<Option<Meta>, ScanError> {
        match find(&self.path.join(name)).map_err(ScanError::from) {
            Ok((stored, meta)) => Ok((stored.0 == name).then_some(meta)),
            Err(ScanError::Gone) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether `a` is still found after a rename to `A`, so that only a listing shows the change.
    pub fn hides_case_changes(&self) -> bool {
        false
    }

    /// Every entry. `heartbeat` is called as the work proceeds.
    pub fn list(&self, heartbeat: &(dyn Fn() + Sync)) -> Result<Listing, ScanError> {
        let (mut listing, mut name) = (Listing::default(), RawPath::default());
        // The most that a network share accepts.
        let mut buffer = Aligned([0; 64 << 10]);
        let is_partial = is_partial(&self.file)?;
        for class in [FileIdBothDirectoryRestartInfo]
            .into_iter()
            .chain(std::iter::repeat(FileIdBothDirectoryInfo))
        {
            let outcome = if is_partial {
                read_on_disk(&self.file, None, class == FileIdBothDirectoryRestartInfo, &mut buffer)
            } else {
                let (handle, place, size) =
                    (self.file.as_raw_handle(), buffer.0.as_mut_ptr(), buffer.0.len() as u32);
                // SAFETY: the handle is open, and the buffer is aligned and has that size.
                succeeded(unsafe {
                    GetFileInformationByHandleEx(handle, class, place.cast(), size)
                })
            };
            match outcome {
                // The root of an empty volume has not even `.` in it, and finds no file.
                Err(error)
                    if is(&error, ERROR_NO_MORE_FILES) || error.kind() == ErrorKind::NotFound =>
                {
                    break;
                }
                other => other?,
            }
            let mut rest = Some(&buffer.0[..]);
            while let Some(records) = rest {
                let (meta, next) = read_record(records, &mut name).ok_or(ScanError::Failed)?;
                if !matches!(name.as_bytes(), b"." | b"..") {
                    listing.push(name.as_bytes(), Some(meta));
                }
                rest = records.get(next..).filter(|_| next != 0);
            }
            heartbeat();
        }
        Ok(listing)
    }

    fn descend(&self, relative: &RawPath, access: u32) -> Result<Folder, ScanError> {
        let path = self.path.join(relative.as_bytes());
        let file = open(&path, access)?;
        if !is_at(&file, &path) {
            return Err(ScanError::Gone);
        }
        Folder { file, path, is_remote: self.is_remote }.if_folder()
    }

    fn if_folder(self) -> Result<Folder, ScanError> {
        // To `std`, a junction is a link and no folder.
        if self.file.metadata()?.is_dir() { Ok(self) } else { Err(ScanError::Gone) }
    }
}

/// The stamp of the folder at an absolute path.
pub fn stamp_of(path: &RawPath) -> Result<Stamp, ScanError> {
    let folder =
        Folder { file: open(&verbatim(path), 0)?, path: RawPath::default(), is_remote: false };
    Ok(folder.if_folder()?.stat(b"")?.stamp)
}

fn digest(numbers: [i64; 3]) -> u64 {
    xxh3_64(numbers.map(i64::to_le_bytes).as_flattened()).max(1)
}

fn is(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}

impl From<io::Error> for ScanError {
    fn from(error: io::Error) -> ScanError {
        match error.kind() {
            _ if is(&error, ERROR_DELETE_PENDING) => ScanError::Gone,
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => {
                ScanError::Gone
            }
            ErrorKind::PermissionDenied => ScanError::Denied,
            _ => ScanError::Failed,
        }
    }
}
