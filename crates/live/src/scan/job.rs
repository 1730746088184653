//! A request to scan one folder.

use std::collections::BTreeMap;

use everfind_fs::ignore::IgnoreStack;
use everfind_index::Id;
use everfind_query::{Micros, RawPath};

bitflags::bitflags! {
    /// What a scan does. With none set, it stats only the folder itself and the job's names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ScanFlags: u16 {
        /// List this folder, and stat its entries.
        const LIST = 1;
        /// List every folder, here and below. That verifies names and metadata.
        const LIST_ALL = 1 << 1;
        /// List each folder, here and below, whose stamp has changed. That verifies names.
        const LIST_CHANGED = 1 << 2;
        /// Try to watch each folder, here and below, before it is listed.
        const WATCH = 1 << 3;
        /// Work out again what is ignored, vendored and excluded, here and below.
        const CLASSIFY = 1 << 4;
        /// As `CLASSIFY`, but only for the entries directly in this folder.
        const CLASSIFY_ENTRIES = 1 << 5;
        /// At the root: read the rules from outside it, and `CLASSIFY` if they have changed.
        const OUTER_RULES = 1 << 6;
        /// For an unwatched folder that is in use: try to watch it, list it, and make sure that its
        /// subfolders are the same ones.
        const PROMOTE = 1 << 7;
    }
}

impl ScanFlags {
    /// For a subtree of which nothing is known.
    pub const CRAWL: ScanFlags = Self::LIST_ALL.union(Self::WATCH);
    /// The flags that are passed on to subfolders.
    pub const RECURSIVE: ScanFlags = Self::CRAWL.union(Self::LIST_CHANGED).union(Self::CLASSIFY);
}

bitflags::bitflags! {
    /// Why one name is scanned. With none set, it is only being checked.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Causes: u8 {
        /// An event named it.
        const EVENT = 1;
        /// Its bytes were written. Within one tick of the clock, that may leave its times alone.
        const WRITE = 1 << 1;
        /// Its file changed under another name.
        const OTHER_NAME = 1 << 2;
        /// Its file gained or lost another name.
        const LINK_COUNT = 1 << 3;
        /// A writer closed it. Writes through a memory map may have left its times alone.
        const CLOSE = 1 << 4;
    }
}

/// The scan of one name in a job's folder.
#[derive(Clone, Copy, Default)]
pub struct NameScan {
    /// How to scan below it, if it is a folder.
    pub below: ScanFlags,
    pub causes: Causes,
}

/// Counts queries. A job bears the number of the first query that must wait for it.
pub type Epoch = u64;

#[derive(Default)]
pub struct Job {
    pub flags: ScanFlags,
    /// Names to stat.
    pub names: BTreeMap<Vec<u8>, NameScan>,
    /// A change to one of the names can affect all that is below the folder.
    pub affects_siblings: bool,
    pub epoch: Epoch,
    /// An event said that the folder, or one above it, has just arrived.
    pub is_reported: bool,
    /// About when it did, if that was found by comparing.
    pub arrived: Option<Micros>,
    pub hint: Option<Hint>,
}

/// What the scan of the parent knew, so that it need not be worked out from the path.
pub struct Hint {
    /// The hint is invalid once the worker's generation has changed.
    pub generation: u64,
    pub id: Id,
    pub stack_above: Option<IgnoreStack>,
}

impl Job {
    /// Whether this job, which is at `path`, might change what lies below `scope`.
    pub fn touches(&self, path: &RawPath, scope: &RawPath) -> bool {
        path.below(scope).is_some()
            || scope
                .below(path)
                .and_then(|rest| rest.split(|&byte| byte == RawPath::SEPARATOR).next())
                .is_some_and(|name| self.affects(name))
    }

    pub fn causes(&self, name: &[u8]) -> Causes {
        self.names.get(name).map_or(Causes::empty(), |scan| scan.causes)
    }

    /// Whether it might change the entry of that name, or what lies below it.
    pub fn affects(&self, name: &[u8]) -> bool {
        !self.flags.is_empty() || self.affects_siblings || self.names.contains_key(name)
    }
}
