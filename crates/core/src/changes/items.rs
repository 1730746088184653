//! Turns the differences of single paths into items: pairs up the renames, and puts all in order.
//!
//! An entry was renamed only if nothing has taken its old path. So no rename waits for another, and
//! an editor that moves a file aside to write it anew has modified it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use everfind_live::{Difference, Marks};
use everfind_query::{Identity, Meta, RawPath};

use super::change::{Change, ChangeKind};

/// The items for `differences`, which are sorted by path. `matches` says which of them match the query.
pub fn items(differences: &[(RawPath, Difference)], matches: &[bool]) -> Vec<Change> {
    let renames = Renames::find(differences, matches);
    let mut items = Vec::new();
    for (at, (path, difference)) in differences.iter().enumerate() {
        let item = |kind, meta: Meta| Change {
            kind,
            path: path.clone(),
            from: None,
            time: difference.time,
            is_approximate: difference.marks.contains(Marks::APPROXIMATE),
            is_also_modified: false,
            flags: meta.flags,
            entries: 0,
        };
        let source = renames.sources.get(&at);
        if !matches[at] && !source.is_some_and(|source| matches[source.at]) {
            continue;
        }
        items.extend(match (source, difference.before, difference.after) {
            (Some(source), _, Some(now)) => {
                let (from, old) = &differences[source.at];
                let was = old.before.unwrap_or(now);
                let marks = old.marks | difference.marks;
                if source.is_with_folder {
                    is_modified(&was, &now, marks).then(|| item(ChangeKind::Modified, now))
                } else {
                    // The rename itself sets the change time.
                    let is_also_modified =
                        is_modified(&Meta { changed: now.changed, ..was }, &now, marks);
                    Some(Change {
                        from: Some(from.clone()),
                        is_also_modified,
                        ..item(ChangeKind::Renamed, now)
                    })
                }
            }
            (_, Some(was), Some(now)) => {
                is_modified(&was, &now, difference.marks).then(|| item(ChangeKind::Modified, now))
            }
            (_, None, Some(now)) => Some(item(ChangeKind::Created, now)),
            (_, Some(was), None) => {
                (!renames.moved.contains(&at)).then(|| item(ChangeKind::Deleted, was))
            }
            (_, None, None) => None,
        });
    }
    in_order(items)
}

/// A folder is never modified: what changes is its entries.
fn is_modified(was: &Meta, now: &Meta, marks: Marks) -> bool {
    let state = |meta: &Meta| (meta.size, meta.modified, meta.changed, meta.identity);
    match (was.flags.is_folder(), now.flags.is_folder()) {
        (false, false) => marks.contains(Marks::WRITTEN) || state(was) != state(now),
        (was_folder, is_folder) => was_folder != is_folder,
    }
}

/// Where an entry came from, as a position among the differences.
struct Source {
    at: usize,
    /// The rename of a folder above it, which is listed, implies this one.
    is_with_folder: bool,
}

#[derive(Default)]
struct Renames {
    /// By the position of the new path.
    sources: HashMap<usize, Source>,
    /// The positions of the old paths.
    moved: HashSet<usize>,
}

/// The ways to pair an entry with one that is gone, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Folders by identity, with what they took along. They go first, so that a hard link elsewhere
    /// cannot claim a file that moved with its folder.
    Folders,
    /// Files by identity.
    Files,
    /// What was replaced in a renamed folder, by name.
    Names,
}

