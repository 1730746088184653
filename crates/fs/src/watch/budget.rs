//! The limit on inotify watches.

use std::sync::atomic::{AtomicUsize, Ordering};

/// The watches that all roots together may take.
pub struct WatchBudget {
    /// How many may be taken.
    pub limit: usize,
    used: AtomicUsize,
}

impl WatchBudget {
    /// `None` takes the system's default.
    pub fn new(limit: Option<usize>) -> WatchBudget {
        WatchBudget { limit: limit.unwrap_or_else(default_limit), used: AtomicUsize::new(0) }
    }

    /// How many are taken.
    pub fn used(&self) -> usize {
        self.used.load(Ordering::Relaxed)
    }
}

#[cfg(target_os = "linux")]
impl WatchBudget {
    pub(super) fn take(&self) -> bool {
        let one_more = |used| (used < self.limit).then_some(used + 1);
        self.used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_ok()
    }

    pub(super) fn release(&self, watches: usize) {
        self.used.fetch_sub(watches, Ordering::Relaxed);
    }
}

/// Half of the user's limit, so that editors and build tools still get theirs. Only Linux counts
/// watches.
fn default_limit() -> usize {
    if !cfg!(target_os = "linux") {
        return 0;
    }
    let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches");
    limit.ok().and_then(|limit| limit.trim().parse().ok()).unwrap_or(8192_usize) / 2
}
