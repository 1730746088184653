//! Reads files into new segments, on several threads.

use std::fs::File;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use everfind_content::documents::Extractor;
use everfind_content::ngrams::{GramReader, SegmentWriter};
use everfind_fs::disk::{self, Opener};
use everfind_fs::file_times::{self, CLOCK_TICK, COARSE_CLOCK_TICK};
use everfind_fs::system;
use everfind_index::{Id, Index, Meta};
use everfind_query::{CancelToken, Error, Evaluator, Micros, RawPath};
use parking_lot::Mutex;

use super::index::{ContentIndex, costs};
use super::mapping::file_id;
use super::request::ContentUpdate;
use crate::file_version::version_of;
use crate::sync::shared::Context;

/// A thread writes its segment at this size, and takes about three times as much memory.
const SEGMENT_BYTES: usize = 12 << 20;
const MAX_THREADS: usize = 4;
/// Each thread makes a segment, so it needs at least this much to read.
const MIN_THREAD_COST: u64 = 32 << 20;
/// Neighbours go into the same segment, whose lists are shorter for that.
const BATCH_FILES: usize = 128;

/// A write sets the times before it copies. Assume that it copies so many bytes a microsecond.
const WRITE_SPEED: u64 = 100;
/// A file that needs longer to settle is left to a later update.
const MAX_WAIT: Micros = 3_000_000;

pub struct Build<'a> {
    pub request: &'a ContentUpdate,
    pub index: &'a Index,
    pub contents: &'a ContentIndex,
    pub context: &'a Context,
    pub forbidden: Evaluator,
    pub extractor: Option<Extractor>,
    /// That of the store, before any file is read.
    pub rewrite_count: u64,
    pub cancel: &'a CancelToken,
}

pub struct Built {
    /// The keys of the files that another update would leave out too.
    pub declined: Vec<u64>,
    pub has_room: bool,
}

/// What the threads share.
#[derive(Default)]
struct Progress {
    next_batch: AtomicUsize,
    is_full: AtomicBool,
    has_failed: AtomicBool,
    saving: Mutex<()>,
}

/// One thread's tools.
#[derive(Default)]
struct Worker {
    opener: Opener,
    reader: GramReader,
    segment: SegmentWriter,
    declined: Vec<u64>,
}

/// Why a file was not added.
enum Skipped {
    /// As long as it stays as it is, it never will be.
    Declined,
    /// It is changing.
    Unsettled,
}

