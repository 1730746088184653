//! What reading a folder returns, in the same form on every system.

use everfind_query::{Meta, Stamp};

/// A folder's own metadata.
#[derive(Clone, Copy, Debug)]
pub struct DirStat {
    /// Its flags and modified time.
    pub meta: Meta,
    /// Its identity and version.
    pub stamp: Stamp,
    /// The filesystem that it lies on.
    pub device: u64,
}

/// Why a folder could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanError {
    /// It is not there, or is no longer a folder.
    Gone,
    /// The user lacks permission.
    Denied,
    /// An error that may pass, such as a read error or a lack of handles.
    Failed,
}

/// Names with their metadata. A subfolder may have only its flags, as it is scanned by itself.
#[derive(Default)]
pub struct Listing {
    pub(super) names: Vec<u8>,
    pub(super) entries: Vec<Listed>,
}

#[derive(Clone, Copy)]
pub(super) struct Listed {
    name_start: usize,
    name_end: usize,
    /// Its kind as the listing gave it, for when its metadata cannot be read.
    #[cfg(unix)]
    pub kind: everfind_query::Flags,
    /// `None` until it has been read, and if it vanished meanwhile.
    pub meta: Option<Meta>,
}

impl Listing {
    /// Adds a name; one without metadata is skipped by [`Listing::iter`].
    pub fn push(&mut self, name: &[u8], meta: Option<Meta>) {
        let name_start = self.names.len();
        self.names.extend_from_slice(name);
        self.entries.push(Listed {
            name_start,
            name_end: self.names.len(),
            #[cfg(unix)]
            kind: everfind_query::Flags::empty(),
            meta,
        });
    }

    /// The number of names.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has no names.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The names that have metadata.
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
    pub fn name<'a>(&self, names: &'a [u8]) -> &'a [u8] {
        &names[self.name_start..self.name_end]
    }
}
