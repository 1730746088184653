//! What a [`Live`](crate::Live) index is told when it starts.

use std::path::PathBuf;
use std::str::FromStr;

use everfind_query::GitEnvironment;

/// Where indexes are kept, and how the disk is followed.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The folder for snapshots and the list of added roots. It need not exist or be writable.
    pub store: PathBuf,
    /// everfind's own folders, which are never indexed.
    pub state: Vec<PathBuf>,
    /// How changes are noticed.
    pub watcher: WatcherKind,
    /// How many inotify watches may be taken; by default half of the user's limit.
    pub max_watches: Option<usize>,
    /// The git configuration that entries are classified by. A search may bring another, which
    /// costs more.
    pub git: GitEnvironment,
}

/// How changes are noticed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WatcherKind {
    /// The best that the system allows.
    #[default]
    Auto,
    /// On Linux, one watch a folder.
    Inotify,
    /// On Linux, one mark a filesystem, and inotify where that is refused.
    Fanotify,
    /// No events: the scope is checked before each answer.
    Poll,
}

impl FromStr for WatcherKind {
    type Err = String;

    fn from_str(name: &str) -> Result<WatcherKind, String> {
        match name.trim().to_ascii_lowercase().as_str() {
            "" | "auto" => Ok(WatcherKind::Auto),
            "inotify" => Ok(WatcherKind::Inotify),
            "fanotify" => Ok(WatcherKind::Fanotify),
            "poll" => Ok(WatcherKind::Poll),
            _ => Err(format!("`{name}` is no watcher; use auto, inotify, fanotify or poll")),
        }
    }
}
