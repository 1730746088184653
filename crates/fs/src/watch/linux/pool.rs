//! What the allocator shares with the watchers of its roots.

use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::{Once, OnceLock};

use parking_lot::Mutex;
use rustix::event::{EventfdFlags, eventfd};

use super::budget::Budget;
use super::census;
use super::fanotify::folders::FolderMarks;
use super::ids::Mechanism;
use super::inotify::Inotify;
use super::watches::Watches;
use crate::watch::WatcherKind;

pub struct Pool {
    pub kind: WatcherKind,
    /// Events are read and routed in one hold of this, so whoever has read has them all.
    pub watches: Mutex<Watches>,
    waker: OnceLock<Option<OwnedFd>>,
    first_count: Once,
}

impl Pool {
    pub fn new(kind: WatcherKind, cap: Option<usize>) -> Pool {
        let limits = if kind == WatcherKind::Poll { Default::default() } else { census::limits() };
        let watches = Watches { budget: Budget::new(cap, limits), ..Watches::default() };
        Pool { kind, watches: watches.into(), waker: OnceLock::new(), first_count: Once::new() }
    }

    pub fn waker(&self) -> Option<&OwnedFd> {
        let flags = EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK;
        self.waker.get_or_init(|| eventfd(0, flags).ok()).as_ref()
    }

    pub fn wake(&self) {
        self.waker().iter().for_each(|waker| _ = rustix::io::write(waker, &1_u64.to_ne_bytes()));
    }

    pub fn request_upkeep(&self, watches: &mut Watches) {
        if !std::mem::replace(&mut watches.needs_upkeep, true) {
            self.wake();
        }
    }

    /// Readies the watches on single folders. A process that marks filesystems never needs them.
    pub fn ensure_counted(&self) {
        self.first_count.call_once(|| {
            self.count();
            if self.watches.lock().inotify.is_none() {
                tracing::warn!("no inotify instance; raise fs.inotify.max_user_instances");
            }
        });
    }

    pub fn recount(&self) {
        if self.first_count.is_completed() {
            self.count();
        }
    }

    fn count(&self) {
        let own: Vec<_> = self.watches.lock().queues().iter().map(|it| it.as_raw_fd()).collect();
        let (limits, others) = (census::limits(), census::held_by_others(&own));
        let watches = &mut *self.watches.lock();
        watches.budget.update(limits, others);
        if watches.marks.is_none() && self.kind == WatcherKind::Auto {
            watches.marks = FolderMarks::new().ok();
        }
        watches.inotify = watches.inotify.take().or_else(|| Inotify::new().ok());
        // Programs in another container share the limit, but cannot be counted.
        let held = watches.table.counts[Mechanism::Inotify];
        if held > 0 && watches.inotify.as_ref().is_some_and(Inotify::is_exhausted) {
            watches.budget.note_refusal(Mechanism::Inotify, held);
        }
        self.wake();
    }
}
