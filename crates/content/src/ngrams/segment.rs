//! Reads a segment, and finds the files in it that may hold a text.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};

use everfind_query::ContentQuery;
use memmap2::{Mmap, MmapMut};
use xxhash_rust::xxh3::Xxh3;
use zerocopy::FromBytes;
use zerocopy::little_endian::{U32, U64};

use super::bloom::Probe;
use super::format::{self, CHECKSUM_BYTES, FileId, FileRecord, GROUPS, Group, Header, Kind, MAGIC};
use super::grams::{Window, is_within_line};
use super::postings;

/// Why a segment cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum SegmentError {
    /// It is cut short, altered, or no segment at all.
    #[error("the segment is damaged")]
    Damaged,
    /// Another release wrote it.
    #[error("the segment is of another version")]
    Version,
    /// It could not be read.
    #[error("the segment cannot be read: {0}")]
    Io(#[from] io::Error),
}

/// Testing a file's filter takes about as long as decoding so many bytes of a list.
const FILTER_COST: usize = 16;

/// A verified segment.
pub struct Segment {
    map: Mmap,
    /// The files whose grams do not answer every query, by their stored kind.
    special: BTreeMap<u8, Vec<u32>>,
}

struct Parts<'a> {
    files: &'a [FileRecord],
    filter_starts: &'a [U32],
    filters: &'a [U64],
    groups: &'a [Group],
    list_starts: &'a [U32],
    lists: &'a [u8],
}

/// A query with its literals cut into grams, for any number of segments.
pub struct Lookup<'a> {
    query: &'a ContentQuery,
    alternatives: Vec<(Vec<u32>, Vec<Probe>)>,
}

impl Lookup<'_> {
    /// Cuts up the literals of `query`.
    pub fn new(query: &ContentQuery) -> Lookup<'_> {
        let cut = |literals: &Vec<Vec<u8>>| {
            let (mut trigrams, mut probes) = (Vec::new(), Vec::new());
            for literal in literals {
                let mut window = Window::START;
                for (trigram, word_gram) in literal.iter().map(|&byte| window.push(byte)) {
                    trigrams.extend(is_within_line(trigram).then_some(trigram));
                    probes.extend((word_gram != 0).then(|| Probe::of(word_gram)));
                }
            }
            // In this order a filter is read from its start to its end.
            probes.sort_unstable();
            trigrams.sort_unstable();
            trigrams.dedup();
            (trigrams, probes)
        };
        Lookup { query, alternatives: query.required.alternatives.iter().map(cut).collect() }
    }
}

impl Segment {
    /// Verifies a file, which is at its start, and maps it. It is read apart from the map, so that
    /// only the pages that searches touch count as this process's memory.
    pub fn open(file: &File) -> Result<Segment, SegmentError> {
        verify(file, file.metadata()?.len())?;
        // SAFETY: a segment is written once, under a new name and with mode 0600, and never changed.
        // Should its owner alter it all the same, every access is still bounds-checked.
        Segment::check(unsafe { Mmap::map(file) }?)
    }

    /// Verifies a copy of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Segment, SegmentError> {
        verify(bytes, bytes.len() as u64)?;
        let mut memory = MmapMut::map_anon(bytes.len())?;
        memory.copy_from_slice(bytes);
        Segment::check(memory.make_read_only()?)
    }

    fn check(map: Mmap) -> Result<Segment, SegmentError> {
        let (header, _) = Header::ref_from_prefix(&map).map_err(|_| SegmentError::Damaged)?;
        if header.magic == MAGIC && header.version != format::version() {
            return Err(SegmentError::Version);
        }
        let ascend_to = |starts: &[U32], end: usize| {
            starts.is_sorted() && starts.last().is_some_and(|last| last.get() as usize == end)
        };
        let is_whole = |parts: &Parts| {
            header.magic == MAGIC
                && ascend_to(parts.filter_starts, parts.filters.len())
                && ascend_to(parts.list_starts, parts.lists.len())
        };
        let parts = Parts::of(&map).filter(is_whole).ok_or(SegmentError::Damaged)?;
        let mut special = BTreeMap::<u8, Vec<u32>>::new();
        for (record, file) in parts.files.iter().zip(0..) {
            if record.kind != Kind::Text as u8 {
                special.entry(record.kind).or_default().push(file);
            }
        }
        Ok(Segment { map, special })
    }

    /// Its files, in the order of their numbers.
    pub fn files(&self) -> impl ExactSizeIterator<Item = FileId> {
        let files = Parts::of(&self.map).map_or(&[][..], |parts| parts.files);
        files.iter().map(|file| FileId { key: file.key.get(), version: file.version.get() })
    }

    /// Gives `found` the number of each file that the query may find something in.
    pub fn find(&self, lookup: &Lookup, mut found: impl FnMut(usize)) {
        let Some(parts) = Parts::of(&self.map) else { return };
        let files = parts.files.len();
        let [mut all, mut set, mut scratch] = [(); 3].map(|()| vec![0_u64; files.div_ceil(64)]);
        let mut lists = Vec::new();
        for (trigrams, probes) in &lookup.alternatives {
            lists.clear();
            lists.extend(trigrams.iter().map_while(|&trigram| parts.list(trigram)));
            if lists.len() < trigrams.len() {
                continue;
            }
            lists.sort_unstable_by_key(|list| list.len());
            set.iter_mut().zip(&all).for_each(|(word, known)| *word = !known);
            let mut probes = &probes[..];
            for list in &lists {
                let left: usize = set.iter().map(|word| word.count_ones() as usize).sum();
                if left == 0 {
                    break;
                } else if left * FILTER_COST < list.len() && !probes.is_empty() {
                    parts.keep_those_with(std::mem::take(&mut probes), &mut set);
                }
                postings::intersect(list, files, &mut set, &mut scratch);
            }
            parts.keep_those_with(probes, &mut set);
            all.iter_mut().zip(&set).for_each(|(word, more)| *word |= more);
        }
        let unanswered = self.special.iter().filter(|it| !Kind::answers(*it.0, lookup.query));
        for &file in unanswered.flat_map(|(_, files)| files) {
            all[file as usize / 64] |= 1 << (file % 64);
        }
        ones(&all).take_while(|&file| file < files).for_each(&mut found);
    }
}

