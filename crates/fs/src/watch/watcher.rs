//! What every watcher does, and the events that it reports.

use everfind_query::RawPath;

use crate::disk::{DirStat, Folder};

/// Each inotify watch keeps its path, so one deep chain of long names could take gigabytes.
pub const MAX_PATH_BYTES: usize = 32 << 10;

/// Where something may have changed. Paths are relative to the root.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Event<'a> {
    /// A name came or went, or its file changed. `is_folder` says that a folder came or went, so
    /// that all below the name must be scanned.
    Entry { folder: &'a [u8], name: &'a [u8], is_folder: bool },
    /// The folder's own attributes changed, or some file in it whose name is not known.
    Folder(&'a [u8]),
    /// A folder was renamed within the root. Every change in it, before and after, is reported too.
    /// Only Linux reports this.
    Moved { from: RawPath, to: RawPath },
    /// Events were lost, so all below the folder must be scanned.
    Lost(&'a [u8]),
}

/// Watches one root.
pub trait Watcher: Send + Sync {
    /// For the status.
    fn name(&self) -> &'static str;

    /// Whether a change's event can be read as soon as the change has finished.
    fn is_synchronous(&self) -> bool;

    /// Watches a folder from now on, and says whether it can. Called before the folder is listed. `mount` is the
    /// absolute path of the mount point that it lies under.
    fn watch(&self, folder: &Folder, stat: &DirStat, path: &RawPath, mount: &RawPath) -> bool;

    /// Stops watching a folder and all below it.
    fn unwatch(&self, path: &RawPath);

    /// Reports a folder and all below it under a new path from now on.
    fn rename(&self, from: &RawPath, to: &RawPath);

    /// Reports all the events so far. It ends however fast new ones come.
    fn drain(&self, report: &mut dyn FnMut(Event));

    /// Sleeps until there are events, or [`Watcher::wake`] has been called.
    fn wait(&self);

    /// Ends every `wait`, now and later.
    fn wake(&self);
}
