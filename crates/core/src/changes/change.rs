//! One item of an answer.

use everfind_query::{Flags, Micros, RawPath};
use serde::Serialize;

/// What became of one path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// Absolute. For a deletion, where the entry was at the start.
    pub path: RawPath,
    /// For a rename, where the entry was at the start.
    pub from: Option<RawPath>,
    /// When it last changed.
    pub time: Micros,
    /// No event told of it, so its time is an estimate.
    pub is_approximate: bool,
    /// It was renamed, and its size or modified time changed too.
    pub is_also_modified: bool,
    /// Whether it is a folder or a link, and whether it is ignored or vendored.
    pub flags: Flags,
    /// The entries that were deleted with this folder, if they are
    /// [summed up](super::ChangesRequest::sum_up_over) and not listed.
    pub entries: u64,
}

impl Change {
    pub(super) fn is(&self, kind: ChangeKind) -> bool {
        self.kind == kind || (self.is_also_modified && kind == ChangeKind::Modified)
    }

    pub(super) fn is_outside_project(&self) -> bool {
        self.flags.intersects(Flags::OUTSIDE_PROJECT)
    }
}

/// The kinds of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// The path is new.
    Created,
    /// The file was written, replaced or had its attributes set, or the entry changed its kind.
    Modified,
    /// The path is gone.
    Deleted,
    /// The entry has moved here, with all below it, and its old path is gone.
    Renamed,
}

impl ChangeKind {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            ChangeKind::Created => "created",
            ChangeKind::Modified => "modified",
            ChangeKind::Deleted => "deleted",
            ChangeKind::Renamed => "renamed",
        }
    }
}
