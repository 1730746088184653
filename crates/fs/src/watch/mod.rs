//! Hears where the disk may have changed. Each system provides `start` and `default_budget`.

#[cfg(target_os = "linux")]
mod bound_files;
#[cfg(target_os = "linux")]
mod fanotify;
#[cfg(target_os = "linux")]
mod inotify;
mod kind;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(any(windows, target_os = "macos"))]
mod whole_tree;
#[cfg(windows)]
mod windows;

use std::sync::atomic::{AtomicUsize, Ordering};

use everfind_query::RawPath;

pub use self::kind::WatcherKind;
#[cfg(target_os = "linux")]
pub use self::linux::{default_budget, start};
#[cfg(any(windows, target_os = "macos"))]
pub use self::whole_tree::{default_budget, start};
use crate::disk::{DirStat, Folder};

/// Each inotify watch keeps its path, so one deep chain of long names could take gigabytes.
pub const MAX_PATH_BYTES: usize = 32 << 10;

/// Where to look. Paths are relative to the root.
#[derive(Debug)]
pub enum Event<'a> {
    /// A name came or went, or its file changed. `is_folder` says that a folder came or went, so
    /// that all below the name is in doubt.
    Entry { folder: &'a [u8], name: &'a [u8], is_folder: bool },
    /// The folder's own attributes changed, or some file in it whose name is not known.
    Folder(&'a [u8]),
    /// A folder was renamed within the root. Every change in it, before and after, is reported too.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux pairs the names"))]
    Moved { from: RawPath, to: RawPath },
    /// All that lies below the folder is in doubt: events were lost.
    Lost(&'a [u8]),
}

/// Follows one root.
pub trait Watcher: Send + Sync {
    /// For the status.
    fn name(&self) -> &'static str;

    /// Whether a change's event can be read as soon as the change has finished.
    fn is_synchronous(&self) -> bool;

    /// Follows a folder from now on, if it can. Called before the folder is listed. `mount` is the
    /// absolute path of the mount point that it lies under.
    fn watch(&self, folder: &Folder, stat: &DirStat, path: &RawPath, mount: &RawPath) -> bool;

    /// Stops following a folder and all below it.
    fn forget(&self, path: &RawPath);

    /// Reports a folder and all below it under a new path from now on.
    fn rename(&self, from: &RawPath, to: &RawPath);

    /// Reports all the events so far. It ends however fast new ones come.
    fn drain(&self, report: &mut dyn FnMut(Event));

    /// Sleeps until there are events, or [`Watcher::wake`] has been called.
    fn wait(&self);

    /// Ends every `wait`, now and later.
    fn wake(&self);
}

/// The watches that all roots together may take.
pub struct WatchBudget {
    pub limit: usize,
    used: AtomicUsize,
}

impl WatchBudget {
    pub fn new(limit: Option<usize>) -> WatchBudget {
        WatchBudget { limit: limit.unwrap_or_else(default_budget), used: AtomicUsize::new(0) }
    }

    pub fn used(&self) -> usize {
        self.used.load(Ordering::Relaxed)
    }
}

#[cfg(target_os = "linux")]
impl WatchBudget {
    fn take(&self) -> bool {
        let one_more = |used| (used < self.limit).then_some(used + 1);
        self.used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_ok()
    }

    fn give_back(&self, watches: usize) {
        self.used.fetch_sub(watches, Ordering::Relaxed);
    }
}
