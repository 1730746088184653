//! The stages after the filter, for matches that are held as rows: `outermost:`, `dupe:`,
//! order, `count:`, groups and the page. The index does the same on ids.

use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::xxh3_128;

use crate::model::stem;
use crate::text::{Folding, fold};
use crate::{
    Dupes, Facets, Flags, Group, Grouping, Micros, Order, RawPath, Row, Search, SearchSummary, Sink,
};

/// Turns all the matches of `search` into its answer.
pub fn finish(mut rows: Vec<Row>, search: &Search, sink: &mut dyn Sink) -> SearchSummary {
    if search.outermost {
        keep_outermost(&mut rows);
    }
    if !search.dupes.is_empty() {
        keep_dupes(&mut rows, search.dupes);
    }
    Order::new(search).sort(&mut rows);
    finish_sorted(rows, search, sink)
}

/// The same for the final matches in their final order.
pub fn finish_sorted(mut rows: Vec<Row>, search: &Search, sink: &mut dyn Sink) -> SearchSummary {
    rows.truncate(search.max_results.map_or(usize::MAX, |most| most as usize));

    let total = rows.len() as u64;
    let page = search.page.within(total);
    let facets = (search.facets && page.len() < rows.len()).then(|| facets(&rows));
    let groups = search.grouping.map(|by| groups(&rows, by)).unwrap_or_default();
    let _ = rows[page].iter().try_for_each(|row| sink.row(row));
    SearchSummary { total, groups, facets, ..SearchSummary::default() }
}

impl Dupes {
    /// Whether matches are kept when `count` of them share a key.
    pub fn keeps(self, count: usize) -> bool {
        (count == 1) == self.contains(Dupes::UNIQUE)
    }

    /// A digest that is equal for entries that share these properties. `buffer` is scratch space.
    pub fn key(
        self,
        (name, flags): (&[u8], Flags),
        (size, modified): (Option<u64>, Option<Micros>),
        buffer: &mut Vec<u8>,
    ) -> u128 {
        let folding = Folding { case: self.contains(Dupes::CASE), diacritics: false };
        buffer.clear();
        if self.contains(Dupes::NAME) {
            fold(name, folding, buffer);
        } else if self.contains(Dupes::STEM) {
            fold(stem(name, flags.is_folder()), folding, buffer);
        }
        // Names are duplicates if they sort as equal, and a file is never a folder's duplicate.
        buffer.retain(|byte| !matches!(byte, b'-' | b'\''));
        buffer.push(flags.is_folder().into());
        if self.contains(Dupes::SIZE) {
            buffer.extend(size.unwrap_or(u64::MAX).to_le_bytes());
        }
        if self.contains(Dupes::MODIFIED) {
            buffer.extend(modified.unwrap_or(Micros::MIN).to_le_bytes());
        }
        xxh3_128(buffer)
    }
}

fn keep_outermost(rows: &mut Vec<Row>) {
    let folders = rows.iter().filter(|row| row.flags.is_folder());
    let folders: HashSet<Vec<u8>> = folders.map(|row| row.path.as_bytes().to_vec()).collect();
    // One scope may lie in a folder that another excludes, so this looks above the scope too.
    rows.retain(|row| {
        let path = row.path.as_bytes();
        !memchr::memchr_iter(RawPath::SEPARATOR, path).any(|end| folders.contains(&path[..end]))
    });
}

fn keep_dupes(rows: &mut Vec<Row>, dupes: Dupes) {
    let mut buffer = Vec::new();
    let mut key =
        |row: &Row| dupes.key((row.path.name(), row.flags), (row.size, row.modified), &mut buffer);
    let mut counts = HashMap::<u128, usize>::new();
    rows.iter().for_each(|row| *counts.entry(key(row)).or_default() += 1);
    rows.retain(|row| dupes.keeps(counts[&key(row)]));
}

fn groups(rows: &[Row], grouping: Grouping) -> Vec<Group> {
    let mut totals = HashMap::<Vec<u8>, (u64, u64)>::new();
    for row in rows {
        let is_folder = row.flags.is_folder();
        let mut key = Vec::new();
        match grouping {
            Grouping::Extension if is_folder => continue,
            Grouping::Extension => fold(row.extension(), Folding::default(), &mut key),
            Grouping::Folder => key.extend_from_slice(match row.depth {
                0 | 1 if is_folder => row.path.as_bytes(),
                0 => &[],
                1 => row.path.parent(),
                _ => row.ancestors().last().unwrap_or_default(),
            }),
        }
        let (count, bytes) = totals.entry(key).or_default();
        *count += 1;
        *bytes = bytes.saturating_add(row.size.filter(|_| !is_folder).unwrap_or(0));
    }
    let group =
        |(key, (count, bytes)): (Vec<u8>, _)| Group { key: RawPath(key.into()), count, bytes };
    totals.into_iter().map(group).collect()
}

fn facets(rows: &[Row]) -> Facets {
    let mut facets = Facets::default();
    // For each folder below a scope: its matches, and whether any of them is a project entry.
    let mut folders = HashMap::<&[u8], (u64, bool)>::new();
    for row in rows {
        let is_project = !row.flags.intersects(Flags::OUTSIDE_PROJECT);
        if row.flags.contains(Flags::VENDORED) {
            facets.vendored += 1;
        } else if !is_project {
            facets.ignored += 1;
        }
        for folder in row.ancestors() {
            let (count, has_project) = folders.entry(folder).or_default();
            *count += 1;
            *has_project |= is_project;
        }
    }
    let mut majorities: Vec<_> =
        folders.into_iter().filter(|(_, (count, _))| count * 2 > rows.len() as u64).collect();
    majorities.sort_by_key(|(folder, _)| folder.len());
    let chosen = majorities.iter().find(|(_, (_, has_project))| !has_project).or(majorities.last());
    facets.top_folder = chosen.map(|(folder, (count, _))| (RawPath::from(*folder), *count));
    facets
}
