//! An answer, and the cutting of it into pages.

use everfind_live::Moment;
use everfind_query::{Freshness, RawPath, Warning};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::change::Change;
use super::cursor::{Cursor, Cut};

/// What changed, and how far to trust it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Changes {
    /// Renames come first, then the project's own entries, then ignored and vendored ones.
    pub items: Vec<Change>,
    /// Where the next answer goes on: after the last item.
    pub cursor: Cursor,
    /// Some of the history asked for is missing, so whoever keeps a listing must make it anew. The
    /// notes say why, and the items include what the files' own times still tell.
    pub reset: bool,
    /// More items follow from the cursor.
    pub truncated: bool,
    /// How many of them are known, and how many of those are ignored or vendored.
    pub rest: (u64, u64),
    /// How current the answer is.
    pub freshness: Freshness,
    /// How it may differ from what happened on the disk.
    pub warnings: Vec<Warning>,
    /// The warnings and all else that a reader should know, as sentences that are safe to show.
    pub notes: Vec<String>,
    /// The folders that were asked about.
    pub scopes: Vec<RawPath>,
    /// The cursor before the first item.
    pub(super) start: (Moment, Cut),
}

impl Changes {
    /// Keeps the first so many items, and moves the cursor to the cut.
    pub fn truncate(&mut self, items: usize) {
        if items >= self.items.len() {
            return;
        }
        let (kept, rest) = self.items.split_at(items);
        let outside = rest.iter().filter(|item| item.is_outside_project()).count();
        self.rest = (self.rest.0 + rest.len() as u64, self.rest.1 + outside as u64);
        let (since, start) = self.start.clone();
        let cut =
            Cut { items: start.items + items as u64, digest: digest(start.digest, kept), ..start };
        (self.cursor, self.truncated) = (Cursor { since, cut: Some(cut) }, true);
        self.items.truncate(items);
    }

    /// Whether a deadline, an unfinished index or a silent mount ended the answer early, so that
    /// asking again may find more.
    pub fn is_cut_short(&self) -> bool {
        crate::summary::is_cut_short(&self.warnings)
    }

    /// Says what follows from the cursor of an answer that was cut.
    pub fn note_on_rest(&self) -> Option<String> {
        let (all, outside) = self.rest;
        let amount = match all {
            0 => "More changes follow".to_owned(),
            1 => "1 more change follows".to_owned(),
            _ => format!("{all} more changes follow"),
        };
        let hint = match outside {
            0 => String::new(),
            _ => format!(
                " {outside} are ignored by git or in dependency folders; `project:` hides those."
            ),
        };
        self.truncated.then(|| format!("{amount}; pass the cursor as `since` to go on.{hint}"))
    }
}

/// Extends a digest by some items.
pub(super) fn digest(digest: u32, items: &[Change]) -> u32 {
    items.iter().fold(digest, |digest, item| {
        xxh3_64_with_seed(item.path.as_bytes(), u64::from(digest) << 2 | item.kind as u64) as u32
    })
}
