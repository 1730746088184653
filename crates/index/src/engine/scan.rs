//! The inner loops: over a column with vector instructions, or over entries one by one.

use everfind_query::{CancelToken, Error};

use super::set::{Part, Words};
use super::threads;
use crate::{Id, bits};

/// Nanoseconds that a test of one name or path takes, roughly.
const ENTRY_COST: usize = 20;
/// Tests between two looks at the stop signal.
const TESTS_A_GLANCE: usize = 64;

/// Runs `work`, which must be inlined, with the widest instructions that this processor has.
#[inline(always)]
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: each of these features was just detected.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// Has the start of `data` fetched into the cache. A fetch takes longer than most tests, but many
/// can be under way at once.
#[inline(always)]
pub fn prefetch<T: Copy>(data: &[T]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has this instruction, and it accepts any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch(data.as_ptr().cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(data.first().copied());
}

/// Keeps the bits for which `keep` holds. Each thread has a `state` of its own.
pub fn retain<S>(
    part: &mut Part,
    cancel: &CancelToken,
    state: impl Fn() -> S + Sync,
    keep: impl Fn(&mut S, Id) -> bool + Sync,
) -> Result<(), Error> {
    in_blocks(part, cancel, state, |state, first, words| {
        let mut tested = 0;
        for (at, word) in words.iter_mut().enumerate().filter(|(_, word)| **word != 0) {
            if tested >= TESTS_A_GLANCE {
                let Ok(()) = cancel.check() else { return };
                tested = 0;
            }
            tested += word.count_ones() as usize;
            bits::retain(word, |bit| keep(state, (first + at * 64 + bit) as Id));
        }
    })
}

/// Gives `sift` the words of each block that is not empty, with the id of its first bit. It may
/// leave off once `cancel` says so.
pub fn in_blocks<S>(
    part: &mut Part,
    cancel: &CancelToken,
    state: impl Fn() -> S + Sync,
    sift: impl Fn(&mut S, usize, &mut Words) + Sync,
) -> Result<(), Error> {
    let outcomes = threads::share(part.count() * ENTRY_COST, part.blocks_mut(), |blocks| {
        let mut state = state();
        for (first, block) in blocks {
            block.edit(|words| sift(&mut state, first, words));
            cancel.check()?;
        }
        Ok(())
    });
    outcomes.into_iter().collect()
}

/// Keeps the entries whose value in `column`, which starts at id 0, passes `test`.
pub fn retain_values<T: Copy + Sync>(
    part: &mut Part,
    column: &[T],
    test: impl Fn(T) -> bool + Sync,
) {
    // A lone entry costs a fetch from memory; a word's worth of them, little more.
    let words: usize = part.blocks().map(|(_, block)| block.count().min(64)).sum();
    threads::share(words * 4 * size_of::<T>(), part.blocks_mut(), |blocks| {
        vectorized(
            #[inline(always)]
            || {
                for (first, block) in blocks {
                    block.edit(
                        #[inline(always)]
                        |words| sift_words(words, &column[first..], &test),
                    );
                }
            },
        );
    });
}

#[inline(always)]
fn sift_words<T: Copy>(words: &mut [u64], values: &[T], test: &impl Fn(T) -> bool) {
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
            least: u32,
        ) {
            let values: Vec<u32> = entries.iter().map(|entry| entry.1).collect();
            let members = (0..entries.len()).filter(|&at| entries[at].0);
            let mut portable = vec![0; entries.len().div_ceil(64)];
            members.clone().for_each(|at| bits::set(&mut portable, at));
            let mut vector = Part::filled(0..entries.len() as Id);
            vector.intersect_all(&portable);

            retain_values(&mut vector, &values, |value| value >= least);
            sift_words(&mut portable, &values, &|value| value >= least);

            prop_assert!(bits::ones(&portable).eq(members.filter(|&at| values[at] >= least)));
            prop_assert!(vector.iter().map(|id| id as usize).eq(bits::ones(&portable)));
        }
    }
}
