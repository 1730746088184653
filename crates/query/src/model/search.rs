//! A request to a backend. It is self-contained, so it can be sent to another process.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{ContentQuery, Filter, Micros, PathRule, RawPath};

/// Where to look, what to match and what to return.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    /// The folders to look below; none lies inside another. Empty means all that the backend has.
    pub scopes: Vec<Scope>,
    /// What is treated as absent, before any term runs.
    pub denied: Vec<PathRule>,
    /// What is left out of the index, and reported as left out.
    pub excluded: Vec<PathRule>,
    /// What must match.
    pub filter: Filter,
    /// `outermost:` drops matches that lie inside other matches.
    pub outermost: bool,
    /// `dupe:` keeps matches that share these properties with another match.
    pub dupes: Dupes,
    /// The order of the rows.
    pub sort: Sort,
    /// What [`SortKey::Best`] knows besides the entries.
    pub activity: Box<Activity>,
    /// `count:` keeps only this many matches, which also limits the total.
    pub max_results: Option<u64>,
    /// The rows wanted.
    pub page: Page,
    /// The rows' sizes, times and attributes will be used, so they too must be current.
    pub details: bool,
    /// Also group the matches by this.
    pub grouping: Option<Grouping>,
    /// Also say where the matches are, if the page does not hold them all.
    pub facets: bool,
    /// Answer as `du` does, in place of filtering: with a row for each child of the one scope, in no
    /// order, whose size is the space that it takes, and with one group for the scope itself.
    pub usage: Option<Measure>,
    /// How long to wait for the index.
    pub wait_limits: WaitLimits,
    /// Where the caller's git finds its configuration, which decides what is ignored.
    pub git: Box<GitEnvironment>,
    /// What the caller will look for in the matches. A backend may leave out files that lack it.
    pub contents: Option<Box<ContentQuery>>,
}

/// What makes an entry recent or familiar.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activity {
    /// The moment that ages count from.
    pub now: Micros,
    /// What the user has picked before.
    pub picks: Vec<Pick>,
}

impl Activity {
    /// What a search in this order needs, as of now.
    pub fn for_order(key: &SortKey, picks: &[Pick]) -> Activity {
        match key {
            SortKey::Best => {
                Activity { now: jiff::Timestamp::now().as_microsecond(), picks: picks.to_vec() }
            }
            _ => Activity::default(),
        }
    }
}

/// An entry that the user has picked before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pick {
    /// Its absolute path.
    pub path: RawPath,
    /// How often it was picked.
    pub count: u32,
    /// When it was last picked.
    pub time: Micros,
}

/// A folder to look below. The folder itself is never a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// Absolute, with links resolved.
    pub path: RawPath,
    /// A digest of the folder and the mounts below it, as the caller sees them. `None` where the
    /// caller could not look: the folder is absent, or on a remote filesystem.
    pub identity: Option<u64>,
}

impl Scope {
    /// Sorts `scopes`, and drops each that lies in another, so that no entry is found twice. One
    /// stays if `is_unreachable(inner, outer)`: a search of the outer one would not get to it.
    pub fn drop_nested(
        mut scopes: Vec<Scope>,
        is_unreachable: impl Fn(&RawPath, &RawPath) -> bool,
    ) -> Vec<Scope> {
        scopes.sort_by_cached_key(|scope| scope.path.to_path());
        let mut kept = Vec::<Scope>::new();
        for scope in scopes {
            let outer = kept.iter().rfind(|outer| scope.path.below(&outer.path).is_some());
            if outer.is_none_or(|outer| is_unreachable(&scope.path, &outer.path)) {
                kept.push(scope);
            }
        }
        kept
    }

    /// The scopes of those `paths` that lie in no other.
    pub fn outermost(paths: impl IntoIterator<Item = RawPath>) -> Vec<Scope> {
        let scopes = paths.into_iter().map(|path| Scope { path, identity: None });
        Scope::drop_nested(scopes.collect(), |_, _| false)
    }
}

/// What git takes from its environment. All paths are absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitEnvironment {
    /// The user's home folder.
    pub home: Option<RawPath>,
    /// The system's and the user's configuration files, in the order in which git reads them.
    pub config_files: Vec<RawPath>,
    /// The ignore file that applies where `core.excludesFile` is not set.
    pub excludes_file: Option<RawPath>,
    /// Keys in lower case, and values that overrule every file.
    pub overrides: Vec<(String, RawPath)>,
}

