//! A journal's segments: appending to the last, and dropping the first.
//!
//! One process writes a root's files. Any other reads them, and keeps its own segments in memory, as
//! does a writer whose disk is full. Nothing is synced: what a power cut loses, the rescan finds.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::Arc;

use everfind_query::{Micros, RawPath};

use super::reader::{self, Extent, HEADER, Place, Reader};
use super::record::Difference;
use crate::store::journals::JournalFiles;

/// The most that a log takes on the disk. An unpacked file takes some 47 bytes.
pub const MAX_BYTES: u64 = 64 << 20;
/// A byte in memory counts as this many.
const MEMORY_WEIGHT: u64 = 4;
const DAY: Micros = 24 * 60 * 60 * 1_000_000;
/// A segment is dropped once all of it is this old.
const MAX_AGE: Micros = 7 * DAY;
/// A segment ends at this size, or after a day.
const SEGMENT_BYTES: u64 = 2 << 20;
/// Reading can begin this many bytes apart.
const BOOKMARK_BYTES: u64 = 8 << 10;

struct Segment {
    place: Place,
    /// The position before its first batch.
    start: Micros,
    length: u64,
    /// Offsets of batches, each with the position before it.
    bookmarks: Vec<(Micros, u64)>,
}

pub struct Log {
    files: JournalFiles,
    /// Held while this process writes the files.
    lock: Option<File>,
    /// The last segment's file, once it has been written to.
    output: Option<File>,
    segments: VecDeque<Segment>,
    /// The last batch's position.
    pub end: Micros,
}

impl Log {
    /// An empty log that begins at `start`, in place of any earlier one.
    pub fn new(files: JournalFiles, lock: Option<File>, start: Micros) -> Log {
        let mut log = Log { files, lock, output: None, segments: VecDeque::new(), end: start };
        log.files.segments().into_iter().for_each(|(_, path)| log.delete(&Place::File(path)));
        log.begin_segment();
        log
    }

    /// The stored log, if `saved` is one of its positions, or else an empty one that begins there.
    /// The records since go to `each`. The log ends before the first damaged batch after `saved`.
    pub fn resume(
        files: JournalFiles,
        lock: Option<File>,
        saved: Micros,
        each: &mut dyn FnMut(&RawPath, Difference),
    ) -> Log {
        let stored = files.segments().into_iter().map(|(start, path)| {
            let length = path.metadata().map_or(0, |file| file.len());
            Segment { place: Place::File(path), start, length, bookmarks: Vec::new() }
        });
        let mut log = Log { files, lock, output: None, segments: stored.collect(), end: saved };
        let (first, mut has_saved) = (log.segment_after(saved), false);
        for at in first..log.segments.len() {
            let segment = &mut log.segments[at];
            if at > first && segment.start != log.end {
                log.drop_from(at);
                break;
            }
            let extent = segment.extent(Micros::MIN);
            (log.end, segment.length) = (segment.start, 0);
            has_saved |= segment.start == saved;
            let _ = extent.batches(|position, end, bytes| {
                if has_saved {
                    reader::records(bytes, each)?;
                }
                has_saved |= position == saved;
                (log.end, segment.length) = (position, end);
                segment.bookmark(position);
                Ok(true)
            });
        }
        if has_saved { log } else { Log::new(log.files, log.lock, saved) }
    }

    /// The position before the first batch that is kept.
    pub fn start(&self) -> Micros {
        self.segments.front().map_or(self.end, |segment| segment.start)
    }

    pub fn append(&mut self, position: Micros, records: &[u8]) {
        let is_open = |last: &Segment| {
            let is_writable = self.lock.is_some() || matches!(last.place, Place::Memory(_));
            let is_young = position - last.start < DAY || last.start == self.end;
            is_writable && is_young && last.length < SEGMENT_BYTES
        };
        if !self.segments.back().is_some_and(is_open) {
            self.begin_segment();
        }
        let batch = reader::frame(position, records);
        if let Err(error) = self.write(&batch) {
            tracing::warn!(%error, "cannot write the journal, so it goes on in memory");
            self.release();
            return self.append(position, records);
        }
        self.end = position;
        self.segments.back_mut().into_iter().for_each(|last| last.bookmark(position));
    }

