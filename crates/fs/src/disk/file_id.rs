//! Tells whether two open files are one.

use std::fs::File;
use std::io;

/// A file's device and its number there. All hard links to the file have the same.
pub type FileId = (u64, u64);

/// The id of an open file.
#[cfg(unix)]
pub fn file_id(file: &File) -> io::Result<FileId> {
    use std::os::unix::fs::MetadataExt;
    file.metadata().map(|found| (found.dev(), found.ino()))
}

/// The id of an open file.
#[cfg(windows)]
pub fn file_id(file: &File) -> io::Result<FileId> {
    winapi_util::file::information(file).map(|it| (it.volume_serial_number(), it.file_index()))
}
