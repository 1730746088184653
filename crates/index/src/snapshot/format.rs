//! The container of a snapshot file. Numbers are little-endian.
//!
//! ```text
//! "everfind", format version (u32)
//! the sections, each padded to start at a multiple of 64, in the order of `compact::write`
//! for each section, its offset and length (u64 each)
//! the number of sections (u32), the CRC-32 of all before it (u32)
//! ```

use std::io::{self, Write};

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

const MAGIC: &[u8; 8] = b"everfind";
/// Folding and name order are part of the format, as the names are stored sorted.
const VERSION: u32 = 2;
const ALIGNMENT: usize = 64;
/// A file written in pieces of this size can be mapped in huge pages, which speeds up queries.
const HUGE_PAGE: usize = 2 << 20;

/// Entries that a snapshot can hold, leaving ids to spare for the overlay.
pub const MAX_ENTRIES: usize = 1 << 30;

/// Why a snapshot cannot be used. It is only a cache, so it can always be rebuilt.
#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It has another format version.
    #[error("the index has format version {0}, which this release does not read")]
    UnknownVersion(u32),
    /// It is truncated, altered or inconsistent.
    #[error("the index is damaged: {0}")]
    Damaged(&'static str),
}

/// In the size column: look in the table of big sizes.
pub const BIG_SIZE: u32 = u32::MAX;

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct BigSize {
    pub id: u64,
    pub size: u64,
}

/// Writes sections one after another.
pub struct SectionWriter<W> {
    out: W,
    page: Vec<u8>,
    checksum: crc32fast::Hasher,
    written: usize,
    table: Vec<[u64; 2]>,
}

impl<W: Write> SectionWriter<W> {
    pub fn new(out: W) -> io::Result<Self> {
        let mut writer = SectionWriter {
            out,
            page: Vec::new(),
            checksum: Default::default(),
            written: 0,
            table: Vec::new(),
        };
        writer.put(MAGIC)?;
        writer.put(&VERSION.to_le_bytes())?;
        Ok(writer)
    }

    pub fn section<T: IntoBytes + Immutable>(&mut self, values: &[T]) -> io::Result<()> {
        self.begin()?;
        self.append(values.as_bytes())
    }

    /// Writes a section without holding all of it in memory.
    pub fn section_from<T: IntoBytes + Immutable>(
        &mut self,
        mut values: impl Iterator<Item = T>,
    ) -> io::Result<()> {
        self.begin()?;
        let mut batch = Vec::new();
        loop {
            batch.clear();
            batch.extend(values.by_ref().take(1 << 15));
            if batch.is_empty() {
                return Ok(());
            }
            self.append(batch.as_bytes())?;
        }
    }

    /// Adds to the section last begun.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Some([_, length]) = self.table.last_mut() {
            *length += bytes.len() as u64;
        }
        self.put(bytes)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.pad()?;
        let table = std::mem::take(&mut self.table);
        self.put(table.as_bytes())?;
        self.put(&(table.len() as u32).to_le_bytes())?;
        self.page.extend(self.checksum.finalize().to_le_bytes());
        self.out.write_all(&self.page)?;
        self.out.flush()
    }

    pub fn begin(&mut self) -> io::Result<()> {
        self.pad()?;
        self.table.push([self.written as u64, 0]);
        Ok(())
    }

    fn pad(&mut self) -> io::Result<()> {
        self.put(&[0; ALIGNMENT][..self.written.next_multiple_of(ALIGNMENT) - self.written])
    }

    fn put(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        self.checksum.update(bytes);
        self.written += bytes.len();
        while let Some((head, rest)) = bytes.split_at_checked(HUGE_PAGE - self.page.len()) {
            self.page.extend_from_slice(head);
            self.out.write_all(&self.page)?;
            self.page.clear();
            bytes = rest;
        }
        self.page.extend_from_slice(bytes);
        Ok(())
    }
}

fn truncated() -> SnapshotError {
    SnapshotError::Damaged("it is truncated")
}

fn version(file: &[u8]) -> Result<u32, SnapshotError> {
    let body = file
        .strip_prefix(MAGIC)
        .ok_or(SnapshotError::Damaged("the file is not an everfind index"))?;
    match u32::from_le_bytes(*body.first_chunk().ok_or_else(truncated)?) {
        version @ 1..=VERSION => Ok(version),
        version => Err(SnapshotError::UnknownVersion(version)),
    }
}

/// Checks that a file is a whole and unaltered snapshot, in this format or an earlier one.
pub fn verify(file: &[u8]) -> Result<(), SnapshotError> {
    version(file)?;
    let (summed, checksum) = file.split_last_chunk().ok_or_else(truncated)?;
    let is_whole = crc32fast::hash(summed) == u32::from_le_bytes(*checksum);
    is_whole.then_some(()).ok_or(SnapshotError::Damaged("its checksum is wrong"))
}

/// Hands out the sections of a file in the order written.
pub struct SectionReader<'a> {
    pub version: u32,
    file: &'a [u8],
    table: std::slice::Iter<'a, [u64; 2]>,
}

impl<'a> SectionReader<'a> {
    pub fn new(file: &'a [u8]) -> Result<Self, SnapshotError> {
        let version = version(file)?;
        let (file, &[a, b, c, d, ..]) = file.split_last_chunk::<8>().ok_or_else(truncated)?;
        let sections = u32::from_le_bytes([a, b, c, d]) as usize;
        let (file, table) =
            <[[u64; 2]]>::ref_from_suffix_with_elems(file, sections).map_err(|_| truncated())?;
        Ok(SectionReader { version, file, table: table.iter() })
    }

    pub fn section<T: FromBytes + Immutable>(&mut self) -> Result<&'a [T], SnapshotError> {
        let mut next = || {
            let &[offset, length] = self.table.next()?;
            let bytes = self.file.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?)?;
            <[T]>::ref_from_bytes(bytes).ok()
        };
        next().ok_or(SnapshotError::Damaged("a section is missing or misplaced"))
    }
}
