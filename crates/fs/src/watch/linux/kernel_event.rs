//! What the watches on single folders report, in terms common to inotify and fanotify.

use super::ids::WatchId;
use crate::watch::Action;

/// A name in a watched folder.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub folder: WatchId,
    pub name: &'a [u8],
}

pub enum KernelEvent<'a> {
    /// A name came or went, or its file changed.
    Entry { at: Name<'a>, action: Action },
    /// A folder went from one watched folder to another, or was renamed in one.
    FolderRenamed { from: Name<'a>, to: Name<'a> },
    /// The attributes of a folder changed; with the empty name, those of the watched folder.
    Attributes(Name<'a>),
    /// The watched folder itself was renamed.
    Moved(WatchId),
    /// What is at the watched folder's path is unknown, as after an unmount.
    Lost(WatchId),
    /// The kernel has ended the watch.
    Ended(WatchId),
    /// Events were lost.
    Overflow,
}
