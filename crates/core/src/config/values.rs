//! What the owner of `config.toml` may set, and the defaults.

use std::path::PathBuf;
use std::time::Duration;

use everfind_query::PathRule;

/// The settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// The folders that the tools may see, absolute.
    pub roots: Vec<PathBuf>,
    /// What the tools treat as absent.
    pub deny: RuleList,
    /// What the tools may list, but never read.
    pub private: RuleList,
    /// What is left out of the index.
    pub exclude: Vec<PathRule>,
    /// The bounds on a call.
    pub limits: Limits,
}

/// A setting whose rules add to its defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleList {
    /// The default rules, less those that the owner lifted.
    pub defaults: Vec<&'static str>,
    /// The owner's rules.
    pub own: Vec<PathRule>,
}

/// The bounds on a call. All but `check_wait` and `content_index_bytes` are only for a profile that
/// [applies them](crate::Profile::applies_limits).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// The largest `limit` of a tool call, if the user set `max_limit`.
    pub rows: Option<u64>,
    /// The size of a tool's whole reply, if the user set one.
    pub reply_bytes: Option<usize>,
    /// The time for a whole call.
    pub timeout: Duration,
    /// The wait for a first index.
    pub index_wait: Duration,
    /// The wait for a look at folders that no watcher follows.
    pub check_wait: Duration,
    /// The files that a term such as `content:` may read, if the owner set a bound.
    pub disk_files: Option<u64>,
    /// The disk space for all content indexes together.
    pub content_index_bytes: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            rows: None,
            reply_bytes: None,
            timeout: Duration::from_secs(15),
            index_wait: Duration::from_secs(10),
            check_wait: Duration::from_secs(1),
            disk_files: None,
            content_index_bytes: 2_000_000_000,
        }
    }
}
