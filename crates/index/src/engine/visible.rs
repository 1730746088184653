//! Picks the visible entries of a scope, before any term runs.

use std::sync::Arc;

use everfind_query::{CancelToken, Error, Field, Filter, Flags, PathRule, Rules};

use super::plan::Plan;
use super::set::EntrySet;
use super::terms::flags;
use super::view::{Cursor, Subtree, View};
use crate::entry::IMPLIED;
use crate::{Id, ROOT};

/// The view of a subtree without what is removed, denied or excluded.
pub fn view<'a>(
    subtree: Subtree<'a>,
    denied: &[PathRule],
    cancel: &'a CancelToken,
) -> Result<View<'a>, Error> {
    let index = subtree.index;
    let all = EntrySet::filled(
        index.stored().tree.descendants(subtree.folder),
        index.first_added..index.end(),
    );
    let mut view = View::new(subtree, all, cancel);
    hide(&mut view, denied)?;
    Ok(view)
}

/// Narrows `visible` from the scope's span to what is in the scope, present and permitted.
fn hide(view: &mut View, rules: &[PathRule]) -> Result<(), Error> {
    let index = view.index;
    let denied = if rules.is_empty() { Arc::default() } else { matches_of(view, rules)? };
    if index.ancestors(view.folder).any(|id| denied.binary_search(&id).is_ok()) {
        view.visible = view.visible.empty_like();
    }
    let EntrySet { stored, added } = &mut view.visible;
    stored.subtract_all(&index.overlay.tombstones);
    added.subtract_all(&index.overlay.tombstones);
    added.put(ROOT, false);

    let (denied_stored, denied_added) =
        denied.split_at(denied.partition_point(|&id| id < index.first_added));
    for &id in denied_stored {
        if stored.contains(id) {
            view.denied.push(id);
            stored.put(id, false);
            stored.fill(index.stored().tree.descendants(id), false);
        }
    }
    if view.folder != ROOT || !denied.is_empty() {
        hide_added(view, denied_added);
    }

    view.excluded = take_flagged(view, Flags::EXCLUDED).iter().flat_map(EntrySet::iter).collect();
    view.implied = take_flagged(view, IMPLIED);
    Ok(())
}

/// Hides the added entries that are `denied`, or whose folder is not visible.
fn hide_added(view: &mut View, denied: &[Id]) {
    let (index, scope) = (view.index, view.folder);
    let is_open = |visible: &EntrySet, folder: Id| folder == scope || visible.contains(folder);
    for (positions, parents) in index.overlay.added.parents_by_chunk() {
        let [first, end] = [positions.start, positions.end].map(|at| index.first_added + at as Id);
        let denied = &denied[denied.partition_point(|&id| id < first)..];
        // Changes come in bursts in one place, so most chunks are wholly in or wholly out.
        let open = parents.iter().filter(|&&parent| parent < first || parent == scope);
        let mut open = open.map(|&parent| is_open(&view.visible, parent));
        if !open.clone().any(|is_open| is_open) {
            view.visible.added.fill(first..end, false);
        } else if !open.all(|is_open| is_open)
            || (first..end).contains(&scope)
            || denied.first().is_some_and(|&id| id < end)
        {
            for id in first..end {
                if !is_open(&view.visible, index.parent(id)) {
                    view.visible.added.put(id, false);
                } else if denied.binary_search(&id).is_ok() && view.visible.contains(id) {
                    view.denied.push(id);
                    view.visible.added.put(id, false);
                }
            }
        }
    }
}

fn take_flagged(view: &mut View, flag: Flags) -> Option<EntrySet> {
    let flagged =
        view.index.may_have(flag).then(|| flags::with_flags(view, &view.visible, flag))?;
    view.visible.subtract(&flagged);
    Some(flagged)
}

/// The ids that `rules` match, anywhere in the index.
fn matches_of(view: &View, rules: &[PathRule]) -> Result<Arc<Vec<Id>>, Error> {
    let index = view.index;
    let mut denied_ids = index.deny_cache.get(rules);
    if denied_ids.tested >= index.end() {
        return Ok(denied_ids.ids);
    }

    let subtree = Subtree { index, folder: ROOT, scope: index.root() };
    let added = denied_ids.tested.max(index.first_added).max(1)..index.end();
    let is_first = denied_ids.tested == 0;
    let all = EntrySet::filled(
        if is_first { index.stored().tree.descendants(ROOT) } else { 0..0 },
        added,
    );
    // The plan's shortcuts for paths need the folders above, which a set of newly added entries
    // lacks.
    let (planned, on_paths): (Vec<_>, Vec<_>) =
        rules.iter().cloned().partition(|rule| is_first || rule.field != Field::Path);
    let tests = planned.into_iter().map(|rule| Filter::Text(rule.field, rule.pattern));
    let whole = View::new(subtree, all.clone(), view.cancel);
    let mut set = Plan::new(&Filter::Any(tests.collect()), view.cancel)?.matches(&whole, &all)?;
    if !on_paths.is_empty() {
        let (rules, mut more) = (Rules::new(&on_paths)?, all);
        let is_denied =
            |cursor: &mut Cursor, id| rules.matching(cursor.path(id), index.name(id)).is_some();
        view.retain(&mut more, || view.cursor(), is_denied)?;
        set.union_with(&more);
    }
    Arc::make_mut(&mut denied_ids.ids).extend(set.iter());
    denied_ids.tested = index.end();
    index.deny_cache.insert(denied_ids.clone());
    Ok(denied_ids.ids)
}
