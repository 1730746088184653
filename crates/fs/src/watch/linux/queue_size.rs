//! The length of a kernel's event queue.

use std::os::fd::AsFd;

/// An upper bound on the events that are queued now. A drain stops after that many,
/// as writers on several cores can keep a queue from ever running empty.
pub fn max_queued(queue: impl AsFd, min_event_size: usize) -> usize {
    rustix::io::ioctl_fionread(queue).map_or(usize::MAX, |bytes| bytes as usize / min_event_size)
}