    /// Drops what is past the limits. Age alone drops nothing that is newer than the saved index.
    pub fn trim(&mut self, saved: Micros) {
        while let Some(next) = self.segments.get(1)
            && (self.weight() > MAX_BYTES || next.start <= saved.min(self.end - MAX_AGE))
        {
            let first = self.segments.pop_front();
            first.iter().for_each(|first| self.delete(&first.place));
        }
    }

    /// Whether the index must be saved again, if what it lacks is not to be dropped or kept too long.
    pub fn is_due_to_drop(&self, saved: Micros) -> bool {
        let next = self.segments.get(self.segment_after(saved) + 1);
        self.lock.is_some()
            && (self.bytes_after(saved) > MAX_BYTES / 2
                || next.is_some_and(|next| next.start <= self.end - MAX_AGE))
    }

    pub fn bytes_after(&self, position: Micros) -> u64 {
        let segments = self.segments.range(self.segment_after(position)..);
        segments.map(|it| it.length - it.bookmark_before(position).1).sum()
    }

    /// The log from `after` on, or from a little earlier.
    pub fn reader(&self, after: Micros) -> Reader {
        Reader(
            self.segments.range(self.segment_after(after)..).map(|it| it.extent(after)).collect(),
        )
    }

    /// Whether another process writes the files.
    pub fn is_written_elsewhere(&self) -> bool {
        self.lock.is_none() && self.files.is_locked()
    }

    /// Leaves the files to others.
    pub fn release(&mut self) {
        (self.output, self.lock) = (None, None);
    }

    /// The segment that holds the first batch after `position`.
    fn segment_after(&self, position: Micros) -> usize {
        self.segments.partition_point(|segment| segment.start <= position).saturating_sub(1)
    }

    fn weight(&self) -> u64 {
        let weight = |segment: &Segment| match segment.place {
            Place::File(_) => segment.length,
            Place::Memory(_) => segment.length * MEMORY_WEIGHT,
        };
        self.segments.iter().map(weight).sum()
    }

    fn begin_segment(&mut self) {
        let place = match self.lock {
            Some(_) => Place::File(self.files.segment(self.end)),
            None => Place::Memory(Arc::default()),
        };
        self.segments.push_back(Segment {
            place,
            start: self.end,
            length: 0,
            bookmarks: Vec::new(),
        });
        self.output = None;
    }

    fn write(&mut self, batch: &[u8]) -> io::Result<()> {
        let Some(last) = self.segments.back_mut() else { return Ok(()) };
        let bytes = if last.length == 0 { &[HEADER, batch].concat() } else { batch };
        match (&mut last.place, &mut self.output) {
            (Place::Memory(memory), _) => Arc::make_mut(memory).extend_from_slice(bytes),
            (Place::File(_), Some(output)) => output.write_all(bytes)?,
            (Place::File(path), output) => {
                output.insert(JournalFiles::open_at(path, last.length)?).write_all(bytes)?
            }
        }
        last.length += bytes.len() as u64;
        Ok(())
    }

    fn drop_from(&mut self, first: usize) {
        self.segments.split_off(first).iter().for_each(|segment| self.delete(&segment.place));
    }

    fn delete(&self, place: &Place) {
        if let (Place::File(path), Some(_)) = (place, &self.lock) {
            let _ = fs::remove_file(path);
        }
    }
}

impl Segment {
    /// Its batches later than `after`, with perhaps a few before them.
    fn extent(&self, after: Micros) -> Extent {
        let (start, offset) = self.bookmark_before(after);
        Extent { place: self.place.clone(), start, bytes: offset..self.length }
    }

    fn bookmark_before(&self, position: Micros) -> (Micros, u64) {
        let earlier = &self.bookmarks[..self.bookmarks.partition_point(|it| it.0 <= position)];
        earlier.last().copied().unwrap_or((self.start, 0))
    }

