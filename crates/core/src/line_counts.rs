//! Remembers how many lines matched in each file, so that a later page need not read them all again.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use everfind_content::lines::{Binary, Pattern};
use everfind_query::{Micros, Row};
use parking_lot::Mutex;

const MAX_SEARCHES: usize = 4;
const MAX_FILES: usize = 1 << 20;
/// A file that is younger may be written again within the same tick of the filesystem's clock.
const MIN_AGE: Micros = 20_000;

/// The counts of the latest searches.
#[derive(Default)]
pub struct CountCache(Mutex<VecDeque<(CountKey, Arc<Counts>)>>);

/// All that a file's count depends on, besides the file.
#[derive(PartialEq)]
pub struct CountKey {
    pub pattern: Pattern,
    pub documents: bool,
    pub binary: Binary,
    pub max_count: Option<u64>,
    pub stops_at_first: bool,
}

/// Those of one search, by a hash of each file's path, size and modified time.
#[derive(Default)]
pub struct Counts {
    hasher: RandomState,
    counts: Mutex<HashMap<u64, u64>>,
}

impl CountCache {
    /// What earlier pages of a search have counted. A first page starts afresh.
    pub fn counts(&self, key: CountKey, is_first_page: bool) -> Arc<Counts> {
        let mut searches = self.0.lock();
        let earlier = searches.iter().position(|(known, _)| *known == key);
        let earlier = earlier.and_then(|at| searches.remove(at)).filter(|_| !is_first_page);
        let counts = earlier.map(|(_, counts)| counts).unwrap_or_default();
        searches.truncate(MAX_SEARCHES - 1);
        searches.push_front((key, counts.clone()));
        counts
    }
}

impl Counts {
    /// The file's key, unless a change to it after `now` could go unnoticed.
    pub fn key(&self, row: &Row, now: Micros) -> Option<u64> {
        let modified = row.modified.filter(|time| time.abs_diff(now) > MIN_AGE as u64)?;
        Some(self.hasher.hash_one((&row.path, row.size?, modified)))
    }

    pub fn get(&self, key: u64) -> Option<u64> {
        self.counts.lock().get(&key).copied()
    }

    pub fn insert(&self, key: u64, count: u64) {
        let mut counts = self.counts.lock();
        if counts.len() < MAX_FILES {
            counts.insert(key, count);
        }
    }
}
