//! A file's Bloom filter. All of a gram's bits lie in one word, so a test is one read.

const MIN_BITS_PER_GRAM: usize = 5;
const MAX_BITS_PER_GRAM: usize = 24;

/// The words of a filter for so many grams, from a text of so many bytes. A long text costs the most
/// to read in vain, and has the fewest grams for its length, so it gets more bits for each.
pub fn words_for(grams: usize, text_bytes: usize) -> usize {
    (text_bytes / 4).clamp(grams * MIN_BITS_PER_GRAM, grams * MAX_BITS_PER_GRAM).div_ceil(64)
}

/// Where one gram is in any filter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe {
    /// Its word, as a fraction of the filter.
    place: u32,
    pub bits: u64,
}

impl Probe {
    #[inline]
    pub fn of(gram: u32) -> Probe {
        let hash = u64::from(gram).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = (hash ^ hash >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        let bit = |shift: u32| 1 << (hash >> shift & 63);
        Probe { place: (hash >> 32) as u32, bits: bit(14) | bit(20) | bit(26) }
    }

    /// Its word in a filter of so many.
    #[inline]
    pub fn word(self, words: usize) -> usize {
        ((u64::from(self.place) * words as u64) >> 32) as usize
    }
}
