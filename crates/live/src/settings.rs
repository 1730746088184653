//! What a [`Live`](crate::Live) index is told when it starts.

use std::path::PathBuf;

use everfind_fs::watch::WatcherKind;
use everfind_query::GitEnvironment;

/// Where indexes are kept, and how changes are noticed.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The folder for snapshots and the list of added roots. It need not exist or be writable.
    pub store: PathBuf,
    /// everfind's own folders, which are never indexed.
    pub state: Vec<PathBuf>,
    /// How changes are noticed.
    pub watcher: WatcherKind,
    /// A cap on fanotify marks and inotify watches together, below the share of the user's limits.
    pub max_watches: Option<usize>,
    /// The git configuration that entries are classified by. A search may bring another, which
    /// costs more.
    pub git: GitEnvironment,
    /// The process lives long enough to build content indexes in the background.
    pub is_long_lived: bool,
    /// The program that extracts the text of documents, and the folder in which that is cached.
    pub documents: Option<(PathBuf, PathBuf)>,
}
