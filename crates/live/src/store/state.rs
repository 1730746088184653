//! How far one root is saved.

use everfind_query::{Error, Micros};

use super::compact::Compacted;
use super::files::MappedFile;

#[derive(Default)]
pub struct SaveState {
    /// Saves requested, and how many of those have been attempted.
    pub requested: u64,
    pub attempted: u64,
    pub is_compacting: bool,
    /// A finished compaction that the worker has yet to commit.
    pub compacted: Option<Compacted>,
    pub file: Option<MappedFile>,
    pub saved_at: Option<Micros>,
    /// Why the last save failed.
    pub error: Option<Error>,
}

impl SaveState {
    /// Records the outcome of an attempt to satisfy so many requests.
    pub fn finish(&mut self, requests: u64, saved: Result<(MappedFile, Micros), Error>) {
        (self.file, self.saved_at, self.error) = match saved {
            Ok((file, at)) => (Some(file), Some(at), None),
            Err(error) => (None, self.saved_at, Some(error)),
        };
        (self.attempted, self.is_compacting) = (requests, false);
    }
}
