//! Picks the visible entries of a scope, before any term runs.

use std::sync::Arc;

use everfind_query::{Error, Field, Filter, Flags, PathRule, Rules};
use parking_lot::Mutex;

use super::plan::Plan;
use super::set::Set;
use super::view::{Cursor, View};
use super::{Subtree, columns};
use crate::entry::IMPLIED;
use crate::{Id, ROOT};

/// Lists of deny rules remembered for one index; clients rarely differ.
const REMEMBERED: usize = 4;

/// The ids that deny rules match. An id's path never changes, so neither does that.
#[derive(Default)]
pub struct DenialCache(Mutex<Vec<Denials>>);

#[derive(Clone)]
struct Denials {
    rules: Arc<[PathRule]>,
    /// Ascending.
    ids: Arc<Vec<Id>>,
    /// The ids below this have been tested.
    tested: Id,
}

impl View<'_> {
    /// Narrows `visible` from the scope's span to what is in the scope, present and permitted.
    pub(super) fn hide(&mut self, rules: &[PathRule]) -> Result<(), Error> {
        let index = self.index;
        let denied = if rules.is_empty() { Arc::default() } else { self.matches_of(rules)? };
        if index.lineage(self.folder).any(|id| denied.binary_search(&id).is_ok()) {
            self.visible = self.visible.emptied();
        }
        let Set { stored, added } = &mut self.visible;
        stored.subtract_all(&index.overlay.removed);
        added.subtract_all(&index.overlay.removed);
        added.put(ROOT, false);

        let (denied_stored, denied_added) =
            denied.split_at(denied.partition_point(|&id| id < index.first_added));
        for &id in denied_stored {
            if stored.contains(id) {
                self.denied.push(id);
                stored.put(id, false);
                stored.fill(index.stored().tree.below(id), false);
            }
        }
        if self.folder != ROOT || !denied.is_empty() {
            self.hide_added(denied_added);
        }

        self.excluded = self.take_flagged(Flags::EXCLUDED).iter().flat_map(Set::iter).collect();
        self.implied = self.take_flagged(IMPLIED);
        Ok(())
    }

    /// Hides the added entries that are `denied`, or whose folder is not visible.
    fn hide_added(&mut self, denied: &[Id]) {
        let (index, scope) = (self.index, self.folder);
        let is_open = |visible: &Set, folder: Id| folder == scope || visible.contains(folder);
        for (positions, parents) in index.overlay.added.parents_by_chunk() {
            let [first, end] =
                [positions.start, positions.end].map(|at| index.first_added + at as Id);
            let denied = &denied[denied.partition_point(|&id| id < first)..];
            // Changes come in bursts in one place, so most chunks are wholly in or wholly out.
            let open = parents.iter().filter(|&&parent| parent < first || parent == scope);
            let mut open = open.map(|&parent| is_open(&self.visible, parent));
            if !open.clone().any(|is_open| is_open) {
                self.visible.added.fill(first..end, false);
            } else if !open.all(|is_open| is_open)
                || (first..end).contains(&scope)
                || denied.first().is_some_and(|&id| id < end)
            {
                for id in first..end {
                    if !is_open(&self.visible, index.parent(id)) {
                        self.visible.added.put(id, false);
                    } else if denied.binary_search(&id).is_ok() && self.visible.contains(id) {
                        self.denied.push(id);
                        self.visible.added.put(id, false);
                    }
                }
            }
        }
    }

    fn take_flagged(&mut self, flag: Flags) -> Option<Set> {
        let flagged =
            self.index.may_have(flag).then(|| columns::with_flags(self, &self.visible, flag))?;
        self.visible.subtract(&flagged);
        Some(flagged)
    }

    /// The ids that `rules` match, anywhere in the index.
    fn matches_of(&self, rules: &[PathRule]) -> Result<Arc<Vec<Id>>, Error> {
        let (index, cache) = (self.index, &self.index.denials.0);
        let known = cache.lock().iter().find(|known| *known.rules == *rules).cloned();
        let mut denials = known.unwrap_or_else(|| Denials {
            rules: rules.into(),
            ids: Arc::default(),
            tested: 0,
        });
        if denials.tested >= index.end() {
            return Ok(denials.ids);
        }

        let source = Subtree { index, folder: ROOT, scope: index.root() };
        let added = denials.tested.max(index.first_added).max(1)..index.end();
        let is_first = denials.tested == 0;
        let all = Set::filled(if is_first { index.stored().tree.below(ROOT) } else { 0..0 }, added);
        // The plan's shortcuts for paths need the folders above, which are not among newcomers.
        let (planned, on_paths): (Vec<_>, Vec<_>) =
            rules.iter().cloned().partition(|rule| is_first || rule.field != Field::Path);
        let tests = planned.into_iter().map(|rule| Filter::Text(rule.field, rule.pattern));
        let view = View::over(source, all.clone(), self.cancel);
        let mut set =
            Plan::new(&Filter::Any(tests.collect()), self.cancel)?.matches(&view, &all)?;
        if !on_paths.is_empty() {
            let (rules, mut more) = (Rules::new(&on_paths)?, all);
            let is_denied =
                |cursor: &mut Cursor, id| rules.matching(cursor.path(id), index.name(id)).is_some();
            self.retain(&mut more, || self.cursor(), is_denied)?;
            set.unite(&more);
        }
        Arc::make_mut(&mut denials.ids).extend(set.iter());
        denials.tested = index.end();

        let mut cache = cache.lock();
        cache.retain(|known| known.rules != denials.rules);
        cache.insert(0, denials.clone());
        cache.truncate(REMEMBERED);
        Ok(denials.ids)
    }
}
