//! The immutable part of an index: one checksummed file of columns, mapped into memory.
//!
//! Each folder's children are adjacent and in name order, and these runs follow each other depth
//! first. So all that lies below a folder is one range of ids, and id order is path order.

mod candidates;
pub(crate) mod format;
pub(crate) mod inodes;
pub(crate) mod names;
mod read;
mod sections;
pub(crate) mod tree;
pub(crate) mod trigrams;

use std::fs::File;
use std::io;

use memmap2::{Mmap, MmapMut};

pub(crate) use self::candidates::Candidates;
pub use self::format::SnapshotError;
pub(crate) use self::names::{CharMask, Extensions, Names, PaddedName};
pub(crate) use self::sections::Sections;

self_cell::self_cell!(
    struct Mapped {
        owner: Option<Mmap>,
        #[covariant]
        dependent: Sections,
    }
);

/// A verified snapshot.
pub struct Snapshot(Mapped);

impl Snapshot {
    /// Maps a file and verifies all of it.
    pub fn open(file: &File) -> Result<Snapshot, SnapshotError> {
        let map = map(file)?;
        format::verify(&map)?;
        Snapshot::read(map)
    }

    /// Maps a file that this process has just written. It skips the checksum, which would page in
    /// the whole file while the old index is still in memory.
    pub fn open_own(file: &File) -> Result<Snapshot, SnapshotError> {
        Snapshot::read(map(file)?)
    }

    /// Verifies a copy of `bytes`, for where no file can be written.
    pub fn from_bytes(bytes: &[u8]) -> Result<Snapshot, SnapshotError> {
        format::verify(bytes)?;
        let mut memory = MmapMut::map_anon(bytes.len())?;
        memory.copy_from_slice(bytes);
        Snapshot::read(memory.make_read_only()?)
    }

    fn read(map: Mmap) -> Result<Snapshot, SnapshotError> {
        Mapped::try_new(Some(map), |map| read::sections(map.as_deref().unwrap_or_default()))
            .map(Snapshot)
    }

    pub(crate) fn empty() -> Snapshot {
        Snapshot(Mapped::new(None, |_| Sections::default()))
    }

    /// The bytes that the writer stored beside the index.
    pub fn label(&self) -> &[u8] {
        self.sections().label
    }

    /// The length of the file.
    pub fn bytes(&self) -> u64 {
        self.0.borrow_owner().as_ref().map_or(0, |map| map.len() as u64)
    }

    #[inline]
    pub(crate) fn sections(&self) -> &Sections<'_> {
        self.0.borrow_dependent()
    }
}

fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: a snapshot is written once, under a new name and with mode 0600, and never changed.
    // Should its owner alter it all the same, every access is still bounds-checked.
    let map = unsafe { Mmap::map(file) }?;
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}
