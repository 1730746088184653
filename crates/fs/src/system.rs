//! The clock, thread priority and the allocator.

use std::time::{Duration, SystemTime};

use everfind_query::Micros;

/// The current time.
pub fn now() -> Micros {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as Micros)
}

/// The CPU time that the calling thread has used; `None` on Windows.
pub fn thread_cpu_time() -> Option<Duration> {
    #[cfg(unix)]
    {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a `timespec` that outlives the call.
        let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
        (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
    #[cfg(not(unix))]
    None
}

/// Lowers the calling thread's priority. Only Linux sets this for one thread.
pub fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

/// Bounds what glibc keeps of freed memory. Left alone, it makes eight heaps for each core as threads
/// come and go, and each holds on to as much as 64 MB that nothing can release.
/// This affects the whole process, so only a program calls it.
pub fn bound_idle_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointer, and locks the allocator while it changes a setting.
    unsafe {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        libc::mallopt(libc::M_ARENA_MAX, cores as libc::c_int + 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}

/// Returns freed memory to the system. glibc keeps it otherwise, and a crawl frees a great deal.
pub fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` takes no pointer and may be called from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
