//! The format of a journal's segments, and the reading of them. Numbers are little-endian.
//!
//! ```text
//! "efjournl", format version (u32)
//! for each batch: the length of its records (u32), a checksum (u32), its position (i64), the records
//! ```

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use everfind_query::{Micros, RawPath};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::batch;
use super::record::Difference;

pub const HEADER: &[u8; 12] = b"efjournl\x01\0\0\0";
const FRAME_BYTES: usize = 16;

/// Where a segment's bytes are.
#[derive(Clone)]
pub enum Place {
    File(PathBuf),
    Memory(Arc<Vec<u8>>),
}

/// Some batches of one segment.
#[derive(Clone)]
pub struct Extent {
    pub place: Place,
    /// The position before the first of them.
    pub start: Micros,
    pub bytes: std::ops::Range<u64>,
}

/// A batch as it is stored.
pub fn frame(position: Micros, records: &[u8]) -> Vec<u8> {
    let head = [records.len() as u32, checksum(position, records)].map(u32::to_le_bytes);
    [head.as_flattened(), &position.to_le_bytes(), records].concat()
}

fn checksum(position: Micros, records: &[u8]) -> u32 {
    xxh3_64_with_seed(records, position.cast_unsigned()) as u32
}

impl Extent {
    /// Gives `each` the position, the end offset and the records of one batch after another, until
    /// it returns `Ok(false)`. It fails at the first batch that is cut or altered.
    pub fn batches(
        &self,
        each: impl FnMut(Micros, u64, &[u8]) -> io::Result<bool>,
    ) -> io::Result<()> {
        match &self.place {
            Place::File(path) => {
                self.read(BufReader::with_capacity(32 << 10, File::open(path)?), each)
            }
            Place::Memory(bytes) => self.read(io::Cursor::new(&bytes[..]), each),
        }
    }

    fn read(
        &self,
        mut input: impl Read + Seek,
        mut each: impl FnMut(Micros, u64, &[u8]) -> io::Result<bool>,
    ) -> io::Result<()> {
        let (mut offset, mut records) =
            (input.seek(SeekFrom::Start(self.bytes.start))?, Vec::new());
        if offset == 0 {
            let mut header = [0; HEADER.len()];
            input.read_exact(&mut header)?;
            require(header == *HEADER)?;
            offset += HEADER.len() as u64;
        }
        while offset < self.bytes.end {
            let mut head = [0; FRAME_BYTES];
            input.read_exact(&mut head)?;
            let [a, b, c, d, e, f, g, h, position @ ..] = head;
            let (length, position) =
                (u32::from_le_bytes([a, b, c, d]), i64::from_le_bytes(position));
            offset += FRAME_BYTES as u64 + u64::from(length);
            require(offset <= self.bytes.end)?;
            records.resize(length as usize, 0);
            input.read_exact(&mut records)?;
            require(checksum(position, &records) == u32::from_le_bytes([e, f, g, h]))?;
            if !each(position, offset, &records)? {
                break;
            }
        }
        Ok(())
    }
}

fn require(holds: bool) -> io::Result<()> {
    holds.then_some(()).ok_or(io::ErrorKind::InvalidData.into())
}

/// Gives each record of a batch to `each`.
pub fn records(bytes: &[u8], each: &mut dyn FnMut(&RawPath, Difference)) -> io::Result<()> {
    require(batch::decode(bytes, each).is_some())
}

/// The end of a log as it was at one moment. Reading it holds up no writer.
pub struct Reader(pub Vec<Extent>);

/// What a [`Reader`] came across.
#[derive(Default)]
pub struct Reading {
    /// The position that it was to read after is one of the log's.
    pub has_start: bool,
    /// The end is too, and no batch on the way was damaged or missing.
    pub is_whole: bool,
}

impl Reader {
    /// Gives `each` the records of the batches later than `after`, up to that at `until`.
    pub fn read(
        &self,
        after: Micros,
        until: Micros,
        each: &mut dyn FnMut(&RawPath, Difference),
    ) -> Reading {
        let mut last = self.0.first().map(|extent| extent.start);
        let mut reading = Reading { has_start: last == Some(after), is_whole: true };
        for extent in self.0.iter().take_while(|extent| extent.start < until) {
            reading.is_whole &= last == Some(extent.start);
            let read = extent.batches(|position, _, bytes| {
                if position > after && position <= until {
                    records(bytes, each)?;
                }
                reading.has_start |= position == after;
                last = Some(position);
                Ok(position < until)
            });
            reading.is_whole &= read.is_ok();
        }
        reading.is_whole &= last == Some(until);
        reading
    }
}