impl<'a> Parts<'a> {
    fn of(bytes: &'a [u8]) -> Option<Parts<'a>> {
        let (header, rest) = Header::ref_from_prefix(bytes).ok()?;
        let [files, words, trigrams] =
            [header.files, header.filter_words, header.trigrams].map(|it| it.get() as usize);
        let (files, rest) = <[FileRecord]>::ref_from_prefix_with_elems(rest, files).ok()?;
        let (filter_starts, rest) =
            <[_]>::ref_from_prefix_with_elems(rest, files.len() + 1).ok()?;
        let (filters, rest) = <[_]>::ref_from_prefix_with_elems(rest, words).ok()?;
        let (groups, rest) = <[_]>::ref_from_prefix_with_elems(rest, GROUPS).ok()?;
        let (list_starts, rest) =
            <[_]>::ref_from_prefix_with_elems(rest, trigrams.checked_add(1)?).ok()?;
        let lists = rest.split_last_chunk::<CHECKSUM_BYTES>()?.0;
        Some(Parts { files, filter_starts, filters, groups, list_starts, lists })
    }

    /// `None` if no file holds the trigram.
    fn list(&self, trigram: u32) -> Option<&'a [u8]> {
        let (group, bit) = (self.groups[trigram as usize / 64], 1_u64 << (trigram % 64));
        let before = (group.present.get() & (bit - 1)).count_ones() as usize;
        let at = (group.present.get() & bit != 0).then(|| group.rank.get() as usize + before)?;
        part(self.lists, self.list_starts, at)
    }

    /// Keeps in `set` the files whose filters have all the grams.
    fn keep_those_with(&self, probes: &[Probe], set: &mut [u64]) {
        if probes.is_empty() {
            return;
        }
        let filter_of = |file| Some((file, part(self.filters, self.filter_starts, file)?));
        let mut left: Vec<_> = ones(set).filter_map(filter_of).collect();
        // Nearly every read misses the cache. Gram by gram, and with no branch, they overlap.
        for probe in probes {
            let mut kept = 0;
            for at in 0..left.len() {
                let (file, filter) = left[at];
                let word = filter.get(probe.word(filter.len())).map_or(0, |word| word.get());
                left[kept] = (file, filter);
                kept += usize::from(!word & probe.bits == 0);
            }
            left.truncate(kept);
        }
        set.fill(0);
        left.iter().for_each(|(file, _)| set[file / 64] |= 1 << (file % 64));
    }
}

#[inline]
fn part<'a, T>(all: &'a [T], starts: &[U32], at: usize) -> Option<&'a [T]> {
    let [start, end] = starts.get(at..)?.first_chunk()?;
    all.get(start.get() as usize..end.get() as usize)
}

fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(at, &word)| {
        let rest = |word: &u64| Some(word & (word - 1)).filter(|&rest| rest != 0);
        let words = std::iter::successors(Some(word).filter(|&word| word != 0), rest);
        words.map(move |word| at * 64 + word.trailing_zeros() as usize)
    })
}

fn verify(mut bytes: impl Read, length: u64) -> Result<(), SegmentError> {
    let mut left = length.checked_sub(CHECKSUM_BYTES as u64).ok_or(SegmentError::Damaged)?;
    let (mut checksum, mut buffer) = (Xxh3::new(), vec![0; left.min(128 << 10) as usize]);
    while left > 0 {
        let length = left.min(buffer.len() as u64) as usize;
        bytes.read_exact(&mut buffer[..length])?;
        checksum.update(&buffer[..length]);
        left -= length as u64;
    }
    let mut stored = [0; CHECKSUM_BYTES];
    bytes.read_exact(&mut stored)?;
    (checksum.digest().to_le_bytes() == stored).then_some(()).ok_or(SegmentError::Damaged)
}
