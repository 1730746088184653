//! Reports where the disk may have changed. Each system provides `start`.

#[cfg(target_os = "linux")]
mod bound_files;
mod budget;
#[cfg(any(windows, target_os = "macos"))]
mod change;
#[cfg(target_os = "linux")]
mod fanotify;
#[cfg(target_os = "linux")]
mod inotify;
mod kind;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
mod queue_size;
mod watcher;
#[cfg(any(windows, target_os = "macos"))]
mod whole_tree;
#[cfg(windows)]
mod windows;

pub use self::budget::WatchBudget;
pub use self::kind::WatcherKind;
#[cfg(target_os = "linux")]
pub use self::linux::start;
pub use self::watcher::{Event, MAX_PATH_BYTES, Watcher};
#[cfg(any(windows, target_os = "macos"))]
pub use self::whole_tree::start;
