//! Takes a search, or an update, to the content indexes of the roots that hold its scopes.

use everfind_index::{Selection, supports};
use everfind_query::{Error, Freshness, Search, SearchSummary, Sink, Warning};

use crate::contents::{ContentUpdate, Updater};
use crate::coverage::level::CheckLevel;
use crate::registry::Registry;
use crate::router::{Part, Router};
use crate::sync::barrier::SyncRequest;
use crate::sync::shared::Context;

/// Drops from one search's matches the files that content indexes rule out.
pub struct Narrower<'a> {
    pub context: &'a Context,
    pub router: &'a Router<'a>,
    pub parts: &'a [Part<'a>],
    /// What was verified of the parts.
    pub level: CheckLevel,
}

/// Whether a content index may serve the search, which then needs current sizes and times.
pub fn has_index(context: &Context, search: &Search) -> bool {
    search.contents.is_some()
        && search.scopes.iter().any(|scope| context.contents.has_any_around(&scope.path))
}

impl Narrower<'_> {
    /// Counts what it drops in `summary`, and says there whether an update would pay.
    pub fn narrow(&self, search: &Search, selection: Selection, summary: &mut SearchSummary) {
        let Some(query) = &search.contents else { return };
        let mut own =
            self.parts.iter().filter(|it| std::ptr::eq(&*it.synced.index, selection.index()));
        let Some(part) = own.clone().next().filter(|_| own.all(is_current)) else { return };
        let Some(contents) = self.router.root_of(part).and_then(|it| it.contents.as_ref()) else {
            return;
        };
        let Context { contents: store, is_long_lived, .. } = self.context;
        let selected = (&part.synced.index, selection);
        if self.level == CheckLevel::Metadata {
            contents.narrow(store, selected, query, *is_long_lived, summary);
        } else {
            summary.wants_content_index |= contents.wants_update(store, selected, query);
        }
        summary.wants_content_index &= is_long_lived;
    }
}

/// Whether nothing is known that could make its entries differ from the disk.
fn is_current(Part { synced, .. }: &Part) -> bool {
    synced.freshness == Freshness::Live && synced.warning.is_none() && synced.checked_at.is_none()
}

/// What each root has to do for an update. `request` is that of the update's search.
pub fn updaters(
    registry: &Registry,
    update: &ContentUpdate,
    request: SyncRequest,
    sink: &mut dyn Sink,
) -> Result<Vec<Updater>, Error> {
    let search = &update.search;
    supports(search)?;
    let request = SyncRequest { level: CheckLevel::Metadata, ..request };
    let mut router = Router::new(registry, search);
    let mut parts = router.sync_scopes(&search.scopes, search, &request, sink)?;
    // In an index that is not complete, the files of good segments would pass for deleted.
    parts.retain(|part| !matches!(part.synced.warning, Some(Warning::Indexing(_))));
    let updater = |part: Part| {
        Some(Updater {
            contents: router.root_of(&part)?.contents.clone()?,
            request: update.clone(),
            context: registry.context.clone(),
            folder: part.synced.folder?,
            index: part.synced.index,
            scope: part.scope.clone(),
        })
    };
    Ok(parts.into_iter().filter_map(updater).collect())
}
