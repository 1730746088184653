//! Reads git's files, and remembers enough about each to tell later whether it has changed.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bstr::ByteSlice;
use everfind_query::Micros;

use crate::disk::{self, Opener};
use crate::file_times::{self, CLOCK_TICK, COARSE_CLOCK_TICK};

/// Bytes read of one file of patterns or configuration.
const MAX_TEXT_SIZE: u64 = 1 << 20;

/// The files that something was worked out from, missing ones included.
#[derive(Default)]
pub struct Inputs(Vec<Input>);

struct Input {
    path: PathBuf,
    /// `None` if it was missing.
    version: Option<Version>,
    is_link: bool,
    /// It was read so soon after a write that its version proves nothing.
    is_racy: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Version {
    identity: [u64; 2],
    size: u64,
    changed: SystemTime,
}

/// The versions seen during one check, as all repositories share the user's files.
#[derive(Default)]
pub struct StatCache(HashMap<std::ffi::OsString, Option<Version>>);

impl Inputs {
    /// Depends on what is at `path`, following links, and returns its metadata.
    pub fn stat(&mut self, path: &Path) -> Option<Metadata> {
        let (metadata, is_link) = match fs::symlink_metadata(path) {
            Ok(link) if link.is_symlink() => (fs::metadata(path).ok(), true),
            other => (other.ok(), false),
        };
        let version = metadata.as_ref().map(Version::of);
        let is_racy = version.is_some_and(Version::is_racy);
        self.0.push(Input { path: path.to_owned(), version, is_link, is_racy });
        metadata
    }

    /// Opens a regular file, following links. A pipe or a device counts as missing.
    pub fn open(&mut self, path: &Path) -> Option<File> {
        self.stat(path).filter(Metadata::is_file)?;
        let path = if self.0.last()?.is_link { &disk::resolve(path).ok()? } else { path };
        Opener::default().open(path.parent()?, path.file_name()?.as_encoded_bytes()).ok()
    }

    pub fn read(&mut self, path: &Path) -> Option<Vec<u8>> {
        self.open(path).map(read_lines)
    }

    /// Whether any may have changed. Those directly in the `unchanged` folders are passed over.
    pub fn have_changed(&self, unchanged: &[PathBuf], cache: &mut StatCache) -> bool {
        self.0.iter().any(|input| {
            let path = input.path.as_os_str();
            let lies_in = |folder: &PathBuf| {
                input.path.parent().is_some_and(|parent| parent.as_os_str() == folder.as_os_str())
            };
            let now = match cache.0.get(path) {
                Some(&version) => version,
                None if !input.is_link && unchanged.iter().any(lies_in) => return false,
                None => {
                    let version = fs::metadata(path).ok().as_ref().map(Version::of);
                    cache.0.insert(path.to_owned(), version);
                    version
                }
            };
            input.is_racy || now != input.version
        })
    }
}

impl Version {
    fn of(metadata: &Metadata) -> Version {
        let epoch = SystemTime::UNIX_EPOCH;
        #[cfg(unix)]
        let (identity, changed) = {
            use std::os::unix::fs::MetadataExt;
            use std::time::Duration;
            let since = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
            ([metadata.dev(), metadata.ino()], epoch.checked_add(since).unwrap_or(epoch))
        };
        #[cfg(windows)]
        let (identity, changed) = {
            use std::os::windows::fs::MetadataExt;
            ([0, metadata.creation_time()], metadata.modified().unwrap_or(epoch))
        };
        if metadata.is_dir() {
            // Only which folder it is matters, not what comes and goes in it.
            return Version { identity, size: 0, changed: epoch };
        }
        Version { identity, size: metadata.len(), changed }
    }

    fn is_racy(self) -> bool {
        let since_epoch = self.changed.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let is_coarse = file_times::is_coarse(since_epoch.subsec_nanos().into());
        let tick = if is_coarse { COARSE_CLOCK_TICK } else { CLOCK_TICK };
        !file_times::is_settled(since_epoch.as_micros() as Micros, tick)
    }
}

/// The whole lines within the limit. Half of one, such as the `*` of `*.o`, is another rule.
pub fn read_lines(file: File) -> Vec<u8> {
    let mut text = Vec::new();
    let _ = file.take(MAX_TEXT_SIZE + 1).read_to_end(&mut text);
    if text.len() as u64 > MAX_TEXT_SIZE {
        text.truncate(text.rfind_byte(b'\n').unwrap_or(0));
    }
    text
}
