//! The choice of a watcher.

use std::str::FromStr;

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
            _ => Err(format!("unknown watcher `{name}`; use auto, inotify, fanotify or poll")),
        }
    }
}
