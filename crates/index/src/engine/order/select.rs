//! Selects the first k matches of one subtree, without sorting the rest.
//!
//! Matches fall into tiers, such as folders and files, that are looked at only until the page is
//! full. Within a tier, an entry of the snapshot has an integer key that sorts as
//! [`everfind_query::Order`] does. An added entry's name has no rank, so its key only prunes the
//! candidates, and the caller sorts those that remain.

use everfind_query::{Error, Filter, Folding, Order, Ranking, Search, SortKey, extension, fold};
use hashbrown::HashMap;

use super::{best, top_k};
use crate::Id;
use crate::engine::plan::Plan;
use crate::engine::set::EntrySet;
use crate::engine::terms::flags;
use crate::engine::view::{Cursor, Matches, View};

/// Up to this many matches, the prefix test is cheap enough to run before the other tests of
/// relevance.
const MAX_PREFIX_FIRST: usize = 4096;

/// Rough costs in nanoseconds: of an entry's value in a column, and of its rank.
const VALUE_COST: usize = 8;
const RANK_COST: usize = 150;

/// Together these include the first k matches.
#[derive(Default)]
pub struct Selection {
    /// In order.
    pub stored: Vec<Id>,
    /// In no order.
    pub added: Vec<Id>,
}

struct Selector<'a> {
    view: &'a View<'a>,
    descending: bool,
    wanted: usize,
    selection: Selection,
}

pub fn select(matches: &Matches, search: &Search, wanted: usize) -> Result<Selection, Error> {
    let Matches { view, set } = matches;
    let descending = search.sort.descending;
    let mut selector = Selector { view, descending, wanted, selection: Selection::default() };
    if search.sort.key == SortKey::Relevance {
        selector.by_relevance(set, search)?;
    } else if search.sort.key == SortKey::Best {
        selector.by_rank(set, search)?;
    } else {
        let [folders, files] = view.by_kind(set.clone());
        for (tier, are_folders) in selector.in_sort_order([(folders, true), (files, false)]) {
            selector.by_value(&tier, are_folders, &search.sort.key);
        }
    }
    view.cancel.check().map(|()| selector.selection)
}

