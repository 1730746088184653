//! What Everything says about itself.

use std::fmt;

/// The state of a running Everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EverythingStatus {
    /// Its version.
    pub version: Version,
    /// Whether its database is loaded. Until then it would answer with empty lists.
    pub loaded: bool,
    /// Its processor architecture, if reported: `x86`, `x64`, `ARM` or `ARM64`.
    pub machine: Option<&'static str>,
    /// Which of `name`, `path`, `size` and `date_modified` it keeps sorted, if reported.
    pub fast_sorts: Option<Vec<&'static str>>,
}

/// Major, minor, revision and build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u32; 4]);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, revision, build] = self.0;
        write!(f, "{major}.{minor}.{revision}.{build}")
    }
}

impl EverythingStatus {
    /// The requests that make up a status, as the arguments of Everything's `WM_USER` message:
    /// the version's four parts, the machine, the database, and three sorts.
    pub(crate) const REQUESTS: [(usize, isize); 9] = [
        (0, 0),
        (1, 0),
        (2, 0),
        (3, 0),
        (5, 0),
        EverythingStatus::IS_LOADED,
        (410, 3),
        (410, 5),
        (410, 13),
    ];
    pub(crate) const IS_LOADED: (usize, isize) = (401, 0);

    /// Reads the replies to [`EverythingStatus::REQUESTS`].
    pub(crate) fn from_replies(replies: [u32; 9]) -> EverythingStatus {
        let [major, minor, revision, build, machine, loaded, path, size, modified] = replies;
        let sorts = [("name", 1), ("path", path), ("size", size), ("date_modified", modified)];
        let fast = sorts.into_iter().filter(|(_, fast)| *fast != 0).map(|(name, _)| name);
        EverythingStatus {
            version: Version([major, minor, revision, build]),
            loaded: loaded != 0,
            machine: ["x86", "x64", "ARM", "ARM64"].get(machine.wrapping_sub(1) as usize).copied(),
            fast_sorts: Some(fast.collect()),
        }
    }
}
