//! The inner loops: over a column with vector instructions, or over entries one by one.

use everfind_query::{CancelToken, Error};

use super::parallel;
use super::set::{Bitmap, Words};
use crate::simd::vectorized;
use crate::{Id, bits};

/// Nanoseconds that a test of one name or path takes, roughly.
const ENTRY_COST: usize = 20;
/// Tests between checks for cancellation.
const CANCEL_CHECK_INTERVAL: usize = 64;

/// Keeps the bits for which `keep` holds. Each thread has a `state` of its own.
pub fn retain<S>(
    bitmap: &mut Bitmap,
    cancel: &CancelToken,
    state: impl Fn() -> S + Sync,
    keep: impl Fn(&mut S, Id) -> bool + Sync,
) -> Result<(), Error> {
    in_blocks(bitmap, cancel, state, |state, first, words| {
        let mut tested = 0;
        for (at, word) in words.iter_mut().enumerate().filter(|(_, word)| **word != 0) {
            if tested >= CANCEL_CHECK_INTERVAL {
                let Ok(()) = cancel.check() else { return };
                tested = 0;
            }
            tested += word.count_ones() as usize;
            bits::retain(word, |bit| keep(state, (first + at * 64 + bit) as Id));
        }
    })
}

/// Gives `filter` the words of each block that is not empty, with the id of its first bit. It may
/// return early after cancellation.
pub fn in_blocks<S>(
    bitmap: &mut Bitmap,
    cancel: &CancelToken,
    state: impl Fn() -> S + Sync,
    filter: impl Fn(&mut S, usize, &mut Words) + Sync,
) -> Result<(), Error> {
    let outcomes = parallel::run(bitmap.count() * ENTRY_COST, bitmap.blocks_mut(), |blocks| {
        let mut state = state();
        for (first, block) in blocks {
            block.edit(|words| filter(&mut state, first, words));
            cancel.check()?;
        }
        Ok(())
    });
    outcomes.into_iter().collect()
}

/// Keeps the entries whose value in `column`, which starts at id 0, passes `test`.
pub fn retain_values<T: Copy + Sync>(
    bitmap: &mut Bitmap,
    column: &[T],
    test: impl Fn(T) -> bool + Sync,
) {
    // One entry costs a cache miss, and the other 63 of its word cost little more.
    let words: usize = bitmap.blocks().map(|(_, block)| block.count().min(64)).sum();
    parallel::run(words * 4 * size_of::<T>(), bitmap.blocks_mut(), |blocks| {
        vectorized(
            #[inline(always)]
            || {
                for (first, block) in blocks {
                    block.edit(
                        #[inline(always)]
                        |words| filter_words(words, &column[first..], &test),
                    );
                }
            },
        );
    });
}

#[inline(always)]
fn filter_words<T: Copy>(words: &mut [u64], values: &[T], test: &impl Fn(T) -> bool) {
    for (word, values) in words.iter_mut().zip(values.chunks(64)) {
        if *word == 0 {
            continue;
        }
        match <&[T; 64]>::try_from(values) {
            Ok(values) if word.count_ones() > 6 => *word &= test_all(values, test),
            _ => bits::retain(word, |bit| test(values[bit])),
        }
    }
}

/// One bit for each value. Shaped so that the compiler tests many values an instruction.
#[inline(always)]
fn test_all<T: Copy>(values: &[T; 64], test: &impl Fn(T) -> bool) -> u64 {
    let mut passed = [0_u8; 64];
    for at in 0..64 {
        passed[at] = u8::from(test(values[at]));
    }
    let mut word = 0;
    for (at, eight) in passed.as_chunks::<8>().0.iter().enumerate() {
        // The product gathers the low bit of each of eight bytes in its top byte.
        word |= u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (at * 8);
    }
    word
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn vector_and_portable_scans_agree_with_a_plain_loop(
            entries in vec((any::<bool>(), any::<u32>()), 0..400),
            min: u32,
        ) {
            let values: Vec<u32> = entries.iter().map(|entry| entry.1).collect();
            let members = (0..entries.len()).filter(|&at| entries[at].0);
            let mut portable = vec![0; entries.len().div_ceil(64)];
            members.clone().for_each(|at| bits::set(&mut portable, at));
            let mut vector = Bitmap::filled(0..entries.len() as Id);
            vector.intersect_all(&portable);

            retain_values(&mut vector, &values, |value| value >= min);
            filter_words(&mut portable, &values, &|value| value >= min);

            prop_assert!(bits::ones(&portable).eq(members.filter(|&at| values[at] >= min)));
            prop_assert!(vector.iter().map(|id| id as usize).eq(bits::ones(&portable)));
        }
    }
}
