//! What an event of a whole-tree watcher says about a path.

/// Ordered by how much must be scanned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    /// Its metadata changed, or it is a file that came or went.
    Entry,
    /// Some name in this folder went.
    #[cfg_attr(not(windows), expect(dead_code, reason = "FSEvents names what went"))]
    Names,
    /// It came or went and may be a folder, or events below it were lost.
    Subtree,
}
