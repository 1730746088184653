//! What every watcher does, and the events that it reports.

use everfind_query::RawPath;

use crate::disk::{DirStat, Folder};

/// Each watch keeps its path, so one deep chain of long names could take gigabytes.
pub const MAX_PATH_BYTES: usize = 32 << 10;

/// Where something may have changed. Paths are relative to the root.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Event<'a> {
    /// A name came or went, or its file changed.
    Entry { folder: &'a [u8], name: &'a [u8], action: Action },
    /// The folder's own attributes changed, or some file in it whose name is not known.
    Folder(&'a [u8]),
    /// A folder was renamed within the root. Every change in it, before and after, is reported too.
    /// Only Linux reports this.
    Moved { from: RawPath, to: RawPath },
    /// Events were lost, so all below the folder must be scanned.
    Lost(&'a [u8]),
}

/// What an event says happened to a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// A folder came or went, so all below the name must be scanned.
    Folder,
    /// A file's bytes were written. Only Linux reports this.
    Write,
    /// A file that was open for writing was closed. It may have been written through a memory map.
    Close,
    /// Anything else.
    Other,
}

impl Action {
    pub(crate) fn of(is_folder: bool, is_write: bool, is_close: bool) -> Action {
        match (is_folder, is_write, is_close) {
            (true, ..) => Action::Folder,
            (false, true, _) => Action::Write,
            (false, false, true) => Action::Close,
            (false, false, false) => Action::Other,
        }
    }
}

/// What reports the changes in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch {
    /// A watch of its own, which counts against the budget.
    Folder,
    /// A watch of a whole tree or filesystem, which does not.
    Tree,
}

/// Watches one root.
///
/// A folder has a watch of its own only while its parent is watched. Otherwise it could be renamed
/// from above with no event, and would go on reporting under a path that it no longer has.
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

    /// Gets events ready for a drain, and says whether there are any. It may use the disk.
    fn prepare(&self) -> bool;

    /// Gives up all watches, for good.
    fn close(&self);

    /// What watches the folder, if anything does.
    fn watch_on(&self, _path: &RawPath) -> Option<Watch> {
        Some(Watch::Tree)
    }

    /// Takes a watch for a folder ahead of its scan, unless the path has one, and says whether it
    /// has one now.
    fn reserve(&self, _root: &Folder, _path: &RawPath) -> bool {
        false
    }

    /// Gives up a folder's own watch, unless a folder in it has one, and says whether it did.
    fn release(&self, _path: &RawPath) -> bool {
        false
    }

    /// Has the parent's watch report the attributes of a folder that is not entered or cannot be
    /// read. Says whether it did not before, so that the folder must be looked at once more.
    fn watch_attributes(&self, _root: &Folder, _path: &RawPath) -> bool {
        false
    }
}
