//! Tests a text against many patterns at once, such as the `private` rules.

use super::fold::{Folding, fold};
use super::matcher::{Matcher, Scratch};

/// Matchers of one field. Each runs only on a text that may hold its required literals.
#[derive(Debug, Default)]
pub(crate) struct MatcherSet {
    /// For each matcher, the bits that its literals set in [`Bigrams`].
    required: Vec<Box<[u16]>>,
    matchers: Vec<Matcher>,
}

/// A Bloom filter of the pairs of neighbouring bytes in folded text.
#[derive(Clone, Copy, Debug, Default)]
struct Bigrams([u64; WORDS]);

const WORDS: usize = 32;

impl MatcherSet {
    pub fn push(&mut self, matcher: Matcher) {
        let literals = &matcher.required_literals().literals;
        // Backwards, since patterns share their starts, such as the home folder.
        self.required.push(literals.iter().flat_map(|literal| bits_of(literal).rev()).collect());
        self.matchers.push(matcher);
    }

    pub fn matchers(&self) -> &[Matcher] {
        &self.matchers
    }

    /// The matchers that `text` could match.
    pub fn candidates(
        &self,
        text: &[u8],
        scratch: &mut Scratch,
    ) -> impl Iterator<Item = &Matcher> + use<'_> {
        scratch.folded.clear();
        fold(text, Folding::default(), &mut scratch.folded);
        let mut present = Bigrams::default();
        present.add(&scratch.folded);
        let pairs = self.required.iter().zip(&self.matchers);
        pairs.filter(move |(required, _)| present.contains(required)).map(|(_, matcher)| matcher)
    }
}

impl Bigrams {
    fn add(&mut self, text: &[u8]) {
        bits_of(text).for_each(|bit| self.0[usize::from(bit) / 64 % WORDS] |= 1 << (bit % 64));
    }

    #[inline]
    fn contains(&self, bits: &[u16]) -> bool {
        bits.iter().all(|&bit| self.0[usize::from(bit) / 64 % WORDS] >> (bit % 64) & 1 == 1)
    }
}

fn bits_of(text: &[u8]) -> impl DoubleEndedIterator<Item = u16> {
    let hash = |&pair| u32::from(u16::from_le_bytes(pair)).wrapping_mul(0x9E37_79B1);
    text.array_windows().map(move |pair| (hash(pair) >> (32 - (WORDS * 64).ilog2())) as u16)
}
