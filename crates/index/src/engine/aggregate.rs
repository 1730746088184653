//! Aggregates over all the matches: groups, facets, and warnings about what was not searched.

use everfind_query::{
    Facets, Flags, Folding, Gap, Group, Grouping, RawPath, Warning, extension, fold,
};
use hashbrown::HashMap;

use super::set::EntrySet;
use super::terms::flags;
use super::terms::relatives::count_by_parent;
use super::view::{Matches, View};
use crate::Id;

/// Paths that a warning names.
const MAX_EXAMPLES: usize = 3;

pub fn groups(all: &[Matches], grouping: Grouping) -> Vec<Group> {
    let mut totals = HashMap::<Vec<u8>, (u64, u64)>::new();
    let mut key = Vec::new();
    for Matches { view, set } in all {
        let (index, mut cursor) = (view.index, view.cursor());
        let mut keyed_parent = None;
        for id in set.iter() {
            let is_folder = index.is_folder(id);
            match grouping {
                Grouping::Extension if is_folder => continue,
                Grouping::Extension => {
                    key.clear();
                    fold(
                        extension(index.name(id)).unwrap_or_default(),
                        Folding::default(),
                        &mut key,
                    );
                }
                Grouping::Folder => {
                    let (parent, depth) = (cursor.parent(id), cursor.depth(id));
                    if depth == 1 && !is_folder {
                        view.scope.as_bytes().clone_into(&mut key);
                    } else if depth == 1 || keyed_parent != Some(parent) {
                        child_of_scope(cursor.path(id), view.scope).clone_into(&mut key);
                    }
                    keyed_parent = Some(parent);
                }
            }
            let (count, bytes) = totals.entry_ref(key.as_slice()).or_default();
            *count += 1;
            *bytes = bytes.saturating_add(if is_folder { 0 } else { index.size(id) });
        }
    }
    let group =
        |(key, (count, bytes)): (Vec<u8>, _)| Group { key: RawPath(key.into()), count, bytes };
    totals.into_iter().map(group).collect()
}

/// `path`, up to the end of the first name after `scope`.
pub fn child_of_scope<'a>(path: &'a [u8], scope: &RawPath) -> &'a [u8] {
    let is_separator = |at: &usize| path[*at] == RawPath::SEPARATOR;
    let end = (scope.0.len()..path.len()).skip_while(is_separator).find(is_separator);
    &path[..end.unwrap_or(path.len())]
}

pub fn facets(all: &[Matches], total: u64) -> Facets {
    let mut facets = Facets::default();
    for Matches { view, set } in all {
        let project = flags::in_project(view, set);
        let count = set.count() as u64;
        let others = count - project.count() as u64;
        if others > 0 {
            let vendored = flags::with_flags(view, set, Flags::VENDORED).count() as u64;
            facets.vendored += vendored;
            facets.ignored += others - vendored;
        }
        if count * 2 > total {
            facets.top_folder = top_folder(view, set, &project, total);
        }
    }
    facets
}

fn top_folder(
    view: &View,
    matches: &EntrySet,
    project: &EntrySet,
    total: u64,
) -> Option<(RawPath, u64)> {
    let index = view.index;
    let all = SubtreeCounter::new(view, matches);
    // A folder with most of the matches has most of the stored ones, and so their median, or else
    // most of the added ones.
    let median = matches.stored.nth(matches.stored.count() / 2);
    let above_median = median.into_iter().flat_map(|id| index.ancestors(id).skip(1));
    let above_median = above_median.take_while(|&folder| folder != view.folder);
    let added = matches.added.count() as u64;
    let above_added = all.added.iter().filter(|(_, count)| **count * 2 > added).map(|(&id, _)| id);
    let mut chain: Vec<Id> = above_median.chain(above_added).collect();
    // A folder's id is greater than its parent's.
    chain.sort_unstable();
    chain.dedup();
    chain.retain(|&folder| all.below(folder) * 2 > total);

    let project = SubtreeCounter::new(view, project);
    let &chosen = chain.iter().find(|&&folder| project.below(folder) == 0).or(chain.last())?;
    Some((index.path(chosen), all.below(chosen)))
}

/// Counts the members of a set below any folder.
struct SubtreeCounter<'a> {
    view: &'a View<'a>,
    set: &'a EntrySet,
    added: HashMap<Id, u64>,
}

impl<'a> SubtreeCounter<'a> {
    fn new(view: &'a View, set: &'a EntrySet) -> SubtreeCounter<'a> {
        let mut added = view.sum_upwards(count_by_parent(view, set.added.iter()));
        added.retain(|&folder, _| folder > view.folder);
        SubtreeCounter { view, set, added }
    }

    fn below(&self, folder: Id) -> u64 {
        let stored = self.set.stored.count_in(self.view.index.stored().tree.descendants(folder));
        stored as u64 + self.added.get(&folder).copied().unwrap_or(0)
    }
}

/// These entries of a view, less those that are searched as scopes of their own.
fn unsearched(ids: impl Iterator<Item = Id>, view: &View, all: &[Matches]) -> Vec<Id> {
    let find = |it: &Matches| view.index.find(it.view.folder_path.below(view.index.root())?);
    let mut searched: Vec<_> = all.iter().filter_map(find).collect();
    searched.sort_unstable();
    ids.filter(|id| searched.binary_search(id).is_err()).collect()
}

pub fn gaps(all: &[Matches]) -> impl Iterator<Item = Warning> {
    let kinds = [
        (Gap::Unreadable, Flags::UNREADABLE),
        (Gap::Excluded, Flags::EXCLUDED),
        (Gap::Skipped, Flags::SKIPPED),
        (Gap::PartlyInCloud, Flags::PARTIAL_FOLDER),
    ];
    kinds.into_iter().filter_map(|(kind, flag)| {
        let (mut count, mut examples) = (0, Vec::new());
        let may_have_gap = |it: &&Matches| it.view.index.may_have(flag - Flags::FOLDER);
        for Matches { view, .. } in all.iter().filter(may_have_gap) {
            let mut ids = match kind {
                Gap::Excluded => unsearched(view.excluded.iter().copied(), view, all),
                Gap::Skipped => {
                    unsearched(flags::with_flags(view, &view.visible, flag).iter(), view, all)
                }
                _ => flags::with_flags(view, &view.visible, flag).iter().collect(),
            };
            ids.extend(view.index.flags(view.folder).contains(flag).then_some(view.folder));
            count += ids.len() as u64;
            examples.extend(ids.iter().take(MAX_EXAMPLES).map(|&id| view.index.path(id)));
        }
        examples.sort();
        examples.truncate(MAX_EXAMPLES);
        (count > 0).then_some(Warning::Gap { kind, count, examples })
    })
}
