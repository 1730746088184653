//! Finds the secret files that are links, since their targets are private too.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use everfind_query::{Backend, Filter, Flags, Row, Scope, Search, WaitLimits};

use crate::context::Context;
use crate::error::Result;
use crate::policy::{PrivateFiles, PrivateRules, links_in};
use crate::request::Request;
use crate::scope;

/// How long a search of a small scope waits for the first index of the roots around it.
const ROOTS_WAIT: Duration = Duration::from_millis(250);

/// The files whose contents `search` must not test, if the `private` rules bind the caller.
pub fn private_files(
    context: Context,
    backend: &dyn Backend,
    search: &Search,
) -> Result<Option<PrivateFiles>> {
    let rules = context.resolver.private_rules()?;
    rules.map(|rules| private_files_under(rules, context, backend, search)).transpose()
}

/// The files in the scopes of `search` that these rules make private.
pub fn private_files_under(
    rules: Arc<PrivateRules>,
    context: Context,
    backend: &dyn Backend,
    search: &Search,
) -> Result<PrivateFiles> {
    let mut links = indexed_links(context, backend, &search.scopes, search.wait_limits)?;

    // The caller chooses the scope, and must not get past `.env -> conf/prod` by naming `conf`.
    let mut folders = BTreeSet::new();
    for scope in search.scopes.iter().map(|scope| scope.path.to_path()) {
        let top = context.resolver.root_of(&scope).unwrap_or_default();
        let above = scope.ancestors().skip(1).take_while(|folder| folder.starts_with(&top));
        folders.extend(above.map(PathBuf::from));
    }
    links.extend(folders.iter().flat_map(|folder| links_in(folder)));
    if context.resolver.policy.roots.is_some() {
        let mut roots = scope::select(context, &Request::default())?.scopes;
        roots.retain(|root| search.scopes.iter().all(|scope| scope.path != root.path));
        for root in roots.chunks(1) {
            let limits = WaitLimits::unchecked(ROOTS_WAIT);
            // A root that cannot be searched must not fail a search of another folder.
            links.extend(
                indexed_links(context, context.backend(), root, limits).unwrap_or_default(),
            );
        }
    }
    Ok(PrivateFiles::new(rules, links))
}

fn indexed_links(
    context: Context,
    backend: &dyn Backend,
    scopes: &[Scope],
    wait_limits: WaitLimits,
) -> Result<Vec<PathBuf>> {
    let links = Filter::All(vec![Filter::Flags(Flags::LINK), !Filter::Flags(Flags::VENDORED)]);
    let search = Search { wait_limits, ..context.search(scopes, links) };
    let mut rows = Vec::<Row>::new();
    backend.search(&search, context.cancel(), &mut rows)?;
    Ok(rows.iter().map(|link| link.path.to_path()).collect())
}
