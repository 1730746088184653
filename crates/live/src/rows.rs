//! Looks on the disk at the rows of an answer that rests on an earlier check, so that none is gone or
//! shows an old size or date.
//!
//! A row that differs is corrected in the index, and the search is evaluated again. That keeps the
//! filters, the order and the totals true to the rows.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use everfind_query::{Error, Micros, RawPath, Row, SearchSummary, Sink, Warning};

use crate::coverage::level::CheckLevel;
use crate::root::Root;
use crate::sync::barrier::{SyncRequest, SyncedScope};

/// Holds rows back until they have been looked at.
pub struct HeldRows {
    rows: Vec<Row>,
    limit: usize,
}

impl HeldRows {
    /// However costly a check would be, more rows than this take too much memory.
    const MAX: u64 = 200_000;
    const MIN: u64 = 1000;

    /// Holds as many as are cheaper to look at than a check of that cost.
    pub fn cheaper_than(check_cost: u64) -> HeldRows {
        HeldRows { rows: Vec::new(), limit: (check_cost / 2).clamp(Self::MIN, Self::MAX) as usize }
    }

    /// `None` if there were too many.
    pub fn into_rows(self) -> Option<Vec<Row>> {
        (self.rows.len() <= self.limit).then_some(self.rows)
    }
}

impl Sink for HeldRows {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.rows.push(row.clone());
        if self.rows.len() > self.limit {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

/// Remembers, from one evaluation to the next, which rows are known to be current.
#[derive(Default)]
pub struct RowCheck {
    seen: HashSet<RawPath>,
    /// How old the sizes of the folders among the rows may be.
    sizes_checked_at: Option<Micros>,
}

impl RowCheck {
    /// Looks at the rows that `synced` gave, and says whether the index has been corrected since.
    pub fn corrects(
        &mut self,
        rows: &[Row],
        (root, scope): (&Root, &RawPath),
        synced: &SyncedScope,
        request: &SyncRequest,
    ) -> Result<bool, Error> {
        let (mut entries, mut folders) = (Vec::new(), Vec::new());
        let shows_sums = request.details && request.level < CheckLevel::Metadata;
        for row in rows.iter().filter(|row| row.path.below(scope).is_some()) {
            let Some(path) = row.path.below(root.path()) else { continue };
            // What lies in a remote mount is in another index.
            if synced.index.find(path).is_some() && self.seen.insert(row.path.clone()) {
                folders.extend((shows_sums && row.flags.is_folder()).then(|| RawPath::from(path)));
                entries.push(RawPath::from(path));
            }
        }
        entries.sort_unstable();
        let changed = root.changed_entries(&synced.index, &entries, request);
        if changed.is_empty() && folders.is_empty() {
            return Ok(false);
        }
        let checked_at = root.refresh(scope, &changed, &folders, request)?;
        self.sizes_checked_at = self.sizes_checked_at.into_iter().chain(checked_at).min();
        Ok(!changed.is_empty() || !Arc::ptr_eq(&root.index(), &synced.index))
    }

    /// Says in the summary how old the sizes of its folders may be.
    pub fn qualify(&self, summary: &mut SearchSummary, scope: &RawPath, request: &SyncRequest) {
        match self.sizes_checked_at {
            Some(time) if request.accepts(time) => summary.add_checked_at(time),
            Some(time) => summary.add(Warning::Unchecked(scope.clone(), time)),
            None => {}
        }
    }
}
