//! One root's journal, as its commits, its saves and its readers share it.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use everfind_fs::system;
use everfind_index::{Id, Index};
use everfind_query::{Micros, RawPath};
use parking_lot::{Mutex, MutexGuard};

use super::batch::Batch;
use super::follower::Follower;
use super::log::Log;
use super::net::Net;
use super::reader::Reader;
use super::record::Difference;
use crate::store::journals::JournalFiles;

/// Records wait in memory until there are this many, or a position is taken.
const BATCH_RECORDS: usize = 4096;
/// A journal is in use for this long after it was read.
const IN_USE: Duration = Duration::from_secs(24 * 60 * 60);
/// Saving the index is quicker than replaying more bytes than this at each start.
const LONG_REPLAY: u64 = 1 << 20;

/// It records nothing until the root's first crawl is done.
#[derive(Default)]
pub struct Journal(Mutex<Option<Recorder>>);

/// A journal that has begun.
pub struct Recorder {
    log: Log,
    batch: Batch,
    /// The position of the saved index.
    saved: Micros,
    is_save_due: bool,
    /// The latest time in any record, or else when it began.
    latest: Micros,
    last_read: Option<Instant>,
    /// Each with the folder that it follows, relative to the root.
    followers: Vec<(RawPath, Weak<Follower>)>,
}

impl Journal {
    /// Holding this keeps every position out of the middle of a commit.
    pub fn lock(&self) -> MutexGuard<'_, Option<Recorder>> {
        self.0.lock()
    }

    /// Begins a new history.
    pub fn begin(&self, files: JournalFiles) {
        let lock = files.lock();
        *self.lock() = Some(Recorder::new(Log::new(files, lock, system::now()), Micros::MIN));
    }

    /// Goes on with the history of an index that was saved at that position, and updates the index.
    pub fn resume(&self, files: JournalFiles, saved: Micros, index: &mut Index) {
        let (lock, mut net) = (files.lock(), Net::default());
        let log = Log::resume(files, lock, saved, &mut |path, record| net.add(path, record));
        net.replay(index);
        *self.lock() = Some(Recorder::new(log, saved));
    }

    /// Takes a position for a save.
    pub fn take_position(&self) -> Micros {
        self.lock().as_mut().map_or_else(system::now, Recorder::take_position)
    }

    pub fn note_saved(&self, position: Micros) {
        self.lock().iter_mut().for_each(|it| (it.saved, it.is_save_due) = (position, false));
    }

    /// Whether the index must be saved, so that old history can go.
    pub fn is_save_due(&self) -> bool {
        self.test(|it| it.is_save_due)
    }

    pub fn has_long_replay(&self) -> bool {
        self.test(|it| it.log.bytes_after(it.saved) > LONG_REPLAY)
    }

    /// If so, an index saved by this process would cut the other's history off.
    pub fn is_written_elsewhere(&self) -> bool {
        self.test(|it| it.log.is_written_elsewhere())
    }

    pub fn is_in_use(&self) -> bool {
        self.test(|it| it.last_read.is_some_and(|at| at.elapsed() < IN_USE))
    }

    /// Writes what is waiting, and leaves the files to others.
    pub fn close(&self) {
        if let Some(recorder) = &mut *self.lock() {
            if recorder.batch.len() > 0 {
                recorder.take_position();
            }
            recorder.log.release();
            recorder.wake_followers(|_| true);
        }
    }

    fn test(&self, holds: impl FnOnce(&Recorder) -> bool) -> bool {
        self.lock().as_ref().is_some_and(holds)
    }
}

impl Recorder {
    fn new(log: Log, saved: Micros) -> Recorder {
        Recorder {
            log,
            batch: Batch::default(),
            saved,
            is_save_due: false,
            latest: system::now(),
            last_read: None,
            followers: Vec::new(),
        }
    }

    /// `id` is that of the entry, if it is in the index afterwards.
    pub fn record(&mut self, path: &RawPath, id: Option<Id>, difference: Difference) {
        self.batch.push(path, id, difference);
        self.latest = self.latest.max(difference.time);
        self.wake_followers(|folder| path.below(folder).is_some());
        if self.batch.len() >= BATCH_RECORDS {
            self.take_position();
        }
    }

    /// The ids of the entries have changed.
    pub fn note_compaction(&mut self) {
        self.batch.forget_ids();
    }

    /// Writes the waiting records, even if there are none, and returns the position after them.
    pub fn take_position(&mut self) -> Micros {
        let position = system::now().max(self.log.end.saturating_add(1));
        self.log.append(position, &std::mem::take(&mut self.batch).encode());
        self.log.trim(self.saved);
        self.is_save_due = self.log.is_due_to_drop(self.saved);
        position
    }

    /// When its history begins.
    pub fn start(&self) -> Micros {
        self.log.start()
    }

    pub fn latest(&self) -> Micros {
        self.latest
    }

    /// All that was written after that time or position.
    pub fn reader(&mut self, after: Micros) -> Reader {
        self.last_read = Some(Instant::now());
        self.log.reader(after)
    }

    /// Wakes `follower` once, at the next change in `folder`.
    pub fn follow(&mut self, folder: RawPath, follower: &Arc<Follower>) {
        self.followers.retain(|(_, other)| other.strong_count() > 0);
        self.followers.push((folder, Arc::downgrade(follower)));
    }

    fn wake_followers(&mut self, is_concerned: impl Fn(&RawPath) -> bool) {
        let concerned = self.followers.extract_if(.., |(folder, _)| is_concerned(folder));
        concerned.filter_map(|(_, follower)| follower.upgrade()).for_each(|it| it.wake());
    }
}
