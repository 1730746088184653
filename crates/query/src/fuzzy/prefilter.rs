//! Decides most names for a word without a loop over their letters.
//!
//! A set of positions in the name is one integer, and a vector comparison gives the positions of a
//! letter. So each letter of the word costs a few operations, however long the name is.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::spelling::Letter;

/// The positions in a set. The last stands for the end of the longest text.
const POSITIONS: usize = 64;
/// It stands for every character outside ASCII.
const OTHER: u8 = 0x80;

#[derive(Clone, Debug)]
pub(super) struct Prefilter {
    letters: Vec<u8>,
    /// Those without punctuation, or none if the word can have no typo.
    bare: Vec<u8>,
    level: Level,
}

/// What a text may be to the word.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    /// It has the letters in order.
    pub is_in_order: bool,
    /// A stretch from the start of one of its words may be at most one edit from the word.
    pub may_have_typo: bool,
}

impl Prefilter {
    /// `None` unless the word is ASCII.
    pub fn new(letters: &[char], bare: &[char]) -> Option<Prefilter> {
        let bytes = |letters: &[char]| letters.iter().map(|&letter| letter as u8).collect();
        let prefilter =
            || Prefilter { letters: bytes(letters), bare: bytes(bare), level: Level::new() };
        letters.iter().all(char::is_ascii).then(prefilter)
    }

    /// `None` if the text is too long.
    #[inline]
    pub fn test<L: Letter>(&self, text: &[L]) -> Option<Verdict> {
        let mut bytes = [0; POSITIONS];
        for (byte, letter) in bytes[..POSITIONS - 1].get_mut(..text.len())?.iter_mut().zip(text) {
            *byte = u8::try_from((*letter).into()).unwrap_or(OTHER);
        }
        Some(dispatch!(self.level, simd => self.test_padded(simd, &bytes, text.len())))
    }

    #[inline(always)]
    fn test_padded<S: Simd>(&self, simd: S, bytes: &[u8; POSITIONS], length: usize) -> Verdict {
        let text = Text::new(simd, bytes, length);
        let (mut after, mut is_in_order) = (u64::MAX, true);
        for &letter in &self.letters {
            let found = text.positions(letter) & after;
            is_in_order &= found != 0;
            after = !(found ^ found.wrapping_sub(1));
        }

        // Where the word's next letter would be, after no edit, after one, and halfway through a swap.
        let (mut exact, mut edited) = (text.word_starts, 0);
        let (mut before_exact, mut previous) = (0, 0);
        for &letter in &self.bare {
            let here = text.positions(letter);
            let replaced = text.next(exact & text.letters);
            let swapped = text.next(before_exact & here) & previous;
            let (dropped, after_extra) = (exact, replaced & here);
            edited = text.next((edited & here) | after_extra | swapped) | replaced | dropped;
            (before_exact, previous, exact) = (exact, here, text.next(exact & here));
        }
        Verdict { is_in_order, may_have_typo: edited != 0 }
    }
}

/// A text, with sets of its positions.
struct Text<S: Simd> {
    lowered: u8x64<S>,
    all: u64,
    /// All but punctuation.
    letters: u64,
    /// These include every start of a word.
    word_starts: u64,
}

impl<S: Simd> Text<S> {
    #[inline(always)]
    fn new(simd: S, bytes: &[u8; POSITIONS], length: usize) -> Text<S> {
        let bytes = u8x64::from_slice(simd, bytes);
        let is_capital = (bytes - b'A').simd_lt(26);
        let lowered = is_capital.select(bytes | 0x20, bytes);
        let digits = (bytes - b'0').simd_lt(10).to_bitmask();
        let others = bytes.simd_ge(OTHER).to_bitmask();
        let letters = (lowered - b'a').simd_lt(26).to_bitmask() | digits | others;
        let changes = (digits ^ digits << 1) | (others ^ others << 1);
        let word_starts = letters & (!(letters << 1) | is_capital.to_bitmask() | changes);
        Text { lowered, all: (1 << length) - 1, letters, word_starts }
    }

    #[inline(always)]
    fn positions(&self, letter: u8) -> u64 {
        self.lowered.simd_eq(letter).to_bitmask() & self.all
    }

    /// For each of these letters, the position of the next, or else the end. The carry of a sum
    /// passes over punctuation.
    #[inline(always)]
    fn next(&self, positions: u64) -> u64 {
        let punctuation = self.all & !self.letters;
        (positions << 1).wrapping_add(punctuation) & !punctuation
    }
}
