//! Watching on Linux. A privileged process marks whole filesystems with fanotify. Any other spends
//! fanotify marks on single folders, as few programs compete for them, and then inotify watches.
//!
//! All three queue a change's event before the system call that made the change returns. So a query
//! that drains them knows of every change that finished before it.

mod allocator;
mod bound_files;
mod budget;
mod census;
mod fanotify;
mod ids;
mod inbox;
mod inotify;
mod kernel_event;
mod pool;
mod queue_size;
mod root_watcher;
mod table;
mod upkeep;
mod watches;

pub use self::allocator::Allocator;
