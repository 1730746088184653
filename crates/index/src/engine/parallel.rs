//! Runs work on as many cores as its cost justifies.
//!
//! One query has the thread pool at a time. The others stay on their own threads instead of
//! queueing, so a heavy query holds up nobody.

use parking_lot::{Mutex, MutexGuard};
use rayon::prelude::*;

/// Work below this many nanoseconds is done sooner than another thread wakes up.
const MIN_COST_PER_THREAD: usize = 150_000;
/// Tasks differ in length, so each thread takes its share in about this many chunks.
const CHUNKS_PER_THREAD: usize = 16;

/// The pool, with how many of its threads a job of `cost` nanoseconds should use.
fn try_lock_pool(cost: usize) -> Option<(MutexGuard<'static, ()>, usize)> {
    static POOL: Mutex<()> = Mutex::new(());
    let guard = (cost >= 2 * MIN_COST_PER_THREAD).then(|| POOL.try_lock())??;
    Some((guard, rayon::current_num_threads().min(cost / MIN_COST_PER_THREAD)))
}

/// Runs `work` on each of a few threads, which take `tasks` in order until none is left. The caller
/// is one of them, so no time is lost while the others wake up.
pub fn run<T: Send, R: Send>(
    cost: usize,
    mut tasks: impl Iterator<Item = T>,
    work: impl Fn(&mut dyn Iterator<Item = T>) -> R + Sync,
) -> Vec<R> {
    let Some((_guard, threads)) = try_lock_pool(cost) else { return vec![work(&mut tasks)] };
    let mut tasks: Vec<_> = tasks.map(Some).collect();
    let chunk_size = tasks.len().div_ceil(threads * CHUNKS_PER_THREAD).max(1);
    let (chunks, results) = (Mutex::new(tasks.chunks_mut(chunk_size)), Mutex::new(Vec::new()));
    let worker = || {
        let chunks = std::iter::from_fn(|| chunks.lock().next());
        let result = work(&mut chunks.flatten().filter_map(Option::take));
        results.lock().push(result);
    };
    rayon::in_place_scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(|_| worker()));
        worker();
    });
    results.into_inner()
}

/// Sorts `items`, at `cost` nanoseconds per item.
pub fn sort_by<T: Send>(
    items: &mut [T],
    cost: usize,
    compare: impl Fn(&T, &T) -> std::cmp::Ordering + Sync,
) {
    match try_lock_pool(items.len() * cost) {
        Some(_guard) => items.par_sort_unstable_by(compare),
        None => items.sort_unstable_by(compare),
    }
}
