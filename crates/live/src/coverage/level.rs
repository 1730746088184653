//! How much a check verifies, and what that costs.

use everfind_index::{Id, Index};

/// Work, counted in calls of `stat`.
pub type Cost = u64;

/// The most that a check may cost to be made before every answer: some 20 ms.
pub const QUICK: Cost = if cfg!(target_os = "linux") { 12_000 } else { 2_000 };
/// Opening, reading and closing a folder.
const LISTING: Cost = 5;

/// Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckLevel {
    /// Names and kinds, by one `stat` for each folder.
    Names,
    /// What is ignored too, by one more for each ignore file.
    Rules,
    /// Sizes, times and attributes too, by one for each entry.
    Metadata,
}

impl CheckLevel {
    pub const ALL: [CheckLevel; 3] = [CheckLevel::Names, CheckLevel::Rules, CheckLevel::Metadata];

    /// The cost of checking one folder.
    pub fn cost(self, entries: usize, has_rules: bool) -> Cost {
        match self {
            CheckLevel::Rules if has_rules => LISTING,
            CheckLevel::Names | CheckLevel::Rules => 1,
            CheckLevel::Metadata => LISTING + entries as Cost,
        }
    }

    /// Whether a check of `top` and all below it is quick.
    pub fn is_quick_for(self, index: &Index, top: Id) -> bool {
        let (mut waiting, mut cost) = (vec![top], 0);
        while let Some(folder) = waiting.pop().filter(|_| cost <= QUICK) {
            let children = index.children(folder);
            let entries = children.inspect(|&id| waiting.extend(index.is_folder(id).then_some(id)));
            cost += self.cost(entries.count(), false);
        }
        cost <= QUICK
    }
}
