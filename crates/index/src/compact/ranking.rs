//! Finds the distinct names of an index and sorts them.

use std::hash::BuildHasher;

use everfind_query::Collator;
use hashbrown::{DefaultHashBuilder, HashTable};
use rayon::prelude::*;

use crate::{Id, Index, bits};

/// The names in order.
pub struct Ranking {
    /// For each name, the first entry that has it.
    pub first_ids: Vec<Id>,
    /// Marks each name that differs from the one before only in case.
    pub ties: Vec<u64>,
    /// For each id of the index that is in use, its name's position.
    pub name_ids: Vec<u32>,
}

/// The first twelve bytes of a name's key, then a flag for a tie, then an entry's id.
type Item = u128;
const TIED: Item = 1 << 31;

fn first_id(item: Item) -> Id {
    (item & (TIED - 1)) as Id
}

pub fn rank_names(index: &Index) -> Ranking {
    let (mut name_ids, distinct) = intern(index);
    let mut items: Vec<Item> = (distinct.into_par_iter())
        .map_init(Collator::default, |collator, id| {
            let (key, mut start) = (collator.key(index.name(id)), [0; 16]);
            let length = key.len().min(12);
            start[..length].copy_from_slice(&key[..length]);
            Item::from_be_bytes(start) | Item::from(id)
        })
        .collect();
    items.par_sort_unstable();
    (items.par_chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1))
        .for_each_init(RunSorter::default, |sorter, run| sorter.sort(index, run));

    let mut ties = vec![0; items.len().div_ceil(64)];
    // The first entry of each name now has its name id, and later ones copy it in one pass.
    let mut is_first = vec![0; name_ids.len().div_ceil(64)];
    for (position, &item) in items.iter().enumerate() {
        name_ids[first_id(item) as usize] = position as u32;
        bits::set(&mut is_first, first_id(item) as usize);
        if item & TIED != 0 {
            bits::set(&mut ties, position);
        }
    }
    for id in index.ids().map(|id| id as usize).filter(|&id| !bits::get(&is_first, id)) {
        name_ids[id] = name_ids[name_ids[id] as usize];
    }
    Ranking { first_ids: items.iter().copied().map(first_id).collect(), ties, name_ids }
}

/// For each id the first entry of the same name, and the list of those first entries.
fn intern(index: &Index) -> (Vec<Id>, Vec<Id>) {
    let hasher = DefaultHashBuilder::default();
    let hash = |id: &Id| hasher.hash_one(index.name(*id));
    let mut seen = HashTable::with_capacity(index.len());
    let (mut firsts, mut distinct) = (vec![0; index.end() as usize], Vec::new());
    for id in index.ids() {
        let name = index.name(id);
        let slot = seen.entry(hash(&id), |other| index.name(*other) == name, hash);
        firsts[id as usize] = *slot
            .or_insert_with(|| {
                distinct.push(id);
                id
            })
            .get();
    }
    (firsts, distinct)
}

/// Sorts names whose keys start alike, working out each key once.
#[derive(Default)]
struct RunSorter {
    collator: Collator,
    keys: Vec<u8>,
    spans: Vec<(usize, usize, Id)>,
}

impl RunSorter {
    fn sort(&mut self, index: &Index, run: &mut [Item]) {
        let RunSorter { collator, keys, spans } = self;
        keys.clear();
        spans.clear();
        for id in run.iter().copied().map(first_id) {
            let start = keys.len();
            keys.extend_from_slice(collator.key(index.name(id)));
            spans.push((start, keys.len(), id));
        }
        let key = |span: &(usize, usize, Id)| &keys[span.0..span.1];
        spans.sort_unstable_by(|a, b| {
            let by_name = || collator.compare_strictly(index.name(a.2), index.name(b.2));
            key(a).cmp(key(b)).then_with(by_name)
        });
        for (position, (item, span)) in run.iter_mut().zip(&*spans).enumerate() {
            let tied = spans[..position].last().is_some_and(|before| {
                key(before) == key(span)
                    && collator.compare(index.name(before.2), index.name(span.2)).is_eq()
            });
            *item = *item >> 32 << 32 | Item::from(span.2) | if tied { TIED } else { 0 };
        }
    }
}
