//! The names that the secondary indexes cannot rule out, found without reading any name.

use std::ops::Range;

use super::trigrams::Blocks;
use crate::bits;

/// Includes every name that contains the required literals, and few others.
pub struct Candidates<'a> {
    /// Those with the right prefix.
    pub range: Range<usize>,
    /// The blocks of names that have the required trigrams, if any are required.
    pub(super) blocks: Option<Blocks>,
    /// A bitmap of names for each required character class.
    pub(super) char_bitmaps: Vec<&'a [u64]>,
}

impl Candidates<'_> {
    /// The number of candidates before the character bitmaps are applied.
    pub fn upper_bound(&self) -> usize {
        self.blocks.as_ref().map_or(usize::MAX, Blocks::names).min(self.range.len())
    }

    #[inline]
    pub fn contains(&self, name: usize) -> bool {
        self.range.contains(&name)
            && self.blocks.as_ref().is_none_or(|blocks| blocks.contains(name))
            && self.char_bitmaps.iter().all(|bitmap| bits::get(bitmap, name))
    }

    /// Narrows words of a bitmap of the names in `range`. The first one's position is `at`.
    pub fn narrow(&self, at: usize, words: &mut [u64]) {
        for (at, word) in (at..).zip(words) {
            *word &= self.blocks.as_ref().map_or(u64::MAX, |blocks| blocks.word(at));
            if *word != 0 {
                *word = self.char_bitmaps.iter().fold(*word, |word, bitmap| word & bitmap[at]);
            }
        }
    }
}
