//! Reads folders, without following links and without writing anything.
//!
//! Each system provides `Folder`, an open folder, and the functions re-exported here.

#[cfg(any(windows, test))]
mod attributes;
mod file_id;
#[cfg(any(target_os = "macos", all(test, unix)))]
pub(crate) mod firmlinks;
#[cfg(target_os = "linux")]
mod linux;
mod listing;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod stat;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use everfind_query::RawPath;

pub use self::file_id::{FileId, file_id};
#[cfg(target_os = "linux")]
pub(crate) use self::linux::ignores_case;
pub use self::listing::{DirStat, Listing, ScanError};
#[cfg(unix)]
pub use self::unix::{Folder, Opener, meta_of_open, resolve, stamp_of};
#[cfg(windows)]
pub use self::windows::{Folder, Opener, resolve, stamp_of, stored_name};

/// On Windows an open file's metadata is not what its folder lists, so there is none to compare.
#[cfg(windows)]
pub fn meta_of_open(_: &std::fs::File) -> Option<everfind_query::Meta> {
    None
}

/// Whether this process can list a folder as a crawl would. On a remote mount this may hang.
pub fn can_list(folder: &RawPath) -> bool {
    try_list(folder).is_ok()
}

/// As [`can_list`], with the reason why not.
pub fn try_list(folder: &RawPath) -> Result<(), ScanError> {
    Folder::open_root(folder, false)?.list(&|| {}).map(drop)
}
