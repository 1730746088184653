//! Processor features: wide instructions and prefetching.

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

/// Prefetches the start of `data` into the cache. A fetch takes longer than most tests, but many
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
