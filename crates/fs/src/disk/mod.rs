//! Looks at folders, without following links and without writing anything.
//!
//! Each system provides `Folder`, an open folder, and the functions re-exported here.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use everfind_query::{Flags, Meta, RawPath, Stamp};

#[cfg(target_os = "linux")]
pub(crate) use self::linux::ignores_case;
#[cfg(unix)]
pub use self::unix::{Folder, Opener, resolve, stamp_of};
#[cfg(windows)]
pub use self::windows::{Folder, Opener, resolve, stamp_of, stored_name};

/// Set on a listed file that has several names. It is never stored in an index.
pub const HARD_LINKED: Flags = Flags::from_bits_retain(1 << 30);
/// Set with that if the file's last change was a write, and not the making of a link.
pub const WRITTEN_SINCE_LINKED: Flags = Flags::from_bits_retain(1 << 31);

/// What a folder says about itself.
#[derive(Clone, Copy, Debug)]
pub struct DirStat {
    pub meta: Meta,
    pub stamp: Stamp,
    /// The filesystem that it lies on.
    pub device: u64,
}

/// Why a folder could not be looked into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanError {
    /// It is not there, or is no folder now.
    Gone,
    /// The user may not.
    Denied,
    /// Something that may pass, such as a read error or a lack of handles.
    Failed,
}

/// Names with their metadata. A folder's may hold nothing but its flags: it gets a look of its own.
#[derive(Default)]
pub struct Listing {
    names: Vec<u8>,
    entries: Vec<Listed>,
}

#[derive(Clone, Copy)]
struct Listed {
    name_start: usize,
    name_end: usize,
    /// `None` until it is looked at, and if it vanished meanwhile.
    meta: Option<Meta>,
}

impl Listing {
    pub fn push(&mut self, name: &[u8], meta: Option<Meta>) {
        let name_start = self.names.len();
        self.names.extend_from_slice(name);
        self.entries.push(Listed { name_start, name_end: self.names.len(), meta });
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has no names.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], Meta)> {
        self.entries.iter().filter_map(|entry| Some((entry.name(&self.names), entry.meta?)))
    }

    /// Sorts by the bytes of the names. A name listed twice, as during a rename, is kept once.
    pub fn sort(&mut self) {
        let Listing { names, entries } = self;
        entries.retain(|entry| entry.meta.is_some());
        entries.sort_unstable_by(|a, b| a.name(names).cmp(b.name(names)));
        entries.dedup_by(|a, b| a.name(names) == b.name(names));
    }

    /// Looks a name up in a sorted listing.
    pub fn get(&self, name: &[u8]) -> Option<Meta> {
        let found = self.entries.binary_search_by(|entry| entry.name(&self.names).cmp(name));
        self.entries[found.ok()?].meta
    }
}

impl Listed {
    fn name<'a>(&self, names: &'a [u8]) -> &'a [u8] {
        &names[self.name_start..self.name_end]
    }
}

/// Whether this process can list a folder as a crawl would. On a remote mount this may hang.
pub fn can_list(folder: &RawPath) -> bool {
    try_list(folder).is_ok()
}

/// As [`can_list`], with the reason why not.
pub fn try_list(folder: &RawPath) -> Result<(), ScanError> {
    Folder::open_root(folder, false)?.list(&|| {}).map(drop)
}
