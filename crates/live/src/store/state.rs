//! How far one root is saved.

use std::time::Duration;

use everfind_fs::system;
use everfind_index::Index;
use everfind_query::{Error, Micros};

use super::compact::Compacted;
use super::files::MappedFile;

/// Each save writes the whole index, so those that nobody asks for are this far apart.
const SAVE_INTERVAL: Duration = Duration::from_secs(60 * 60);

#[derive(Default)]
pub struct SaveState {
    /// Changes that were compacted in memory since the last save.
    pub compacted_changes: usize,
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
    /// How many changes of `index` the saved one lacks.
    pub fn unsaved_changes(&self, index: &Index) -> usize {
        self.compacted_changes + index.changes()
    }

    /// The time until a save that nobody asked for may be made.
    pub fn time_until_allowed(&self) -> Duration {
        let age = self.saved_at.map_or(u64::MAX, |at| system::now().abs_diff(at));
        SAVE_INTERVAL.saturating_sub(Duration::from_micros(age))
    }

    /// Records a compaction of so many changes that was not meant to be saved.
    pub fn finish_in_memory(&mut self, changes: usize) {
        self.compacted_changes += changes;
        (self.file, self.is_compacting) = (None, false);
    }

    /// Records the outcome of an attempt to satisfy so many requests.
    pub fn finish(&mut self, requests: u64, saved: Result<(MappedFile, Micros), Error>) {
        if saved.is_ok() {
            self.compacted_changes = 0;
        }
        (self.file, self.saved_at, self.error) = match saved {
            Ok((file, at)) => (Some(file), Some(at), None),
            Err(error) => (None, self.saved_at, Some(error)),
        };
        (self.attempted, self.is_compacting) = (requests, false);
    }
}