impl Selector<'_> {
    fn in_sort_order<T, Tiers: AsMut<[T]>>(&self, mut tiers: Tiers) -> Tiers {
        if self.descending {
            tiers.as_mut().reverse();
        }
        tiers
    }

    fn missing(&self) -> usize {
        self.wanted.saturating_sub(self.selection.stored.len() + self.selection.added.len())
    }

    fn by_relevance(&mut self, matches: &EntrySet, search: &Search) -> Result<(), Error> {
        let view = self.view;
        let tie_break = |cursor: &mut Cursor, id| {
            u64::from(cursor.depth(id)) * 2 + u64::from(!view.index.is_folder(id))
        };
        let steps = Order::relevance_tiers(&search.filter).map(|tests| {
            let tests = tests.into_iter().map(|(field, word)| Filter::Text(field, word));
            Plan::new(&Filter::Any(tests.collect()), view.cancel)
        });
        let [exact, stem, prefix] = steps;
        let (exact, stem, prefix) = (exact?, stem?, prefix?);
        for in_project in self.in_sort_order([true, false]) {
            if self.missing() == 0 {
                break;
            }
            let project = flags::in_project(view, matches);
            let mut rest = if in_project { project } else { matches.without(&project) };
            // An exact or stem match is also a prefix match, so this leaves them little to test.
            let mut candidates = if rest.count() <= MAX_PREFIX_FIRST {
                prefix.matches(view, &rest)?
            } else {
                rest.clone()
            };
            let mut tiers: Vec<EntrySet> = Vec::new();
            for step in [&exact, &stem, &prefix] {
                let has_enough = tiers.iter().map(EntrySet::count).sum::<usize>() >= self.missing();
                if has_enough && !self.descending {
                    break;
                }
                let tier = step.matches(view, &candidates)?;
                candidates.subtract(&tier);
                rest.subtract(&tier);
                tiers.push(tier);
            }
            tiers.push(rest);
            self.in_sort_order(tiers).iter().for_each(|tier| self.take(tier, tie_break));
        }
        Ok(())
    }

    fn by_rank(&mut self, matches: &EntrySet, search: &Search) -> Result<(), Error> {
        let (view, ranking) = (self.view, Ranking::new(search));
        let candidates = best::candidates(view, matches, (search, &ranking), self.wanted)?;
        let (start, state) = (view.relative_start(), || (view.cursor(), ranking.ranker()));
        self.take_with(&candidates, (RANK_COST, &state), |(cursor, ranker), id, limit| {
            let (meta, path) = (view.index.meta(id), cursor.path(id));
            ranker.key((path, path.len() - start), (meta.flags, meta.known_time()), limit)
        });
        Ok(())
    }

    fn by_value(&mut self, tier: &EntrySet, are_folders: bool, key: &SortKey) {
        let (view, index) = (self.view, self.view.index);
        let pruned = top_k::first_by_column(view, tier, key, self.missing(), self.descending);
        let tier = pruned.as_ref().unwrap_or(tier);
        match key {
            _ if self.missing() == 0 => {}
            SortKey::Path => {
                let missing = self.missing();
                let skipped =
                    if self.descending { tier.stored.count().saturating_sub(missing) } else { 0 };
                let start = self.selection.stored.len();
                self.selection.stored.extend(tier.stored.iter().skip(skipped).take(missing));
                if self.descending {
                    self.selection.stored[start..].reverse();
                }
                self.selection.added.extend(tier.added.iter());
            }
            SortKey::Size if index.may_have(crate::entry::UNKNOWN_SIZE) => {
                self.take(tier, |_, id| {
                    view.meta(id).known_size().map_or(0, |size| size.saturating_add(1))
                });
            }
            SortKey::Size if are_folders => self.take(tier, |_, id| view.folder_size(id)),
            SortKey::Size => self.take(tier, |_, id| index.size(id)),
            SortKey::Modified => {
                self.take(tier, |_, id| index.modified(id).cast_unsigned() ^ 1 << 63)
            }
            SortKey::Attributes => self.take(tier, |_, id| Order::attribute_key(index.flags(id))),
            SortKey::Extension if !are_folders => {
                let extension_of = |id| extension(index.name(id)).unwrap_or_default();
                let ranks = rank_extensions(tier.iter().map(extension_of));
                self.take(tier, |_, id| ranks[extension_of(id)]);
            }
            _ => {
                let first =
                    top_k::first_by_name(view, &tier.stored, self.missing(), self.descending);
                let pruned = first.map(|stored| EntrySet { stored, added: tier.added.clone() });
                self.take(pruned.as_ref().unwrap_or(tier), |_, _| 0);
            }
        }
    }

    /// Takes what the page lacks from a tier, in the order of `value` and then of names.
    fn take(&mut self, tier: &EntrySet, value: impl Fn(&mut Cursor, Id) -> u64 + Sync) {
        let view = self.view;
        self.take_with(tier, (VALUE_COST, &|| view.cursor()), |cursor, id, _| value(cursor, id));
    }

    /// The same, for a value that has a cost and a state as in [`top_k::smallest`].
    fn take_with<S>(
        &mut self,
        tier: &EntrySet,
        each: (usize, &(impl Fn() -> S + Sync)),
        value: impl Fn(&mut S, Id, u64) -> u64 + Sync,
    ) {
        let missing = self.missing();
        if missing == 0 {
            return;
        }
        let (view, stored) = (self.view, self.view.index.stored());
        let flip = if self.descending { u64::MAX } else { 0 };
        let value = |state: &mut S, id, limit| value(state, id, limit | flip) ^ flip;

        let tie_break = |id: Id| {
            let rank = stored.names.rank(stored.name_ids[id as usize]);
            (u64::from(rank) << 32 | u64::from(id)) ^ flip
        };
        let keys = top_k::smallest(view, &tier.stored, missing, each, &value, tie_break);
        self.selection
            .stored
            .extend(keys.into_iter().map(|(_, tie_break)| (tie_break ^ flip) as Id));

        let tie_break = |id| view.index.node(id).map_or(0, |node| u64::from(node.order)) ^ flip;
        if let Some(&last) =
            top_k::smallest(view, &tier.added, missing, each, &value, tie_break).last()
        {
            let mut state = each.1();
            let candidates = tier
                .added
                .iter()
                .filter(|&id| (value(&mut state, id, last.0), tie_break(id)) <= last);
            self.selection.added.extend(candidates);
        }
    }
}

fn rank_extensions<'a>(extensions: impl Iterator<Item = &'a [u8]>) -> HashMap<&'a [u8], u64> {
    let mut ranks: HashMap<_, _> = extensions.map(|extension| (extension, 0)).collect();
    let key = |extension: &'a [u8]| {
        let mut key = Vec::new();
        fold(extension, Folding { case: false, diacritics: true }, &mut key);
        (key, extension)
    };
    let mut sorted: Vec<_> = ranks.keys().copied().map(key).collect();
    sorted.sort_unstable();
    for (rank, equal) in (0..).zip(sorted.chunk_by(|a, b| a.0 == b.0)) {
        ranks.extend(equal.iter().map(|(_, extension)| (*extension, rank)));
    }
    ranks
}
