//! What a search for lines gives besides the lines.

use everfind_query::{Freshness, RawPath, Warning};

use crate::error::Error;
use crate::files::ReadTally;
use crate::summary::describe;

/// The outcome of a search for lines: the totals, and how far to trust them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GrepSummary {
    /// How many lines match, on every page together.
    pub lines: u64,
    /// In how many files.
    pub files: u64,
    /// Otherwise the search ended early, and the totals are lower bounds.
    pub total_is_exact: bool,
    /// The offset of the next page, if one is known to exist.
    pub next_offset: Option<u64>,
    /// How many files were chosen to be searched. Of those that a content index rules out, some may
    /// not be counted, but it is 0 only if none was chosen.
    pub searched: u64,
    /// The files that [`Include::Project`](super::Include::Project) left out.
    pub left_out: LeftOut,
    /// How current the answer is.
    pub freshness: Freshness,
    /// How it may differ from what reading every file would find.
    pub warnings: Vec<Warning>,
    /// The warnings, and then what the query probably meant, as sentences that are safe to show.
    pub notes: Vec<String>,
    /// Under [`Include::Ripgrep`](super::Include::Ripgrep), why some scopes were not searched.
    pub errors: Vec<Error>,
    /// The folders and files that were searched, resolved.
    pub scopes: Vec<RawPath>,
}

/// Files that match the query, the globs and the types, but are not the project's. Those in `.git`
/// are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// Ignored by git, and not vendored.
    pub ignored: u64,
    /// In dependency and cache folders.
    pub vendored: u64,
}

impl GrepSummary {
    /// Adds the warnings of the files that were not read, and puts all into words.
    pub(super) fn finish(mut self, tally: &ReadTally) -> GrepSummary {
        self.warnings.extend(tally.warnings(&self.warnings));
        let worst = self.warnings.iter().map(Warning::freshness).max();
        self.freshness = self.freshness.max(worst.unwrap_or_default());
        self.notes.splice(..0, describe(&self.warnings));
        self
    }
}
