//! A search as an iterator.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use everfind_query::{CancelToken, Error as BackendError, Flags, Micros, Row, Sink};

use super::prepared::PreparedSearch;
use crate::error::Result;
use crate::summary::Summary;

/// Entries that the search may be ahead of its reader.
const BUFFER: usize = 1024;

/// A file or folder that matched.
///
/// Its size, times and attributes are sure to be current only if the request
/// [asked for details](crate::Request::with_details).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Absolute, with the links above it resolved.
    pub path: PathBuf,
    /// Its kind and attributes, and whether it is ignored or vendored.
    pub flags: Flags,
    /// Bytes; for a folder, the sum of everything below it.
    pub size: Option<u64>,
    /// When it was last written.
    pub modified: Option<SystemTime>,
    /// When it was created, if [asked for](crate::Request::all_times).
    pub created: Option<SystemTime>,
    /// When it was last read, if [asked for](crate::Request::all_times).
    pub accessed: Option<SystemTime>,
}

impl Entry {
    /// Whether it is a folder. A link to one is not.
    pub fn is_folder(&self) -> bool {
        self.flags.is_folder()
    }
}

impl AsRef<Path> for Entry {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl From<&Row> for Entry {
    fn from(row: &Row) -> Entry {
        let time = |time: Option<Micros>| match (time?, Duration::from_micros(time?.unsigned_abs()))
        {
            (0.., since) => SystemTime::UNIX_EPOCH.checked_add(since),
            (_, before) => SystemTime::UNIX_EPOCH.checked_sub(before),
        };
        Entry {
            path: row.path.to_path(),
            flags: row.flags,
            size: row.size,
            modified: time(row.modified),
            created: time(row.created),
            accessed: time(row.accessed),
        }
    }
}

/// The matches of a search as they arrive, from [`Everfind::search`](crate::Everfind::search).
///
/// If the search fails on the way, its last item is the error. Dropping it cancels the search.
pub struct Results {
    entries: Option<Receiver<Result<Entry>>>,
    search: Option<JoinHandle<Result<Summary>>>,
    cancel: CancelToken,
}

impl Results {
    pub(crate) fn start(search: PreparedSearch) -> Result<Results> {
        let (sender, entries) = mpsc::sync_channel(BUFFER);
        let cancel = search.cancel.clone();
        let run = move || {
            let summary = search.run(&mut Forward(&sender));
            summary.inspect_err(|error| _ = sender.send(Err(error.clone())))
        };
        let search = thread::Builder::new().name("everfind-search".into()).spawn(run);
        let search = search.map_err(|error| BackendError::Thread(error.to_string()))?;
        Ok(Results { entries: Some(entries), search: Some(search), cancel })
    }

    /// Skips the entries that were not read, and returns the total, the freshness and the notes.
    pub fn summary(mut self) -> Result<Summary> {
        self.entries = None;
        let search = self.search.take().expect("only this method takes the thread");
        search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Iterator for Results {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Result<Entry>> {
        self.entries.as_ref()?.recv().ok()
    }
}

impl Drop for Results {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

struct Forward<'a>(&'a SyncSender<Result<Entry>>);

impl Sink for Forward<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        match self.0.send(Ok(row.into())) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }
}
