//! Reports where the disk may have changed. Each system provides an `Allocator`, which serves all
//! roots of a process and gives each its [`Watcher`].

#[cfg(any(windows, target_os = "macos"))]
mod change;
mod kind;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(any(windows, test))]
mod removable;
mod usage;
mod watcher;
#[cfg(any(windows, target_os = "macos"))]
mod whole_tree;
#[cfg(windows)]
mod windows;

pub use self::kind::WatcherKind;
#[cfg(target_os = "linux")]
pub use self::linux::Allocator;
pub use self::usage::Usage;
pub use self::watcher::{Action, Event, MAX_PATH_BYTES, Watch, Watcher};
#[cfg(any(windows, target_os = "macos"))]
pub use self::whole_tree::Allocator;
