//! What a caller gets back besides the rows.

use std::path::MAIN_SEPARATOR;

use everfind_query::escape::clipped;
use everfind_query::{
    DuplicateGroup, Facets, Flags, Freshness, Group, Grouping, Micros, RawPath, Row, Sort, Warning,
};

/// More warnings than this are only counted in the notes.
const MAX_WARNINGS: usize = 6;

/// The outcome of a request: the total, and how far to trust it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// How many entries match, on every page together.
    pub total: u64,
    /// How many of them come before the first row.
    pub offset: u64,
    /// The offset of the next page, if there is one.
    pub next_offset: Option<u64>,
    /// How current the answer is.
    pub freshness: Freshness,
    /// When the unwatched part of the scope was last looked at, if it was not for this request.
    /// [`Request::fresh`](crate::Request::fresh) has it looked at first.
    pub checked_at: Option<Micros>,
    /// How it may differ from what a walk of the disk would find.
    pub warnings: Vec<Warning>,
    /// All that changes what a reader should conclude or do next, as sentences that are safe to
    /// show: the warnings first, then what the query probably meant.
    pub notes: Vec<String>,
    /// Says that [`Request::guard_content`](crate::Request::guard_content) narrowed the search.
    pub guard_note: Option<String>,
    /// What the groups are counted by.
    pub grouping: Option<Grouping>,
    /// The groups asked for: the commonest extension or the biggest folder first.
    pub groups: Vec<Group>,
    /// Where the matches lie, if that was asked for and the page does not hold them all.
    pub facets: Option<Facets>,
    /// For `dupe:content`, the groups of equal files among all matches, in the order of the rows.
    pub duplicates: Option<Vec<DuplicateGroup>>,
    /// The folders that were searched. Empty means all that the backend has.
    pub scopes: Vec<RawPath>,
    /// The order of the rows.
    pub sort: Sort,
    /// The files that a content index left out of the total.
    pub(crate) ruled_out: u64,
}

impl Summary {
    /// Whether a deadline, an unfinished index or a silent mount ended the search early, so that
    /// asking again may find more.
    pub fn is_cut_short(&self) -> bool {
        is_cut_short(&self.warnings)
    }

    /// For `dupe:content`, the bytes that keeping one file of each group would free.
    pub fn reclaimable(&self) -> Option<u64> {
        let groups = self.duplicates.as_ref()?;
        Some(groups.iter().map(|group| group.reclaimable).fold(0, u64::saturating_add))
    }

    /// Cuts the rows of the page into their groups of equal files. The first and the last group may
    /// have more rows on other pages.
    pub fn duplicates_in<'a>(&self, mut rows: &'a [Row]) -> Vec<(DuplicateGroup, &'a [Row])> {
        let (mut before, mut found) = (self.offset, Vec::new());
        for group in self.duplicates.iter().flatten() {
            let skipped = before.min(group.count);
            let own;
            (own, rows) = rows.split_at(rows.len().min((group.count - skipped) as usize));
            before -= skipped;
            found.extend((!own.is_empty()).then_some((*group, own)));
        }
        found
    }

    /// Takes out the warnings for which `test` holds, and their notes.
    pub fn drop_warnings(&mut self, test: impl Fn(&Warning) -> bool) {
        let described = describe(&self.warnings);
        self.warnings.retain(|warning| !test(warning));
        self.notes.retain(|note| !described.contains(note));
        self.notes.splice(..0, describe(&self.warnings));
    }

    /// Says where the matches lie that follow the rows `shown`, if that helps to narrow the search.
    pub fn note_on_rest(&self, shown: &[Row]) -> Option<String> {
        let facets = self.facets.as_ref().filter(|_| self.offset == 0)?;
        let rest = self.total.checked_sub(shown.len() as u64).filter(|&rest| rest > 0)?;
        let unshown = |all: u64, test: &dyn Fn(&Row) -> bool| {
            all.saturating_sub(shown.iter().filter(|row| test(row)).count() as u64)
        };
        let class = |row: &Row| row.flags & Flags::OUTSIDE_PROJECT;
        let vendored = unshown(facets.vendored, &|row| class(row).contains(Flags::VENDORED));
        let ignored = unshown(facets.ignored, &|row| class(row) == Flags::IGNORED);
        let mut places = vec![
            (vendored, "in dependency folders".to_owned()),
            (ignored, "ignored by git".to_owned()),
        ];
        places.extend(facets.top_folder.as_ref().map(|(folder, all)| {
            let is_inside = |row: &Row| row.path.below(folder).is_some_and(|way| !way.is_empty());
            let name = relative(folder, &self.scopes);
            (unshown(*all, &is_inside), format!("in {name}{MAIN_SEPARATOR}"))
        }));
        let places = places.iter().filter(|(count, _)| *count > 0);
        let places: Vec<_> = places.map(|(count, place)| format!("{count} {place}")).collect();
        let matches = if rest == 1 { "match" } else { "matches" };
        let hint = if vendored + ignored > 0 { " Add `project:` to hide those." } else { "" };
        (!places.is_empty()).then(|| format!("{rest} more {matches}: {}.{hint}", places.join(", ")))
    }
}

pub fn is_cut_short(warnings: &[Warning]) -> bool {
    warnings.iter().any(|warning| match warning {
        Warning::OutOfTime | Warning::Indexing(_) | Warning::Unresponsive(_) => true,
        // The check of a mount that has just gone silent times out before that is certain.
        Warning::Unchecked(folder, _) => {
            everfind_fs::mounts::remote_mount(&folder.to_path()).is_some()
        }
        _ => false,
    })
}

/// A sentence for each of the first few warnings.
pub fn describe(warnings: &[Warning]) -> Vec<String> {
    let mut notes: Vec<_> = warnings.iter().take(MAX_WARNINGS).map(Warning::to_string).collect();
    if warnings.len() > MAX_WARNINGS {
        notes.push(format!("There are {} more such warnings.", warnings.len() - MAX_WARNINGS));
    }
    notes
}

/// A path for a sentence: from the scope down, if there is just one scope.
pub fn relative(path: &RawPath, scopes: &[RawPath]) -> String {
    match scopes {
        [scope] => clipped(path.below(scope).unwrap_or(path.as_bytes())),
        _ => clipped(path.as_bytes()),
    }
}
