//! Rules out most names before the search for a typo, in one pass over their letters.

use super::spelling::Letter;

/// The bitap algorithm for one edit, swaps included, which passes over punctuation.
#[derive(Clone, Debug)]
pub(super) struct Bitap {
    /// For each ASCII character, a bit for each place that it has in the word.
    places: Box<[u64; 128]>,
    last: u64,
}

impl Bitap {
    /// `None` unless the word is ASCII, and of 1 to 64 letters.
    pub fn new(letters: &[char]) -> Option<Bitap> {
        let last = 1_u64.checked_shl(letters.len().checked_sub(1)? as u32)?;
        let mut places = Box::new([0; 128]);
        for (at, letter) in letters.iter().enumerate() {
            *places.get_mut(*letter as usize)? |= 1 << at;
            places[letter.to_ascii_uppercase() as usize] |= 1 << at;
        }
        Some(Bitap { places, last })
    }

    /// Whether some stretch of `text` is at most one edit from the word.
    #[inline]
    pub fn is_near<L: Letter>(&self, text: &[L]) -> bool {
        // Bit i stands for the word's first i + 1 letters, ending at this place in the text.
        let (mut exact, mut edited, mut half_swapped, mut seen) = (0_u64, 1_u64, 0_u64, 0);
        for &letter in text.iter().filter(|letter| !letter.is_separator()) {
            let places = self.places.get(letter.into() as usize).copied().unwrap_or(0);
            let (extra, replaced) = (exact, exact << 1 | 1);
            exact = replaced & places;
            let (dropped, swapped) = (exact << 1, half_swapped & places << 1);
            edited = (edited << 1 & places) | extra | replaced | dropped | swapped;
            half_swapped = replaced << 1 & places;
            seen |= edited;
        }
        seen & self.last != 0
    }
}
