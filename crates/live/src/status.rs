//! What a [`Live`](crate::Live) index reports about itself.

use everfind_index::Index;
use everfind_query::{Error, Micros, RawPath, Warning};
use serde::{Deserialize, Serialize};

/// The state of all indexes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// Added roots and cached ones, in path order.
    pub roots: Vec<RootStatus>,
    /// Watches on single folders that are in use: fanotify marks and inotify watches.
    pub watches_used: usize,
    /// The fanotify marks among them.
    pub fanotify_marks: usize,
    /// Watches that may be used.
    pub watch_budget: usize,
    /// Watches that the system's limits allow, whatever the user's own cap.
    pub system_watch_budget: usize,
}

/// The state of one indexed folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RootStatus {
    /// The folder.
    pub path: RawPath,
    /// It was added on purpose, not just searched once.
    pub added: bool,
    /// It is in memory, not only saved.
    pub loaded: bool,
    /// It is being crawled as a whole: for the first time, or after a restart.
    pub indexing: bool,
    /// Files and folders below it.
    pub entries: u64,
    /// Folders, itself included.
    pub folders: u64,
    /// The size of its snapshot.
    pub index_bytes: u64,
    /// The size of its content index.
    pub content_index_bytes: u64,
    /// The files that are yet to be read for that, while it is being built or updated.
    pub content_files_left: u64,
    /// Changes that the snapshot does not hold yet.
    pub changes: u64,
    /// How changes are noticed: `inotify`, `fanotify` and so on, `poll` or, if not loaded, `none`.
    pub watcher: String,
    /// Folders that are not watched, and are checked instead.
    pub unwatched_folders: u64,
    /// Those of them whose paths are too long to watch, whatever the budget.
    pub too_deep_folders: u64,
    /// When the names in the unwatched folders were last all checked, if there are any and they were.
    pub names_checked_at: Option<Micros>,
    /// The same for the sizes and dates there.
    pub metadata_checked_at: Option<Micros>,
    /// When the snapshot was written.
    pub saved_at: Option<Micros>,
    /// What a search of the whole folder would warn of.
    pub warnings: Vec<Warning>,
    /// Why the index could not be saved.
    pub save_error: Option<Error>,
}

impl RootStatus {
    /// The fields that follow from the index alone.
    pub(crate) fn of(index: &Index) -> RootStatus {
        RootStatus {
            path: index.root().clone(),
            entries: index.entries() as u64,
            folders: index.folders() as u64,
            index_bytes: index.snapshot().bytes(),
            changes: index.changes() as u64,
            watcher: "none".to_owned(),
            ..RootStatus::default()
        }
    }
}
