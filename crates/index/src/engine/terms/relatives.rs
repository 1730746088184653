//! Terms on an entry's parent, children, descendants and siblings.

use everfind_query::{Error, Matcher, Relation, Scratch};
use hashbrown::{HashMap, HashSet};

use super::names;
use crate::Id;
use crate::engine::set::EntrySet;
use crate::engine::view::{Cursor, View};

/// Gives the entries of a view that count as relatives.
type Relatives<'a> = &'a dyn Fn(&View) -> Result<EntrySet, Error>;

/// Keeps the entries that have such a relative among `relatives`.
pub fn narrow(
    view: &View,
    set: &mut EntrySet,
    relation: Relation,
    relatives: Relatives,
) -> Result<(), Error> {
    if relation != Relation::Sibling {
        keep_only(set, folders_with(view, relation, relatives)?.into_iter());
        return Ok(());
    }
    let relatives = relatives(view)?;
    let counts = count_by_parent(view, relatives.iter());
    let has_sibling = |cursor: &mut Cursor, id| {
        let itself = u64::from(relatives.contains(id));
        counts.get(&cursor.parent(id)).is_some_and(|&count| count > itself)
    };
    view.retain(set, || view.cursor(), has_sibling)
}

/// The folders that have one of `relatives` as a child, or as a descendant.
fn folders_with(view: &View, relation: Relation, relatives: Relatives) -> Result<Vec<Id>, Error> {
    let mut parents: Vec<_> = count_by_parent(view, relatives(view)?.iter()).into_keys().collect();
    for (point, mount) in &view.mounts {
        if folders_with(mount, relation, relatives)?.contains(&mount.folder) {
            parents.push(*point);
        }
    }
    if relation == Relation::Child {
        return Ok(parents);
    }
    let mut above = HashSet::new();
    for parent in parents {
        // Stops at a folder that is already in the set, since its ancestors are too.
        view.index.ancestors(parent).find(|&folder| !above.insert(folder));
    }
    Ok(above.into_iter().collect())
}

pub fn narrow_by_parent_name(
    view: &View,
    set: &mut EntrySet,
    matcher: &Matcher,
) -> Result<(), Error> {
    let mut parents = view.folders();
    names::narrow(view, &mut parents, matcher)?;
    let top = matcher.is_match(view.folder_path.name(), &mut Scratch::default());
    let matches = |parent| if parent == view.folder { top } else { parents.contains(parent) };
    view.retain(set, || view.cursor(), |cursor, id| matches(cursor.parent(id)))?;
    matcher.check()
}

/// How many of `ids` each folder holds directly.
pub fn count_by_parent(view: &View, ids: impl Iterator<Item = Id>) -> HashMap<Id, u64> {
    let (mut cursor, mut counts) = (view.cursor(), HashMap::new());
    let mut parents = ids.map(|id| cursor.parent(id)).peekable();
    while let Some(parent) = parents.next() {
        let more = std::iter::from_fn(|| parents.next_if_eq(&parent)).count();
        *counts.entry(parent).or_default() += 1 + more as u64;
    }
    counts
}

fn keep_only(set: &mut EntrySet, ids: impl Iterator<Item = Id>) {
    let mut kept = set.empty_like();
    ids.for_each(|id| kept.put(id, true));
    set.intersect(&kept);
}