impl Build<'_> {
    pub fn run(&self, files: &[Id]) -> Result<Built, Error> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let cores = if self.request.is_awaited { cores } else { cores / 2 };
        let cost = costs(self.index, files).fold(0, u64::saturating_add);
        let threads = cores.min(MAX_THREADS).min((cost / MIN_THREAD_COST) as usize);
        let progress = Progress::default();
        let work = || {
            self.work(files, &progress).inspect_err(|_| progress.has_failed.store(true, Relaxed))
        };
        self.contents.files_left.store(files.len() as u64, Relaxed);
        let declined: Result<Vec<_>, Error> = thread::scope(|scope| {
            let spawn =
                |_| thread::Builder::new().name("contents".into()).spawn_scoped(scope, work);
            let others: Vec<_> = (1..threads).map(spawn).filter_map(Result::ok).collect();
            let own = work();
            let others =
                others.into_iter().map(|it| it.join().unwrap_or(Err(Error::ThreadPanicked)));
            others.chain([own]).collect()
        });
        self.contents.files_left.store(0, Relaxed);
        let (mut declined, has_room) = (declined?.concat(), !progress.is_full.into_inner());
        if !has_room {
            // Decline all: a file that was saved is looked up in its segment first.
            let key = |&id: &Id| file_id(self.index.path(id).as_bytes(), &self.index.meta(id)).key;
            declined = files.iter().map(key).collect();
        }
        Ok(Built { declined, has_room })
    }

    fn work(&self, files: &[Id], progress: &Progress) -> Result<Vec<u64>, Error> {
        let mut worker = Worker::default();
        let is_over = || progress.is_full.load(Relaxed) || progress.has_failed.load(Relaxed);
        let next = || files.chunks(BATCH_FILES).nth(progress.next_batch.fetch_add(1, Relaxed));
        // Under a small bound, smaller segments let a part of the files in.
        let segment_bytes = SEGMENT_BYTES.min((self.request.settings.max_bytes / 4) as usize);
        for &id in std::iter::from_fn(next).flatten().take_while(|_| !is_over()) {
            let (path, meta) = (self.index.path(id), self.index.meta(id));
            if let Err(Skipped::Declined) = self.add(&mut worker, &path, &meta) {
                worker.declined.push(file_id(path.as_bytes(), &meta).key);
            }
            self.cancel.check().and(self.contents.closed.check())?;
            self.contents.files_left.fetch_sub(1, Relaxed);
            if worker.segment.bytes() >= segment_bytes {
                self.save(std::mem::take(&mut worker.segment), progress)?;
            }
        }
        if !worker.segment.is_empty() && !is_over() {
            self.save(worker.segment, progress)?;
        }
        Ok(worker.declined)
    }

    /// Adds the file only if all that was read is of the version that `meta` describes.
    fn add(&self, worker: &mut Worker, path: &RawPath, meta: &Meta) -> Result<(), Skipped> {
        if self.forbidden.matches_path(path) {
            return Err(Skipped::Declined);
        }
        let (root, id) = (self.index.root(), file_id(path.as_bytes(), meta));
        let relative = path.below(root).unwrap_or_default();
        let file = worker.opener.open_listed(&root.to_path(), relative, meta.size);
        let file = file.map_err(|_| Skipped::Declined)?;
        self.wait_until_settled(&file, meta)?;
        let read = worker.reader.read(&file, path.name(), self.extractor.as_ref(), self.cancel);
        // Any change since the index saw the file has left a later change time.
        if disk::meta_of_open(&file).is_none_or(|now| version_of(&now) != id.version) {
            return Err(Skipped::Declined);
        }
        let (kind, grams) = read.ok().flatten().ok_or(Skipped::Declined)?;
        worker.segment.add(id, kind, grams);
        Ok(())
    }

    /// Waits until the file's last write is over, and another would change its times.
    fn wait_until_settled(&self, file: &File, meta: &Meta) -> Result<(), Skipped> {
        // One fine time in 10,000 looks coarse, until its nanoseconds are seen.
        let has_nanoseconds = || {
            let modified = file.metadata().and_then(|it| it.modified()).ok();
            let age = modified.and_then(|it| it.duration_since(UNIX_EPOCH).ok());
            age.is_some_and(|it| it.subsec_nanos() % 1000 != 0)
        };
        let is_coarse =
            file_times::is_coarse(meta.changed % 1_000_000 * 1000) && !has_nanoseconds();
        // FAT keeps no change time, and gives the modified time in its place.
        if is_coarse && meta.changed == meta.modified {
            return Err(Skipped::Declined);
        }
        let tick = if is_coarse { COARSE_CLOCK_TICK } else { CLOCK_TICK };
        let (now, writing) = (system::now(), (meta.size / WRITE_SPEED) as Micros);
        // The clock has been set back since.
        if meta.changed > now + MAX_WAIT {
            return Ok(());
        }
        let wait = (meta.changed + tick + writing).saturating_sub(now);
        if meta.changed > self.request.as_of || wait > MAX_WAIT {
            return Err(Skipped::Unsettled);
        } else if wait > 0 {
            thread::sleep(Duration::from_micros(wait.unsigned_abs()));
        }
        Ok(())
    }

    fn save(&self, segment: SegmentWriter, progress: &Progress) -> Result<(), Error> {
        let (Context { contents, store, .. }, settings) = (self.context, self.request.settings);
        let _turn = progress.saving.lock();
        let added = contents
            .add(self.index.root(), settings, self.rewrite_count, |file| segment.write(file));
        progress.is_full.fetch_or(!added.map_err(|cause| store.write_error(&cause))?, Relaxed);
        Ok(())
    }
}
