//! A bitmap over one range of ids, in blocks: work on it costs little where it is empty or full.

use std::ops::Range;

use super::block::{BITS, Block, WORDS, Words};
use crate::{Id, bits};

#[derive(Clone, Debug)]
pub struct Bitmap {
    /// The ids that it has room for. Both ends are multiples of 64.
    span: Range<usize>,
    blocks: Vec<Block>,
}

impl Bitmap {
    pub fn filled(ids: Range<Id>) -> Bitmap {
        let span = ids.start as usize / 64 * 64..(ids.end as usize).next_multiple_of(64);
        let mut bitmap = Bitmap { blocks: vec![Block::default(); span.len().div_ceil(BITS)], span };
        bitmap.fill(ids, true);
        bitmap
    }

    pub fn empty_like(&self) -> Bitmap {
        Bitmap { span: self.span.clone(), blocks: vec![Block::default(); self.blocks.len()] }
    }

    pub fn span(&self) -> Range<Id> {
        self.span.start as Id..self.span.end as Id
    }

    /// Each block that is not empty, with the id of its first bit.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = (usize, &Block)> + Send {
        let firsts = (self.span.start..).step_by(BITS);
        firsts.zip(&self.blocks).filter(|(_, block)| !block.is_empty())
    }

    #[inline]
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = (usize, &mut Block)> + Send {
        let firsts = (self.span.start..).step_by(BITS);
        firsts.zip(&mut self.blocks).filter(|(_, block)| !block.is_empty())
    }

    /// The position of each block that `ids` touch, with the bits that they take in it.
    fn block_ranges(&self, ids: Range<Id>) -> impl Iterator<Item = (usize, Range<usize>)> + use<> {
        let bit = |id: Id| (id as usize).clamp(self.span.start, self.span.end) - self.span.start;
        let (start, end) = (bit(ids.start), bit(ids.end));
        let touched = if start < end { start / BITS..end.div_ceil(BITS) } else { 0..0 };
        touched.map(move |at| (at, start.saturating_sub(at * BITS)..BITS.min(end - at * BITS)))
    }

    pub fn fill(&mut self, ids: Range<Id>, value: bool) {
        for (at, range) in self.block_ranges(ids) {
            match (range.len(), value) {
                (BITS, true) => self.blocks[at] = Block::FULL,
                (BITS, false) => self.blocks[at] = Block::default(),
                _ => self.blocks[at].edit(|words| bits::fill(words, range, value)),
            }
        }
    }

    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        let bit = (id as usize).wrapping_sub(self.span.start);
        self.blocks.get(bit / BITS).is_some_and(|block| bits::get(block.words(), bit % BITS))
    }

    /// Ids outside the span are ignored.
    #[inline]
    pub fn put(&mut self, id: Id, value: bool) {
        if self.span.contains(&(id as usize)) {
            let bit = id as usize - self.span.start;
            self.blocks[bit / BITS].put(bit % BITS, value);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.iter().all(Block::is_empty)
    }

    pub fn count(&self) -> usize {
        self.blocks.iter().map(Block::count).sum()
    }

    pub fn count_in(&self, ids: Range<Id>) -> usize {
        let count = |(at, range): (usize, Range<usize>)| match &self.blocks[at] {
            block if range.len() == BITS => block.count(),
            block => bits::count_in(block.words(), range),
        };
        self.block_ranges(ids).map(count).sum()
    }

    /// Ascending.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Id> {
        self.blocks().flat_map(|(first, block)| ids(first, block.words()))
    }

    /// The id that has `rank` others before it.
    pub fn nth(&self, mut rank: usize) -> Option<Id> {
        for (first, block) in self.blocks() {
            match rank.checked_sub(block.count()) {
                Some(rest) => rank = rest,
                None => return ids(first, block.words()).nth(rank),
            }
        }
        None
    }

    /// One plain bitmap from the start of the span, for quicker random access.
    pub fn flatten(&self) -> Vec<u64> {
        self.blocks.iter().map(|block| *block.words()).collect::<Vec<_>>().into_flattened()
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        for (first, block) in self.blocks_mut() {
            block.edit(|words| bits::retain_all(words, |bit| keep((first + bit) as Id)));
        }
    }

    /// Keeps what is also in a bitmap that starts at id 0 and may end early.
    pub fn intersect_all(&mut self, all: &[u64]) {
        for (first, block) in self.blocks_mut() {
            block.combine(block_slice(all, first), |word, other| word & other);
        }
    }

    /// Drops what is in a bitmap that starts at id 0 and may end early.
    pub fn subtract_all(&mut self, all: &[u64]) {
        for (first, block) in self.blocks_mut() {
            if !bits::is_zero(block_slice(all, first)) {
                block.combine(block_slice(all, first), |word, other| word & !other);
            }
        }
    }

    /// Clears each word whose summary, in a list that starts at id 0, rules out all its entries.
    pub fn retain_words<T: Copy>(&mut self, summaries: &[T], may_hold: impl Fn(T) -> bool) {
        for (first, block) in self.blocks_mut() {
            block.edit(|words| {
                for (word, &summary) in words.iter_mut().zip(block_slice(summaries, first)) {
                    *word &= u64::from(may_hold(summary)).wrapping_neg();
                }
            });
        }
    }

    pub fn intersect(&mut self, other: &Bitmap) {
        self.combine(other, |word, other| word & other);
    }

    pub fn union_with(&mut self, other: &Bitmap) {
        self.combine(other, |word, other| word | other);
    }

    pub fn subtract(&mut self, other: &Bitmap) {
        self.combine(other, |word, other| word & !other);
    }

    fn combine(&mut self, other: &Bitmap, operation: impl Fn(u64, u64) -> u64) {
        const ALL: u64 = u64::MAX;
        let uniform =
            |block: &Block| (block.is_empty() || block.is_full()).then(|| block.words()[0]);
        for (block, other) in self.blocks.iter_mut().zip(&other.blocks) {
            let is_kept_by = |other| operation(0, other) == 0 && operation(ALL, other) == ALL;
            let stays = |word| operation(word, 0) == word && operation(word, ALL) == word;
            if !uniform(block).is_some_and(stays) && !uniform(other).is_some_and(is_kept_by) {
                block.combine(other.words(), &operation);
            }
        }
    }
}

