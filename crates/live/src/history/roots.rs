//! Chooses among the roots that hold a scope. A search may ask any of them, but each has its own
//! history.

use std::sync::Arc;

use everfind_query::{Error, RawPath};

use super::query::HistoryQuery;
use crate::registry::Registry;
use crate::root::Root;
use crate::store::journals::JournalFiles;

/// For each scope, the root that the cursor came from, or else one whose journal goes back furthest.
pub fn with_history(registry: &Registry, query: &HistoryQuery) -> Result<Vec<Arc<Root>>, Error> {
    let (Some(since), store, loaded) = (&query.since, registry.store(), registry.all()) else {
        return Ok(Vec::new());
    };
    let is_loaded = |path: &RawPath| loaded.iter().any(|root| root.path() == path);
    let choose = |scope: &RawPath| {
        let scope = scope.to_path();
        let around = || scope.ancestors().map(RawPath::from);
        let exists = |root: &RawPath| is_loaded(root) || store.has_snapshot(root);
        around().find(|root| since.position(root).is_some() && exists(root)).or_else(|| {
            let stored =
                JournalFiles::starts(store, around()).into_iter().filter(|it| exists(&it.0));
            let best =
                stored.min_by_key(|(root, start)| (since.time.max(*start), !is_loaded(root)));
            best.map(|(root, _)| root)
        })
    };
    let chosen = query.search.scopes.iter().filter_map(|scope| choose(&scope.path));
    chosen.map(|root| registry.at(&root, &query.search.excluded)).collect()
}
