//! The order of rows. The index reaches the same order through integer keys.

use std::cell::RefCell;
use std::cmp::Ordering;

use regex_automata::util::pool::Pool;

use super::ranking::leading_word;
use crate::model::stem;
use crate::text::{Collator, Matcher, Scratch};
use crate::{Anchor, Field, Filter, Flags, Pattern, RawPath, Row, Search};
use crate::{Ranker, Ranking, Sort, SortKey};

/// The most words that relevance looks at, since each is tested at every comparison.
const MAX_WORDS: usize = 64;

/// Compares rows as a [`Search`] asks.
#[derive(Debug)]
pub struct Order {
    sort: Sort,
    relevance_tiers: Vec<Vec<(Field, Matcher)>>,
    rankers: Option<Pool<Ranker, Box<dyn Fn() -> Ranker + Send + Sync>>>,
}

impl Order {
    /// The order of `search`. A key that only Everything has orders by name.
    pub fn new(search: &Search) -> Order {
        let compile = |tests: Vec<(Field, Pattern)>| {
            let matchers = tests.iter().map(|(field, word)| (*field, Matcher::new(*field, word)));
            matchers.filter_map(|(field, matcher)| Some((field, matcher.ok()?))).collect()
        };
        let relevance_tiers = match search.sort.key {
            SortKey::Relevance => Order::relevance_tiers(&search.filter).map(compile).into(),
            _ => Vec::new(),
        };
        let rankers = (search.sort.key == SortKey::Best).then(|| {
            let ranking = Ranking::new(search);
            Pool::new(Box::new(move || ranking.ranker()) as Box<_>)
        });
        Order { sort: search.sort.clone(), relevance_tiers, rankers }
    }

    /// The order of `sort` alone, in which no name is more relevant than another.
    pub fn by(sort: Sort) -> Order {
        Order { sort, relevance_tiers: Vec::new(), rankers: Default::default() }
    }

    /// The tiers of relevance, best first: the name is one of the query's words, the stem is, the
    /// name starts with one. An entry is in the first tier of which any test holds.
    pub fn relevance_tiers(filter: &Filter) -> [Vec<(Field, Pattern)>; 3] {
        let words = filter.wanted_names().into_iter().filter_map(leading_word);
        let words: Vec<_> = words.take(MAX_WORDS).collect();
        [(Field::Name, Anchor::Edge), (Field::Stem, Anchor::Edge), (Field::Name, Anchor::Free)].map(
            |(field, end)| {
                words
                    .iter()
                    .map(|word| (field, Pattern::literal(Anchor::Edge, word, end)))
                    .collect()
            },
        )
    }

    /// Attributes sort as their letters do, taken in the order `RHSDAVNTLCOIE`: A, HA, RA, SA.
    pub fn attribute_key(flags: Flags) -> u64 {
        let letters = flags.letters().map(|letter| u64::from(letter as u8 - b'A' + 1));
        letters.chain(std::iter::repeat(0)).take(13).fold(0, |key, letter| key * 27 + letter)
    }

    /// Puts rows in order. Each is ranked once, where [`Order::compare`] ranks it every time.
    pub fn sort(&self, rows: &mut [Row]) {
        let Some(rankers) = &self.rankers else {
            return rows.sort_unstable_by(|a, b| self.compare(a, b));
        };
        let collator = &mut Collator::default();
        rows.sort_unstable_by(|a, b| compare_names(a, b, collator));
        rows.sort_by_cached_key(|row| rankers.get().row_key(row));
        if self.sort.descending {
            rows.reverse();
        }
    }

    /// Compares two rows. Only a row and itself are equal.
    pub fn compare(&self, a: &Row, b: &Row) -> Ordering {
        thread_local!(static BUFFERS: RefCell<(Collator, Scratch)> = RefCell::default());
        let order = BUFFERS
            .with_borrow_mut(|(collator, scratch)| self.compare_ascending(a, b, collator, scratch));
        if self.sort.descending { order.reverse() } else { order }
    }

    fn compare_ascending(
        &self,
        a: &Row,
        b: &Row,
        collator: &mut Collator,
        scratch: &mut Scratch,
    ) -> Ordering {
        let by_kind = b.flags.is_folder().cmp(&a.flags.is_folder());
        let by_key = match self.sort.key {
            SortKey::Relevance => {
                self.relevance(a, scratch).cmp(&self.relevance(b, scratch)).then(by_kind)
            }
            SortKey::Best => self.rankers.as_ref().map_or(Ordering::Equal, |rankers| {
                let ranker = &mut rankers.get();
                ranker.row_key(a).cmp(&ranker.row_key(b))
            }),
            _ if by_kind.is_ne() => by_kind,
            SortKey::Name | SortKey::Foreign(_) => Ordering::Equal,
            SortKey::Path => compare_paths(&a.path, &b.path, collator),
            SortKey::Size => a.size.cmp(&b.size),
            SortKey::Modified => a.modified.cmp(&b.modified),
            SortKey::Created => a.created.cmp(&b.created),
            SortKey::Accessed => a.accessed.cmp(&b.accessed),
            SortKey::Extension => collator.compare_plainly(a.extension(), b.extension()),
            SortKey::Attributes => {
                Order::attribute_key(a.flags).cmp(&Order::attribute_key(b.flags))
            }
        };
        by_key.then_with(|| compare_names(a, b, collator))
    }

    fn relevance(&self, row: &Row, scratch: &mut Scratch) -> (bool, usize, u32) {
        let tier = self.tier(row.path.name(), row.flags.is_folder(), scratch);
        (row.flags.intersects(Flags::IGNORED | Flags::VENDORED), tier, row.depth)
    }

    /// The tier that a name is in; one past the last if it is in none.
    fn tier(&self, name: &[u8], is_folder: bool, scratch: &mut Scratch) -> usize {
        let mut holds = |(field, matcher): &(Field, Matcher)| {
            matcher
                .is_match(if *field == Field::Stem { stem(name, is_folder) } else { name }, scratch)
        };
        // The last tier's test holds for the others too, and rules out most names at once.
        match self.relevance_tiers.last().is_some_and(|tests| tests.iter().any(&mut holds)) {
            true => self
                .relevance_tiers
                .iter()
                .take_while(|tests| !tests.iter().any(&mut holds))
                .count(),
            false => self.relevance_tiers.len(),
        }
    }
}

/// What every order falls back on.
fn compare_names(a: &Row, b: &Row, collator: &mut Collator) -> Ordering {
    let by_name = collator.compare(a.path.name(), b.path.name());
    by_name.then_with(|| compare_paths(&a.path, &b.path, collator))
}

/// By parent folder, a component at a time, then by name.
fn compare_paths(a: &RawPath, b: &RawPath, collator: &mut Collator) -> Ordering {
    let ((a_folder, a_name), (b_folder, b_name)) = (a.split(), b.split());
    let is_separator = |byte: &u8| *byte == RawPath::SEPARATOR;
    let pairs = a_folder.split(is_separator).zip(b_folder.split(is_separator));
    match pairs.into_iter().find(|(a, b)| a != b) {
        Some((a, b)) => collator.compare_strictly(a, b),
        None => (a_folder.len().cmp(&b_folder.len()))
            .then_with(|| collator.compare_strictly(a_name, b_name)),
    }
}