/// The ids in the words of the block that starts at `first`.
#[inline]
pub fn ids(first: usize, words: &Words) -> impl Iterator<Item = Id> {
    bits::ones(words).map(move |bit| (first + bit) as Id)
}

/// Of a list with an item for every 64 ids, those for the block that starts at `first`.
#[inline]
fn block_slice<T>(all: &[T], first: usize) -> &[T] {
    let rest = all.get(first / 64..).unwrap_or_default();
    &rest[..rest.len().min(WORDS)]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const SPAN: Range<Id> = 128..128 + 3 * BITS as Id + 64;

    /// A bitmap and a plain set, made alike from ranges and single ids in and around the span.
    fn both() -> impl Strategy<Value = (Bitmap, BTreeSet<Id>)> {
        let length = prop_oneof![Just(1), 0..2 * BITS as Id];
        vec((0..SPAN.end + 200, length, any::<bool>()), 0..6).prop_map(|edits| {
            let (mut bitmap, mut plain) = (Bitmap::filled(SPAN).empty_like(), BTreeSet::new());
            for (start, length, value) in edits {
                let ids = start..start + length;
                if length == 1 {
                    bitmap.put(start, value)
                } else {
                    bitmap.fill(ids.clone(), value)
                }
                plain.retain(|id| !ids.contains(id));
                plain.extend(ids.filter(|id| value && SPAN.contains(id)));
            }
            (bitmap, plain)
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 48, ..Config::default() })]

        #[test]
        fn a_bitmap_behaves_as_a_plain_set((a, plain_a) in both(), (b, plain_b) in both(), at in SPAN) {
            let after = |operation: fn(&mut Bitmap, &Bitmap)| {
                let mut bitmap = a.clone();
                operation(&mut bitmap, &b);
                bitmap
            };
            for (bitmap, plain) in [
                (after(Bitmap::intersect), &plain_a & &plain_b),
                (after(Bitmap::union_with), &plain_a | &plain_b),
                (after(Bitmap::subtract), &plain_a - &plain_b),
            ] {
                prop_assert!(bitmap.iter().eq(plain.iter().copied()));
                prop_assert_eq!((bitmap.count(), bitmap.is_empty()), (plain.len(), plain.is_empty()));
                prop_assert_eq!(bitmap.count_in(at / 2..at), plain.range(at / 2..at).count());
                prop_assert_eq!(bitmap.contains(at), plain.contains(&at));
                prop_assert_eq!(bitmap.nth(at as usize), plain.iter().copied().nth(at as usize));
            }
        }
    }
}