impl Renames {
    fn find(differences: &[(RawPath, Difference)], matches: &[bool]) -> Renames {
        let gone =
            |at: usize| differences[at].1.before.filter(|_| differences[at].1.after.is_none());
        let mut by_identity = HashMap::<Identity, Vec<usize>>::new();
        for (at, was) in (0..differences.len()).rev().filter_map(|at| Some((at, gone(at)?))) {
            by_identity.entry(was.identity).or_default().push(at);
        }
        by_identity.remove(&Identity::UNKNOWN);
        let mut renames = Renames::default();
        // For each listed rename of a folder and each that it implies: the old path, by the new.
        let mut folders = HashMap::<&[u8], &RawPath>::new();
        for pass in [Pass::Folders, Pass::Files, Pass::Names] {
            for (at, (path, difference)) in differences.iter().enumerate() {
                let Some(now) = arrival(difference).filter(|_| !renames.sources.contains_key(&at))
                else {
                    continue;
                };
                let (is_folder, (folder, name)) = (now.flags.is_folder(), path.split());
                let fits = |&source: &usize| {
                    let was = gone(source).filter(|was| was.flags.is_folder() == is_folder);
                    !renames.moved.contains(&source)
                        && was.is_some_and(|was| pass == Pass::Names || is_same_entry(&was, &now))
                };
                let old_path = folders.get(folder).map(|old| old.join(name));
                let along =
                    old_path.and_then(|old| differences.binary_search_by(|it| it.0.cmp(&old)).ok());
                let along = along.filter(fits);
                let own = || {
                    let own_pass = if is_folder { Pass::Folders } else { Pass::Files };
                    let sources =
                        by_identity.get_mut(&now.identity).filter(|_| pass == own_pass)?;
                    while sources.pop_if(|source| renames.moved.contains(source)).is_some() {}
                    sources.last().copied().filter(fits)
                };
                let Some(source) = along.or_else(own) else { continue };
                if is_folder && (along.is_some() || matches[at] || matches[source]) {
                    folders.insert(path.as_bytes(), &differences[source].0);
                }
                renames.moved.insert(source);
                renames.sources.insert(at, Source { at: source, is_with_folder: along.is_some() });
            }
        }
        renames
    }
}

/// The entry, if it may have come from elsewhere. Where a folder replaces something, it is its
/// entries that are paired.
fn arrival(Difference { before, after, .. }: &Difference) -> Option<Meta> {
    after.filter(|now| {
        before.is_none_or(|was| !now.flags.is_folder() && was.identity != now.identity)
    })
}

fn is_same_entry(was: &Meta, now: &Meta) -> bool {
    let is_alike = was.modified == now.modified && (was.flags.is_folder() || was.size == now.size);
    was.identity == now.identity && (now.identity.is_unique() || is_alike)
}

/// What left a folder comes before the folder's own rename or deletion. The rest keeps its order,
/// the project's own entries first.
fn in_order(mut items: Vec<Change>) -> Vec<Change> {
    let renamed = items.iter().filter(|item| item.flags.is_folder());
    let renamed: HashSet<_> = renamed.filter_map(|item| item.from.clone()).collect();
    let renamed_above =
        |path: &RawPath| path.ancestors().skip(1).filter(|it| renamed.contains(*it)).count();
    items.sort_by_cached_key(|item| match (item.kind, &item.from) {
        (_, Some(from)) => (Reverse(renamed_above(from)), 0),
        (ChangeKind::Deleted, _) if !renamed.is_empty() => {
            (Reverse(renamed_above(&item.path)), 1 + u8::from(item.is_outside_project()))
        }
        _ => (Reverse(0), 1 + u8::from(item.is_outside_project())),
    });
    items
}

/// Replaces the items below each deleted folder by their number, where that is over `limit`.
pub fn sum_up(items: &mut Vec<Change>, limit: u64) {
    let is_deleted = |item: &&Change| item.kind == ChangeKind::Deleted;
    let folders = items.iter().filter(is_deleted).filter(|item| item.flags.is_folder());
    let mut counts: HashMap<_, u64> = folders.map(|item| (item.path.clone(), 0)).collect();
    let outermost = |counts: &HashMap<RawPath, u64>, item: &Change| {
        item.path.ancestors().skip(1).filter(|it| counts.contains_key(*it)).last().map(<[u8]>::len)
    };
    for item in items.iter().filter(is_deleted) {
        let folder = outermost(&counts, item).map(|length| &item.path.as_bytes()[..length]);
        folder.and_then(|it| counts.get_mut(it)).into_iter().for_each(|count| *count += 1);
    }
    counts.retain(|_, count| *count > limit);
    items.retain_mut(|item| {
        item.entries = counts.get(&item.path).copied().unwrap_or(0);
        item.kind != ChangeKind::Deleted || outermost(&counts, item).is_none()
    });
}

/// Drops the items that lie below another.
pub fn keep_outermost(items: &mut Vec<Change>) {
    let folders = items.iter().filter(|item| item.flags.is_folder());
    let folders: HashSet<_> = folders.map(|item| item.path.clone()).collect();
    items.retain(|item| !item.path.ancestors().skip(1).any(|it| folders.contains(it)));
}
