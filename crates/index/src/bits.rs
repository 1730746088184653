//! Bitmaps as slices of words.

use std::ops::Range;

/// A bit past the end is not set.
#[inline]
pub fn get(words: &[u64], bit: usize) -> bool {
    words.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
}

/// Sets a bit.
#[inline]
pub fn set(words: &mut [u64], bit: usize) {
    words[bit / 64] |= 1 << (bit % 64);
}

/// A bit past the end is clear already.
#[inline]
pub fn clear(words: &mut [u64], bit: usize) {
    words.get_mut(bit / 64).into_iter().for_each(|word| *word &= !(1 << (bit % 64)));
}

/// The words that a range of bits touches, each with the mask of its bits in the range.
fn masks(bits: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let words = if bits.is_empty() { 0..0 } else { bits.start / 64..bits.end.div_ceil(64) };
    words.map(move |word| {
        let low = bits.start.saturating_sub(word * 64);
        let high = (bits.end - word * 64).min(64);
        (word, u64::MAX >> (64 - (high - low)) << low)
    })
}

/// Splits a range into partial words at its ends, and the whole words between.
fn split(bits: Range<usize>) -> (impl Iterator<Item = (usize, u64)>, Range<usize>) {
    let start = bits.start.next_multiple_of(64).min(bits.end);
    let end = (bits.end / 64 * 64).max(start);
    (masks(bits.start..start).chain(masks(end..bits.end)), start / 64..end / 64)
}

pub(crate) fn fill(words: &mut [u64], bits: Range<usize>, value: bool) {
    let all = if value { u64::MAX } else { 0 };
    let (partial, whole) = split(bits);
    partial.for_each(|(word, mask)| words[word] = words[word] & !mask | all & mask);
    words[whole].fill(all);
}

pub(crate) fn count_in(words: &[u64], bits: Range<usize>) -> usize {
    let (partial, whole) = split(bits);
    let partial: u32 = partial.map(|(word, mask)| (words[word] & mask).count_ones()).sum();
    partial as usize + count(&words[whole])
}

pub(crate) fn count(words: &[u64]) -> usize {
    crate::simd::vectorized(
        #[inline(always)]
        || words.iter().map(|word| word.count_ones() as usize).sum(),
    )
}

/// Whether all words are zero. It is vectorized and does not stop early, so keep `words` short.
#[inline]
pub fn is_zero(words: &[u64]) -> bool {
    words.iter().fold(0, |all, word| all | word) == 0
}

/// The positions of the ones in one word.
#[inline]
pub fn ones_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// The positions of all ones, ascending.
#[inline]
pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    let (mut next, mut word) = (0, 0_u64);
    std::iter::from_fn(move || {
        while word == 0 {
            // Most sets are nearly empty, so zero words are skipped eight at a time.
            while words[next..].first_chunk::<8>().is_some_and(|eight| is_zero(eight)) {
                next += 8;
            }
            let ahead = &words[next..];
            let zeros = ahead.iter().position(|word| *word != 0)?;
            (word, next) = (ahead[zeros], next + zeros + 1);
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some((next - 1) * 64 + bit)
    })
}

/// The runs of ones, ascending. A run is split at each word boundary.
#[inline]
pub fn runs(words: &[u64]) -> impl Iterator<Item = Range<usize>> {
    words.iter().enumerate().flat_map(|(at, &word)| {
        let (starts, lasts) = (ones_of(word & !(word << 1)), ones_of(word & !(word >> 1)));
        starts.zip(lasts).map(move |(start, last)| at * 64 + start..at * 64 + last + 1)
    })
}

/// Clears the ones for whose position `keep` fails.
#[inline]
pub fn retain_all(words: &mut [u64], mut keep: impl FnMut(usize) -> bool) {
    for (at, word) in words.iter_mut().enumerate() {
        retain(word, |bit| keep(at * 64 + bit));
    }
}

/// Clears the ones of `word` for whose position `keep` fails.
#[inline]
pub fn retain(word: &mut u64, mut keep: impl FnMut(usize) -> bool) {
    for bit in ones_of(*word) {
        *word &= !(u64::from(!keep(bit)) << bit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_range_fills_and_counts_exactly() {
        for start in 0..192 {
            for end in start..=192 {
                let mut words = [0; 3];
                fill(&mut words, start..end, true);
                assert!(ones(&words).eq(start..end) && runs(&words).flatten().eq(start..end));
                assert_eq!(count_in(&[u64::MAX; 3], start..end), end - start);
            }
        }
    }
}
