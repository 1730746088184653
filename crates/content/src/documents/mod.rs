//! The text of PDF, Office, OpenDocument and EPUB files.
//!
//! A document is untrusted input to large parsers, so a child process reads it, under limits on
//! time and memory. The child is sent the file's bytes and never a path. Its result is cached
//! under a hash of those bytes, so no change to a file can be missed.

mod builder;
mod cache;
mod child;
mod document;
mod format;
mod limits;
mod package;
mod pdf;
mod protocol;
mod worker;

use std::fs::File;
use std::path::PathBuf;

use everfind_query::{CancelToken, Error};
use parking_lot::Mutex;

use self::cache::{Cache, Key};
pub use self::child::run_if_child;
pub use self::document::{Document, ExtractError, Location, Omissions, Outcome};
pub use self::format::Format;
pub use self::limits::{Limit, Limits};
pub(crate) use self::protocol::VERSION;
use self::worker::Worker;

/// Extracts the text of documents, for any number of threads at once.
///
/// It starts a child process only when the cache has no answer and no earlier child is idle.
/// The children end when it is dropped.
pub struct Extractor {
    program: PathBuf,
    limits: Limits,
    cache: Option<Cache>,
    idle: Mutex<Vec<Worker>>,
}

impl Extractor {
    /// `program` is an executable whose `main` calls [`run_if_child`]. `cache` is a folder for
    /// this purpose alone, and is created when it is first needed.
    pub fn new(program: PathBuf, cache: Option<PathBuf>, limits: Limits) -> Extractor {
        let cache = cache.map(|folder| Cache::new(folder, limits.cache_bytes));
        Extractor { program, limits, cache, idle: Mutex::default() }
    }

    /// The text of `file`, from its start, or why there is none. Only `cancel` causes an `Err`.
    pub fn extract(
        &self,
        file: File,
        format: Format,
        cancel: &CancelToken,
    ) -> Result<Outcome, Error> {
        cancel.check()?;
        if format == Format::Unsupported {
            return Ok(Err(ExtractError::Unsupported));
        }
        let size = match file.metadata() {
            Ok(metadata) => metadata.len(),
            Err(error) => return Ok(Err(ExtractError::Io(error.to_string()))),
        };
        if size > self.limits.file_bytes {
            return Ok(Err(ExtractError::TooLarge(Limit::File, self.limits.file_bytes)));
        }
        let request = protocol::Request { format, size, limits: self.limits };

        if let Some(cache) = &self.cache {
            let key = Key::of(&request, &file, |_| cancel.check().map_err(std::io::Error::other));
            cancel.check()?;
            if let Some(outcome) = key.ok().and_then(|key| cache.get(key)) {
                return Ok(outcome);
            }
        }

        let worker = match self.worker() {
            Ok(worker) => worker,
            Err(error) => return Ok(Err(error)),
        };
        let reply = worker.run(request, file, cancel)?;
        self.idle.lock().extend(reply.worker);
        if let (Some(cache), Some(key)) = (&self.cache, reply.key) {
            cache.insert(key, &reply.outcome);
        }
        Ok(reply.outcome)
    }

    fn worker(&self) -> Result<Worker, ExtractError> {
        let idle = std::iter::from_fn(|| self.idle.lock().pop()).find_map(Worker::if_running);
        idle.map_or_else(|| Worker::start(&self.program), Ok)
    }
}
