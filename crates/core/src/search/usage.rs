//! Where the space in a folder went.

use std::cmp::Reverse;

use everfind_query::{Measure, RawPath, Row, Sink};

use super::prepared::PreparedSearch;
use crate::error::Result;
use crate::held::Held;
use crate::summary::Summary;

/// The space that a folder and its children take, from
/// [`Everfind::disk_usage`](crate::Everfind::disk_usage).
///
/// Each figure is what `du -s` gives for that path alone. So a file with hard links in two children
/// counts in both, and once in `bytes`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DiskUsage {
    /// The folder, resolved.
    pub folder: RawPath,
    /// How the space was measured.
    pub measure: Measure,
    /// The space that it takes, with all below it.
    pub bytes: u64,
    /// The files and folders below it, at any depth.
    pub entries: u64,
    /// Its children, largest first. The size of each is the space that it takes.
    pub children: Vec<Row>,
    /// How current the figures are, and what they leave out.
    pub summary: Summary,
}

impl DiskUsage {
    pub(crate) fn measure(
        search: PreparedSearch,
        measure: Measure,
        progress: &mut dyn Sink,
    ) -> Result<DiskUsage> {
        let mut held = Held::new(progress);
        let mut summary = search.measuring(measure).run(&mut held)?;
        let mut children = held.rows;
        children
            .sort_unstable_by(|a, b| (Reverse(a.size), &a.path).cmp(&(Reverse(b.size), &b.path)));
        let (bytes, entries) = summary.groups.pop().map_or((0, 0), |it| (it.bytes, it.count));
        let folder = summary.scopes[0].clone();
        Ok(DiskUsage { folder, measure, bytes, entries, children, summary })
    }

    /// How many more bytes the children show together than the folder takes, because of hard links.
    pub fn counted_twice(&self) -> u64 {
        let sizes = self.children.iter().filter_map(|child| child.size);
        sizes.fold(0, u64::saturating_add).saturating_sub(self.bytes)
    }
}
