//! The defaults and manners that differ between kinds of caller.

use std::path::PathBuf;

use everfind_query::SortKey;

/// How requests are answered for one kind of caller. It widens nobody's view: that is for
/// [`Builder::roots`](crate::Builder::roots) and [`Builder::restrict`](crate::Builder::restrict).
///
/// Start from [`Profile::default`] or [`Profile::agent`], and change what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// The order of a request that gives none.
    pub default_sort: SortKey,
    /// Sizes and dates descend unless the request gives a direction.
    pub largest_first: bool,
    /// Rows that are sorted by size or date come with their details, asked for or not.
    pub details_follow_sort: bool,
    /// What a request with no scope searches, where there are no roots.
    pub default_scope: DefaultScope,
    /// The timeout, the wait for a first index and the budget of files in `config.toml` apply.
    pub applies_limits: bool,
    /// Notes say what the query probably meant, and which links were not followed.
    pub suggests: bool,
    /// A restricted caller is denied the default key stores, and not only the owner's own rules.
    pub denies_key_stores: bool,
    /// A row that leads out of the scope through a link is counted, but left off its page.
    pub drops_escaping_links: bool,
    /// A `\\server\share` is asked about its folders, which may take long.
    pub resolves_shares: bool,
    /// How a running Everything is used.
    pub everything: EverythingOptions,
}

/// What a request with no scope searches.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum DefaultScope {
    /// The folders that were [added](crate::Everfind::add_index), or else the current one.
    #[default]
    Added,
    /// All that a running Everything indexes. Without one, these folders; with none, as above.
    Everywhere(Vec<PathBuf>),
}

/// How a running Everything is used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EverythingOptions {
    /// Our index answers where Everything is stopped, loading, or does not index the scope.
    pub falls_back_to_index: bool,
    /// Everything reads files for `content:`. Otherwise they are read here, through no link that
    /// leaves the roots.
    pub reads_contents: bool,
    /// es.exe is looked for on `PATH` and beside Everything, and need not be named.
    pub finds_es: bool,
    /// A database that is still loading, and a search that reads the disk, are waited for.
    pub waits: bool,
    /// The owner of Everything's window is checked for the DLL and es.exe too.
    pub verifies_every_transport: bool,
}

impl Default for Profile {
    /// For a person or a program: name order, and no limit on time.
    fn default() -> Profile {
        Profile {
            default_sort: SortKey::Name,
            largest_first: true,
            details_follow_sort: false,
            default_scope: DefaultScope::Added,
            applies_limits: false,
            suggests: true,
            denies_key_stores: true,
            drops_escaping_links: false,
            resolves_shares: true,
            everything: EverythingOptions {
                falls_back_to_index: true,
                reads_contents: true,
                finds_es: false,
                waits: true,
                verifies_every_transport: true,
            },
        }
    }
}

impl Profile {
    /// For a model: the likeliest file first, and every call bounded.
    pub fn agent() -> Profile {
        let usual = Profile::default();
        Profile {
            default_sort: SortKey::Relevance,
            details_follow_sort: true,
            applies_limits: true,
            everything: EverythingOptions { reads_contents: false, ..usual.everything.clone() },
            ..usual
        }
    }
}