    /// Notes that its last batch has that position.
    fn bookmark(&mut self, position: Micros) {
        if self.length >= self.bookmarks.last().map_or(0, |it| it.1) + BOOKMARK_BYTES {
            self.bookmarks.push((position, self.length));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::batch::Batch;
    use super::super::record::Marks;
    use super::*;
    use crate::store::files::Store;

    fn files(folder: &tempfile::TempDir) -> (JournalFiles, Option<File>) {
        let files = JournalFiles::new(&Store::new(folder.path()), &RawPath::default());
        let lock = files.lock();
        (files, lock)
    }

    fn append(log: &mut Log, position: Micros, path: &[u8]) {
        let mut batch = Batch::default();
        let difference =
            Difference { before: None, after: None, time: position, marks: Marks::MOUNT };
        batch.push(&path.into(), None, difference);
        log.append(position, &batch.encode());
    }

    /// The times of the records after a position, if they are all there.
    fn since(log: &Log, after: Micros) -> Option<Vec<Micros>> {
        let mut times = Vec::new();
        let reading = log.reader(after).read(after, log.end, &mut |_, it| times.push(it.time));
        (reading.has_start && reading.is_whole).then_some(times)
    }

    #[test]
    fn the_oldest_history_goes_past_the_limit_of_size_on_the_disk_and_in_memory() {
        let (folder, path) = (tempfile::tempdir().unwrap(), vec![b'x'; 1 << 20]);
        for limit in [MAX_BYTES, MAX_BYTES / MEMORY_WEIGHT] {
            let (files, lock) = files(&folder);
            let mut log = Log::new(files, lock.filter(|_| limit == MAX_BYTES), 0);
            for position in 1..=80 {
                append(&mut log, position, &path);
                log.trim(0);
            }
            assert!((limit * 3 / 4..=limit).contains(&log.bytes_after(0)));
            assert_eq!(since(&log, 5), None);
            assert_eq!(since(&log, 77), Some(vec![78, 79, 80]));
        }
        let stored =
            folder.path().read_dir().unwrap().map(|it| it.unwrap().metadata().unwrap().len());
        assert!(stored.sum::<u64>() <= MAX_BYTES);
    }

    #[test]
    fn old_history_goes_once_the_saved_index_has_it() {
        let folder = tempfile::tempdir().unwrap();
        let (files, lock) = files(&folder);
        let mut log = Log::new(files, lock, 0);
        (1..=10).for_each(|day| append(&mut log, day * DAY, b"a"));
        log.trim(0);
        assert_eq!((log.start(), log.is_due_to_drop(0)), (0, true));
        log.trim(log.end);
        assert_eq!((log.start(), log.is_due_to_drop(log.end)), (3 * DAY, false));
        assert_eq!(since(&log, 3 * DAY).unwrap().len(), 7);
    }

    #[test]
    fn a_log_that_is_cut_or_altered_anywhere_keeps_what_came_before_and_forgets_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        let (files, lock) = files(&folder);
        let (path, mut log) = (files.segment(0), Log::new(files, lock, 0));
        (1..=4).for_each(|position| append(&mut log, position, b"name"));
        drop(log);
        let bytes = fs::read(&path).unwrap();
        for at in 0..bytes.len() {
            let mut altered = bytes.clone();
            altered[at] ^= 0x40;
            for damaged in [&bytes[..at], &altered] {
                fs::write(&path, damaged).unwrap();
                let ((files, lock), mut replayed) = (self::files(&folder), Vec::new());
                let mut log = Log::resume(files, lock, 0, &mut |_, it| replayed.push(it.time));
                let whole = at.saturating_sub(HEADER.len()) / ((bytes.len() - HEADER.len()) / 4);
                assert_eq!(replayed, Vec::from_iter(1..=whole as Micros), "byte {at}");
                append(&mut log, 9, b"name");
                replayed.push(9);
                assert_eq!((since(&log, 0), since(&log, 4)), (Some(replayed), None), "byte {at}");
            }
        }
    }
}
