//! The choice of a watcher.

use std::str::FromStr;

/// How changes are noticed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WatcherKind {
    /// The best that the system allows. On Linux that is fanotify, and then inotify.
    #[default]
    Auto,
    /// On Linux, only inotify: one watch for each folder.
    Inotify,
    /// No events: the scope is checked before each answer.
    Poll,
}

impl FromStr for WatcherKind {
    type Err = String;

    fn from_str(name: &str) -> Result<WatcherKind, String> {
        match name.trim().to_ascii_lowercase().as_str() {
            "" | "auto" | "fanotify" => Ok(WatcherKind::Auto),
            "inotify" => Ok(WatcherKind::Inotify),
            "poll" => Ok(WatcherKind::Poll),
            _ => Err(format!("unknown watcher `{name}`; use auto, inotify, fanotify or poll")),
        }
    }
}
