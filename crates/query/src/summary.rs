//! What a backend returns besides its rows: the total, the freshness and any warnings.

use serde::{Deserialize, Serialize};

use crate::{Freshness, Micros, RawPath, Warning};

/// The outcome of a search.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchSummary {
    /// How many entries match, on every page together.
    pub total: u64,
    /// How current the answer is.
    pub freshness: Freshness,
    /// When the unwatched part of the scope was last looked at, if not for this search.
    pub checked_at: Option<Micros>,
    /// How it may differ from what a walk of the disk would find.
    pub warnings: Vec<Warning>,
    /// The groups asked for, in no order.
    pub groups: Vec<Group>,
    /// Where the matches are, if that was asked for and the page does not hold them all.
    pub facets: Option<Facets>,
    /// For `dupe:content`, the groups that all the matches fall into, in the order of the rows.
    pub duplicates: Option<Vec<DuplicateGroup>>,
    /// The files that a content index left out of the matches.
    pub ruled_out: u64,
    /// Enough of the matches are in no content index that adding them would pay.
    pub wants_content_index: bool,
}

impl SearchSummary {
    /// Records that part of the answer rests on a check made at that time.
    pub fn add_checked_at(&mut self, time: Micros) {
        self.freshness = self.freshness.max(Freshness::Recent);
        self.checked_at = Some(self.checked_at.map_or(time, |other| other.min(time)));
    }

    /// Records a warning, and lowers the freshness to what it allows.
    pub fn add(&mut self, warning: Warning) {
        self.freshness = self.freshness.max(warning.freshness());
        self.warnings.push(warning);
    }

    /// The same, unless it has that warning already.
    pub fn add_once(&mut self, warning: Warning) {
        if !self.warnings.contains(&warning) {
            self.add(warning);
        }
    }
}

/// One group of a [`Grouping`](crate::Grouping).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    /// The extension or the folder.
    pub key: RawPath,
    /// Matches in the group.
    pub count: u64,
    /// The bytes of those that are files.
    pub bytes: u64,
}

/// Matches that have the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DuplicateGroup {
    /// How many they are.
    pub count: u64,
    /// The size of each.
    pub size: u64,
    /// The bytes that keeping only one would free. Hard links to one file count once.
    pub reclaimable: u64,
}

/// Where the matches are. The counts are of all matches, those on the page included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facets {
    /// Vendored matches.
    pub vendored: u64,
    /// Ignored matches that are not vendored.
    pub ignored: u64,
    /// The folder below the scope that holds over half of the matches, and how many: the outermost
    /// such folder whose matches are all ignored or vendored, else the deepest.
    pub top_folder: Option<(RawPath, u64)>,
}
