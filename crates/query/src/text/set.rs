//! Tests a text against many patterns at once, such as the `private` rules.

use super::fold::{Folding, fold};
use super::matcher::{Matcher, Scratch};

/// Matchers of one field. Each runs only on a text that may hold its required literals.
#[derive(Debug, Default)]
pub(crate) struct MatcherSet {
    required: Vec<Bigrams>,
    matchers: Vec<Matcher>,
}

/// A Bloom filter of the pairs of neighbouring bytes in folded text.
#[derive(Clone, Copy, Debug, Default)]
struct Bigrams([u64; 8]);

impl MatcherSet {
    pub fn push(&mut self, matcher: Matcher) {
        let mut required = Bigrams::default();
        matcher.required_literals().literals.iter().for_each(|literal| required.add(literal));
        self.required.push(required);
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
        for &pair in text.array_windows() {
            let bit = u32::from(u16::from_le_bytes(pair)).wrapping_mul(0x9E37_79B1) >> 23;
            self.0[bit as usize / 64] |= 1 << (bit % 64);
        }
    }

    fn contains(&self, other: &Bigrams) -> bool {
        self.0.iter().zip(other.0).fold(0, |missing, (ours, theirs)| missing | theirs & !ours) == 0
    }
}
