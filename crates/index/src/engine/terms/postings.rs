//! Turns a set of names into the entries that have them, by posting lists or by a column scan.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::engine::set::Bitmap;
use crate::engine::{parallel, scan};
use crate::snapshot::Sections;
use crate::{bits, simd};

/// Rough costs in nanoseconds: of reading one entry's name id, and of reading one posting.
pub const SCAN_COST: usize = 1;
const POSTING_COST: usize = 8;

/// Keeps the entries whose name is among `names`, a bitmap that starts at 0.
pub fn retain(stored: &Sections, bitmap: &mut Bitmap, names: &Bitmap) {
    if let Some(found) = read_postings(stored, bitmap, names) {
        *bitmap = found;
    } else {
        let names = names.flatten();
        scan::retain_values(bitmap, stored.name_ids, |name| bits::get(&names, name as usize));
    }
}

/// Reads each name's posting list. `None` if these are so long that a column scan is quicker.
fn read_postings(stored: &Sections, bitmap: &Bitmap, names: &Bitmap) -> Option<Bitmap> {
    let budget = bitmap.count() * SCAN_COST / POSTING_COST;
    if names.count() * 2 > budget {
        return None;
    }
    let (spent, postings) = (AtomicUsize::new(0), stored.names.postings);
    let per_thread = parallel::run(names.count() * 2 * POSTING_COST, names.blocks(), |blocks| {
        let (mut found, mut runs) = (Vec::new(), Vec::new());
        for (first, block) in blocks {
            runs.clear();
            bits::runs(block.words()).for_each(|run| runs.push(first + run.start..first + run.end));
            runs.iter_mut().for_each(|run| *run = stored.names.posting_range(run.clone()));
            runs.iter().for_each(|run| simd::prefetch(&postings[run.clone()]));
            let cost = runs.iter().map(Range::len).sum();
            if spent.fetch_add(cost, Relaxed) + cost > budget {
                return None;
            }
            runs.iter().for_each(|run| found.extend_from_slice(&postings[run.clone()]));
        }
        Some(found)
    });
    let mut found = bitmap.empty_like();
    for ids in per_thread {
        ids?.into_iter().for_each(|id| found.put(id, true));
    }
    found.intersect(bitmap);
    Some(found)
}
