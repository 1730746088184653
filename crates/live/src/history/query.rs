//! The question of what changed, and its answer before any rule or filter is applied.

use everfind_query::{Micros, RawPath, Search, SearchSummary};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::journal::Difference;

/// The most paths that may differ. Each takes a few hundred bytes while the answer is made.
pub const MAX_PATHS: usize = 2_000_000;

/// Asks how the scopes differ between two moments.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HistoryQuery {
    /// The scopes, rules and limits. Its filter only says which columns must be current.
    pub search: Search,
    /// With `None`, only the present moment is wanted.
    pub since: Option<Moment>,
    /// `None` is now.
    pub until: Option<Moment>,
    /// What happened from this instant on is left out.
    pub before: Option<Micros>,
    /// An empty answer is held back until something changes, or for some minutes.
    pub waits: bool,
}

/// A time, with each root's position in its journal at that time if those were taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// When it was.
    pub time: Micros,
    /// An earlier answer gave it, so the next must go on from exactly there.
    pub is_cursor: bool,
    /// A digest of each root's path, and how far its position lies after `time`.
    positions: Vec<(u32, Micros)>,
}

/// How the scopes differ between two moments.
#[derive(Debug, Serialize, Deserialize)]
pub struct History {
    /// One for each absolute path, in no order. Denied paths and the scopes themselves are among them.
    pub differences: Vec<(RawPath, Difference)>,
    /// Where the next question goes on.
    pub until: Moment,
    /// Otherwise a warning says what is missing, and the entries' own times stand in for it.
    pub is_whole: bool,
    /// The freshness and the warnings.
    pub summary: SearchSummary,
}

impl Moment {
    /// A time that stands for the start of each journal.
    pub const FIRST: Micros = Micros::MIN / 2;

    /// One that a caller named by its time.
    pub fn named(time: Micros) -> Moment {
        Moment { time, is_cursor: false, positions: Vec::new() }
    }

    /// One for a cursor, with no positions yet.
    pub fn at(time: Micros) -> Moment {
        Moment { is_cursor: true, ..Moment::named(time) }
    }

    pub(super) fn position(&self, root: &RawPath) -> Option<Micros> {
        let key = key(root);
        self.positions.iter().find(|it| it.0 == key).map(|it| it.1.wrapping_add(self.time))
    }

    pub(super) fn add(&mut self, root: &RawPath, position: Micros) {
        self.positions.push((key(root), position.wrapping_sub(self.time)));
    }
}

fn key(root: &RawPath) -> u32 {
    xxh3_64(root.as_bytes()) as u32
}