bitflags::bitflags! {
    /// The properties that duplicates share.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Dupes: u8 {
        /// The name, ignoring case and accents.
        const NAME = 1;
        /// The name without its extension.
        const STEM = 2;
        /// The size.
        const SIZE = 4;
        /// The modified time.
        const MODIFIED = 8;
        /// Names must agree in letter case too.
        const CASE = 16;
        /// `!dupe:` keeps the matches that share them with no other.
        const UNIQUE = 32;
        /// The bytes. No backend compares these: the caller reads the files.
        const CONTENT = 64;
    }
}

/// A total order of rows. Descending is the exact reverse of ascending, ties included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    /// What is compared.
    pub key: SortKey,
    /// Largest first.
    pub descending: bool,
}

/// What rows are ordered by. Under every key but the rankings, folders ascend before files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SortKey {
    /// Natural order of names, then path.
    #[default]
    Name,
    /// Parent folder, then name.
    Path,
    /// Size, then name.
    Size,
    /// Modified time, then name.
    Modified,
    /// Created time, then name.
    Created,
    /// Accessed time, then name.
    Accessed,
    /// Extension, then name.
    Extension,
    /// Attribute letters, then name.
    Attributes,
    /// Project entries; then exact names, exact stems and prefixes; then shallow ones; then name.
    Relevance,
    /// A key that only Everything has: `run-count`, `date-run`, `date-recently-changed`,
    /// `filelist-filename` or `type`.
    Foreign(String),
    /// What a person most likely means: by how the words fit, where the entry lies, how recently it
    /// changed, and whether it was picked before.
    Best,
}

impl SortKey {
    /// Whether it puts the likeliest entry first, and compares no one property.
    pub fn is_ranking(&self) -> bool {
        matches!(self, SortKey::Relevance | SortKey::Best)
    }

    /// Whether the largest or newest comes first unless a direction is given.
    pub fn descends_by_default(&self) -> bool {
        matches!(self, SortKey::Size | SortKey::Modified | SortKey::Created | SortKey::Accessed)
    }
}

/// A range of rows in sorted order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    /// Rows to skip.
    pub offset: u64,
    /// Rows to return; `None` for all the rest.
    pub limit: Option<u64>,
}

impl Page {
    /// No rows, only the total.
    pub const NONE: Page = Page { offset: 0, limit: Some(0) };

    /// The positions that this page holds among `total` rows.
    pub fn within(self, total: u64) -> std::ops::Range<usize> {
        let end = self.limit.map_or(total, |limit| self.offset.saturating_add(limit).min(total));
        self.offset.min(end) as usize..end as usize
    }
}

/// What matches are grouped by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    /// Files, by extension in lower case; the empty key for those with none.
    Extension,
    /// By the absolute path of the scope's child folder that is or holds the match. Files directly
    /// in the scope go under the scope's own path.
    Folder,
}

/// How the space that files take is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// The blocks that they occupy, those of folders included.
    #[default]
    Allocated,
    /// Their lengths. A folder has none of its own.
    Apparent,
}

/// How long a search waits for the index before it answers with a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WaitLimits {
    /// For a first index, and for changes known to be waiting. `None` is as long as it takes.
    pub indexing: Option<Duration>,
    /// For a check of unwatched folders. One that is needed because nothing matches, or because the
    /// last is too old, may take as long as the call.
    pub checking: Duration,
    /// When those are checked first.
    pub check: CheckPolicy,
}

/// When a search checks the folders that no watcher vouches for before it answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CheckPolicy {
    /// If that is quick, if the last check is too old, or if nothing matches.
    #[default]
    IfQuick,
    /// Whatever it costs.
    Always,
    /// It follows a search that did, or must not wait.
    Never,
}

impl WaitLimits {
    /// The same, but always checking first, for at most `limit` or else as long as the call may take.
    #[must_use]
    pub fn fresh(self, limit: Option<Duration>) -> WaitLimits {
        WaitLimits { checking: limit.unwrap_or(Duration::MAX), check: CheckPolicy::Always, ..self }
    }

    /// Those of a search that makes no check.
    pub fn unchecked(indexing: Duration) -> WaitLimits {
        WaitLimits { indexing: Some(indexing), checking: Duration::ZERO, check: CheckPolicy::Never }
    }
}

impl Default for WaitLimits {
    fn default() -> WaitLimits {
        WaitLimits { indexing: None, checking: Duration::from_secs(1), check: CheckPolicy::IfQuick }
    }
}
