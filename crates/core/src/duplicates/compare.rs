//! Sorts files of equal size into sets of equal bytes.
//!
//! The first block of each file rules most of them out, and only the rest are read to the end. The
//! hash has a random key, so that nobody can craft two files that pass for equal.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, Hasher, RandomState};
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use everfind_fs::disk::{FileId, Opener, file_id};
use everfind_query::{CancelToken, Error, Row, Sink, Unread};
use parking_lot::Mutex;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::files::{Candidate, FileReader, ReadTally};

const HEAD_BYTES: u64 = 4 << 10;
const CHUNK_BYTES: u64 = 256 << 10;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// Rows with the same bytes.
pub struct EqualFiles {
    pub rows: Vec<Row>,
    /// How many files they are: hard links to one count once.
    pub files: u64,
}

#[derive(Default)]
pub struct Comparison {
    pub sets: Vec<EqualFiles>,
    pub tally: ReadTally,
    /// It ended before the deadline.
    pub is_whole: bool,
}

/// The names of one file.
type Names = Vec<Candidate>;

/// What a comparison shares with its threads, which are left behind if a read outlasts it.
struct Work {
    reader: Arc<FileReader>,
    key: RandomState,
    cancel: CancelToken,
    /// The bytes that were read, or need not be.
    done: AtomicU64,
    found: Mutex<Comparison>,
}

/// Compares the files within each class, which have one size.
pub fn compare(
    classes: Vec<Vec<Candidate>>,
    reader: Arc<FileReader>,
    cancel: &CancelToken,
    progress: &mut dyn Sink,
) -> Result<Comparison, Error> {
    let all = classes.iter().flatten().map(size).fold(0, u64::saturating_add);
    let threads = ThreadPoolBuilder::new().panic_handler(drop).build();
    let threads = threads.map_err(|error| Error::Thread(error.to_string()))?;
    let (key, done, found) = Default::default();
    let work = Arc::new(Work { reader, key, cancel: cancel.clone(), done, found });
    let (shared, (send, ended)) = (work.clone(), mpsc::channel());
    threads.spawn(move || {
        classes.into_iter().par_bridge().for_each(|class| shared.compare_class(class));
        let _ = send.send(shared.cancel.check());
    });
    let outcome = loop {
        match (ended.recv_timeout(PROGRESS_INTERVAL), cancel.check()) {
            (Ok(outcome), _) | (_, outcome @ Err(_)) => break outcome,
            (Err(RecvTimeoutError::Disconnected), _) => return Err(Error::ThreadPanicked),
            _ => progress.comparing(work.done.load(Ordering::Relaxed).min(all), all),
        }
    };
    match outcome {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        _ => {
            Ok(Comparison { is_whole: outcome.is_ok(), ..std::mem::take(&mut *work.found.lock()) })
        }
    }
}

fn size(candidate: &Candidate) -> u64 {
    candidate.row.size.unwrap_or_default()
}

impl Work {
    fn compare_class(&self, class: Vec<Candidate>) {
        let read_head = |(opener, buffer): &mut (Opener, Vec<u8>), name: Candidate| {
            let head = self.read(&name, opener, |file| {
                let id = file_id(file).map_err(|_| Unread::Failed)?;
                Ok((self.hash(file, size(&name).min(HEAD_BYTES), buffer)?, id))
            });
            head.map(|head| (head, name))
        };
        let heads: Vec<_> = class.into_par_iter().map_init(Default::default, read_head).collect();
        let mut by_head = HashMap::<u64, HashMap<FileId, Names>>::new();
        for ((head, id), name) in heads.into_iter().flatten() {
            by_head.entry(head).or_default().entry(id).or_default().push(name);
        }
        by_head
            .into_par_iter()
            .for_each(|(_, files)| self.compare_rest(files.into_values().collect()));
    }

    /// Compares files that start alike.
    fn compare_rest(&self, files: Vec<Names>) {
        let rest = size(&files[0][0]).saturating_sub(HEAD_BYTES);
        let must_read = rest > 0 && files.len() > 1;
        let spared = files.iter().map(|names| names.len() as u64 - u64::from(must_read)).sum();
        self.done.fetch_add(rest.saturating_mul(spared), Ordering::Relaxed);
        if !must_read {
            return self.keep([files]);
        }
        let read_whole = |(opener, buffer): &mut (Opener, Vec<u8>), names: Names| {
            let whole = |file: &File| self.hash(file, size(&names[0]), buffer);
            self.read(&names[0], opener, whole).map(|hash| (hash, names))
        };
        let hashes: Vec<_> = files.into_par_iter().map_init(Default::default, read_whole).collect();
        let mut by_hash = HashMap::<u64, Vec<Names>>::new();
        for (hash, names) in hashes.into_iter().flatten() {
            by_hash.entry(hash).or_default().push(names);
        }
        self.keep(by_hash.into_values());
    }

    /// What `work` makes of a file. If that fails, the tally says why.
    fn read<T>(
        &self,
        name: &Candidate,
        opener: &mut Opener,
        work: impl FnOnce(&File) -> Result<T, Unread>,
    ) -> Option<T> {
        self.cancel.check().ok()?;
        let outcome = self.reader.open(name, opener).and_then(|file| {
            let result = work(&file)?;
            // It was written since it was listed, so not all of it may have been read.
            let has_size = file.metadata().is_ok_and(|now| now.len() == size(name));
            if has_size { Ok(result) } else { Err(Unread::Missing) }
        });
        self.cancel.check().ok()?;
        outcome.map_err(|why| self.found.lock().tally.record(&name.row.path, Err(why))).ok()
    }

    /// The hash of the first `length` bytes.
    fn hash(&self, mut file: &File, mut length: u64, buffer: &mut Vec<u8>) -> Result<u64, Unread> {
        let mut hasher = self.key.build_hasher();
        while length > 0 && self.cancel.check().is_ok() {
            let chunk = length.min(CHUNK_BYTES);
            buffer.resize(chunk as usize, 0);
            file.read_exact(buffer).map_err(|_| Unread::Failed)?;
            hasher.write(buffer);
            length -= chunk;
            self.done.fetch_add(chunk, Ordering::Relaxed);
        }
        Ok(hasher.finish())
    }

    fn keep(&self, sets: impl IntoIterator<Item = Vec<Names>>) {
        // A set that the deadline cut would pass a duplicate off as unique.
        if self.cancel.check().is_ok() {
            self.found.lock().sets.extend(sets.into_iter().map(|files| EqualFiles {
                files: files.len() as u64,
                rows: files.into_iter().flatten().map(|name| name.row).collect(),
            }));
        }
    }
}
