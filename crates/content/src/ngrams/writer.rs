//! Builds a segment in memory, in the form in which it is stored.

use std::io::{self, Write};

use xxhash_rust::xxh3::Xxh3;
use zerocopy::IntoBytes;
use zerocopy::little_endian::{U32, U64};

use super::bloom::{self, Probe};
use super::format::{self, FileId, FileRecord, GROUPS, Group, Header, Kind, MAGIC};
use super::grams::{Grams, TRIGRAM_BITS};
use super::postings::PostingList;

/// The files of one segment. Its numbers have 32 bits, so write it long before it takes 4 GB.
pub struct SegmentWriter {
    files: Vec<FileRecord>,
    filter_starts: Vec<U32>,
    filters: Vec<U64>,
    /// For each trigram, one more than the position of its list, or 0.
    slots: Vec<u32>,
    lists: Vec<PostingList>,
    list_bits: usize,
}

impl Default for SegmentWriter {
    fn default() -> SegmentWriter {
        SegmentWriter {
            files: Vec::new(),
            filter_starts: vec![U32::ZERO],
            filters: Vec::new(),
            slots: vec![0; 1 << TRIGRAM_BITS],
            lists: Vec::new(),
            list_bits: 0,
        }
    }
}

impl SegmentWriter {
    /// Adds a file. The first gets number 0.
    pub fn add(&mut self, id: FileId, kind: Kind, grams: &Grams) {
        let (file, key, version) = (self.files.len() as u32, id.key.into(), id.version.into());
        self.files.push(FileRecord { key, version, kind: kind as u8 });
        for trigram in grams.trigrams() {
            let slot = &mut self.slots[trigram as usize];
            if *slot == 0 {
                self.lists.push(PostingList::default());
                *slot = self.lists.len() as u32;
            }
            self.list_bits += self.lists[*slot as usize - 1].push(file) as usize;
        }
        let start = self.filters.len();
        let words = bloom::words_for(grams.word_grams().len(), grams.text_bytes);
        self.filters.resize(start + words, U64::ZERO);
        for probe in grams.word_grams().iter().map(|&gram| Probe::of(gram)) {
            self.filters[start + probe.word(words)] |= probe.bits;
        }
        self.filter_starts.push(U32::new(self.filters.len() as u32));
    }

    /// Whether it has no files.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// About how large the segment is so far.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.files[..]) + size_of_val(&self.filters[..]) + self.list_bits / 8
    }

    /// Writes the segment.
    pub fn write(self, mut out: impl Write) -> io::Result<()> {
        let (mut groups, mut starts) = (vec![Group::default(); GROUPS], vec![U32::ZERO]);
        let mut lists = Vec::with_capacity(self.list_bits / 8 + self.lists.len());
        for (group, slots) in groups.iter_mut().zip(self.slots.chunks(64)) {
            group.rank.set(starts.len() as u32 - 1);
            for (symbol, &slot) in slots.iter().enumerate().filter(|(_, slot)| **slot != 0) {
                group.present |= 1 << symbol;
                self.lists[slot as usize - 1].write(self.files.len(), &mut lists);
                starts.push(U32::new(lists.len() as u32));
            }
        }
        let [files, filter_words, trigrams] =
            [self.files.len(), self.filters.len(), self.lists.len()].map(|it| U32::new(it as u32));
        let version = format::version().into();
        let header = Header { magic: MAGIC, version, files, filter_words, trigrams };
        let mut checksum = Xxh3::new();
        for part in [
            header.as_bytes(),
            self.files.as_bytes(),
            self.filter_starts.as_bytes(),
            self.filters.as_bytes(),
            groups.as_bytes(),
            starts.as_bytes(),
            &lists,
        ] {
            checksum.update(part);
            out.write_all(part)?;
        }
        out.write_all(&checksum.digest().to_le_bytes())
    }
}
