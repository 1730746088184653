//! A row, and the file that it stands for.

use everfind_query::{RawPath, Row};

/// A row whose file may be touched.
pub struct Candidate {
    pub row: Row,
    /// For a link that the caller may follow: a folder that it may read, and the file below it.
    pub(super) target: Option<(RawPath, RawPath)>,
}

impl Candidate {
    /// The file to open.
    pub(super) fn file(&self) -> &RawPath {
        self.target.as_ref().map_or(&self.row.path, |(_, file)| file)
    }
}

impl From<Row> for Candidate {
    /// A row whose link, if it is one, is not followed.
    fn from(row: Row) -> Candidate {
        Candidate { row, target: None }
    }
}
