//! Finds the roots that hold a search's scopes, syncs them, and evaluates the search.

use std::sync::Arc;
use std::time::Instant;

use everfind_fs::ignore::GIT;
use everfind_fs::mounts::{self, MountKind, MountTable};
use everfind_fs::{disk, paths};
use everfind_index::{Id, Index, Meta, ROOT, Subtree, evaluate, supports};
use everfind_query::{
    CancelToken, CheckPolicy, Columns, Error, Filter, Flags, Property, RawPath, Rules, Scope,
    Search, SearchSummary, Sink, Warning,
};

use crate::coverage::level::CheckLevel;
use crate::registry::Registry;
use crate::root::Root;
use crate::rows::{HeldRows, RowCheck};
use crate::store::files::added_roots;
use crate::sync::barrier::{Classification, SyncRequest, SyncedScope};

/// How often an answer's rows are corrected one by one. If yet more differ, much has changed, and
/// the whole scope is checked.
const MAX_CORRECTIONS: usize = 3;

/// What one root holds of a scope.
struct Part<'a> {
    scope: &'a RawPath,
    synced: SyncedScope,
}

pub fn run(
    registry: &Registry,
    search: &Search,
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    supports(search)?;
    let filters = search.filter.columns().intersects(Columns::PROJECT);
    let classification = Classification { filters, git: &search.git, outer_scope: None };
    let mut request = SyncRequest {
        began: Instant::now(),
        level: check_level(search),
        details: search.details,
        classification: search.columns().intersects(Columns::PROJECT).then_some(classification),
        tests_emptiness: search.filter.contains(&can_match_empty_folder),
        excluded: &search.excluded,
        wait_limits: search.wait_limits,
        cancel,
    };
    let added =
        search.scopes.is_empty().then(|| Scope::outermost(added_roots(registry.store().folder())));
    let mut in_use = registry.all();
    in_use.retain(|root| search.scopes.iter().any(|it| it.path.below(root.path()).is_some()));
    let (mut router, mut row_check) = (Router { registry, in_use }, RowCheck::default());
    let mut corrections = 0..MAX_CORRECTIONS;
    loop {
        let mut parts = Vec::new();
        for scope in search.scopes.iter().chain(added.iter().flatten()) {
            let synced = router.sync_scope(scope, search, &request, sink)?;
            parts.extend(synced.into_iter().map(|synced| Part { scope: &scope.path, synced }));
        }
        let costs = parts.iter().filter_map(|part| part.synced.check_cost);
        let Some(check_cost) = costs.reduce(u64::saturating_add) else {
            return answer(search, &parts, cancel, sink);
        };
        let mut held = HeldRows::cheaper_than(check_cost);
        let mut summary = answer(search, &parts, cancel, &mut held)?;
        let policy = request.wait_limits.check;
        // "There is none" is the one answer whose rows cannot be looked at.
        if summary.total == 0 && summary.checked_at.is_some() && policy == CheckPolicy::IfQuick {
            request.wait_limits = request.wait_limits.fresh(None);
            continue;
        }
        if let Some(rows) = held.into_rows() {
            let mut is_corrected = false;
            for Part { scope, synced } in parts.iter().filter(|it| it.synced.check_cost.is_some()) {
                let root = router.in_use.iter().rfind(|root| root.path() == synced.index.root());
                if let Some(root) = root {
                    is_corrected |= row_check.corrects(&rows, (root, scope), synced, &request)?;
                }
            }
            if !is_corrected {
                let _ = rows.iter().try_for_each(|row| sink.row(row));
                row_check.qualify(&mut summary, parts[0].scope, &request);
                return Ok(summary);
            } else if corrections.next().is_some() {
                continue;
            }
        }
        if policy == CheckPolicy::Never
            || (policy == CheckPolicy::Always && request.level == request.full_level())
        {
            return answer(search, &parts, cancel, sink);
        }
        if policy == CheckPolicy::IfQuick {
            request.wait_limits = request.wait_limits.fresh(None);
        }
        request.level = request.full_level();
    }
}

/// Evaluates the search on the parts as they are.
fn answer(
    search: &Search,
    parts: &[Part],
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<SearchSummary, Error> {
    let sources = parts.iter().filter_map(|Part { scope, synced }| {
        Some(Subtree { index: &synced.index, folder: synced.folder?, scope })
    });
    let mut summary = evaluate(search, &sources.collect::<Vec<_>>(), cancel, sink)?;
    for Part { synced, .. } in parts {
        let is_ignored = |id| synced.index.flags(id).contains(Flags::IGNORED);
        if let Some(facets) =
            summary.facets.as_mut().filter(|_| synced.folder.is_some_and(is_ignored))
        {
            // `project:` would not drop these, as they are ignored only with the scope.
            facets.ignored = 0;
        }
        for top in &synced.damaged {
            if Rules::new(&search.denied)?.covering(&top.join(GIT).join(b"index")).is_none() {
                summary.add(Warning::GitIndex(top.clone()));
            }
        }
        summary.freshness = summary.freshness.max(synced.freshness);
        synced.checked_at.into_iter().for_each(|time| summary.add_checked_at(time));
        synced.warning.iter().for_each(|warning| summary.add(warning.clone()));
    }
    Ok(summary)
}

/// Finds and syncs the roots for one search.
struct Router<'a> {
    registry: &'a Registry,
    /// Holding them keeps a search with many scopes from evicting its own roots.
    in_use: Vec<Arc<Root>>,
}

impl Router<'_> {
    /// The folder at `path`, as current as it can be made.
    fn sync_folder(
        &mut self,
        path: &RawPath,
        identity: Option<u64>,
        request: &SyncRequest,
        sink: &mut dyn Sink,
    ) -> Result<SyncedScope, Error> {
        let mut root = self.registry.for_scope(path, request.excluded)?;
        let mut synced = root.sync(path, identity, request, sink);
        // Its index was removed meanwhile.
        if matches!(synced, Err(Error::IndexClosed(_))) {
            root = self.registry.for_scope(path, request.excluded)?;
            synced = root.sync(path, identity, request, sink);
        }
        let synced = synced?;
        self.in_use.push(root.clone());
        let is_unfinished =
            matches!(synced.warning, Some(Warning::Indexing(_) | Warning::Unresponsive(_)));
        if synced.folder.is_some() || is_unfinished || root.path() == path {
            return Ok(synced);
        }
        let root = self.registry.at(path, request.excluded)?;
        self.in_use.push_mut(root).sync(path, identity, request, sink)
    }

    /// A scope's own part and those of the remote mounts in it, which have roots of their own.
    fn sync_scope(
        &mut self,
        scope: &Scope,
        search: &Search,
        request: &SyncRequest,
        sink: &mut dyn Sink,
    ) -> Result<Vec<SyncedScope>, Error> {
        let (path, table) = (&scope.path, mounts::current());
        let is_remote = table.kind_at(path) == MountKind::Remote;
        let identity =
            (!is_remote).then(|| disk::stamp_of(path).ok()).flatten().map(|stamp| stamp.identity);
        let differs = |table: &MountTable| {
            scope.identity.is_some()
                && scope.identity != identity.map(|folder| table.identify(path, folder))
        };
        if differs(&table) && differs(&mounts::reload()) {
            return Err(Error::OtherTree);
        }
        if !is_remote && identity.is_none() {
            return self.sync_absent(path, request, sink).map(|synced| vec![synced]);
        }

        let mut parts = vec![self.sync_folder(path, identity, request, sink)?];
        for drive in self.unplugged_in(&parts[0].index, path, search, request)? {
            if path.below(drive.path()).is_some() {
                parts = vec![drive.sync(path, None, request, sink)?];
            } else {
                parts.push(drive.sync(drive.path(), None, request, sink)?);
            }
        }
        // Syncing may have shown that a mount has moved.
        let table = mounts::current();
        let mut remote: Vec<_> =
            table.below(path).filter(|mount| mount.kind == MountKind::Remote).collect();
        remote.sort_by_key(|mount| &mount.point);
        for point in remote.into_iter().map(|mount| &mount.point) {
            let listed = parts.iter_mut().find_map(|SyncedScope { index, .. }| {
                let id = index.find(point.below(index.root())?)?;
                let reasons = index.flags(id) & (Flags::REMOTE | Flags::EXCLUDED);
                (reasons == Flags::REMOTE).then_some((index, id))
            });
            let Some((outer, id)) = listed else { continue };
            if Rules::new(&search.denied)?.covering(point).is_none() {
                let root = self.registry.at(point, request.excluded)?;
                let in_scope = |it| Classification { outer_scope: Some(path), ..it };
                let request = &SyncRequest {
                    classification: request.classification.map(in_scope),
                    ..*request
                };
                let inner = self.in_use.push_mut(root).sync(point, None, request, sink)?;
                if request.full_level() == CheckLevel::Metadata {
                    describe_mount_point(outer, id, inner.index.meta(ROOT));
                }
                parts.push(inner);
            }
        }
        Ok(parts)
    }

    /// The added roots inside another whose drives are unplugged. The outer index has nothing there.
    fn unplugged_in(
        &self,
        outer: &Index,
        scope: &RawPath,
        search: &Search,
        request: &SyncRequest,
    ) -> Result<Vec<Arc<Root>>, Error> {
        let is_empty = |root: &RawPath| {
            let inside = root.below(outer.root()).filter(|rest| !rest.is_empty());
            inside.is_some_and(|rest| {
                outer.find(rest).is_none_or(|id| outer.children(id).next().is_none())
            })
        };
        let empty = self.registry.added_where(|root| paths::overlap(root, scope) && is_empty(root));
        let mut unplugged = Vec::new();
        for path in empty.iter().filter(|path| self.registry.store().has_snapshot(path)) {
            let hiding = Rules::new(&[&search.denied[..], &search.excluded].concat())?;
            if hiding.covering(path).is_none()
                && mounts::current().kind_at(path) != MountKind::Remote
            {
                unplugged.extend(self.if_unplugged(path, request)?);
            }
        }
        Ok(unplugged)
    }

    /// The saved root at `path`, if its drive is unplugged.
    fn if_unplugged(
        &self,
        path: &RawPath,
        request: &SyncRequest,
    ) -> Result<Option<Arc<Root>>, Error> {
        let root = self.registry.at(path, request.excluded)?;
        Ok(root.is_unplugged(request.cancel)?.then_some(root))
    }

    /// A folder that is not there keeps its entries only if its drive was unplugged.
    fn sync_absent(
        &self,
        path: &RawPath,
        request: &SyncRequest,
        sink: &mut dyn Sink,
    ) -> Result<SyncedScope, Error> {
        let added = added_roots(self.registry.store().folder());
        if let Some(root) = added
            .iter()
            .rfind(|root| path.below(root).is_some() && self.registry.store().has_snapshot(root))
            && let Some(drive) = self.if_unplugged(root, request)?
        {
            return drive.sync(path, None, request, sink);
        }
        Ok(SyncedScope {
            index: Arc::new(Index::new(path.clone())),
            folder: None,
            warning: Some(Warning::Absent(path.clone())),
            freshness: Default::default(),
            checked_at: None,
            check_cost: None,
            damaged: Vec::new(),
        })
    }
}

/// Gives a remote mount's point its true date for one search. The root that lists it must not ask
/// the server, so it knows only what the kernel happened to remember.
fn describe_mount_point(outer: &mut Arc<Index>, id: Id, inside: Meta) {
    let mut meta = Meta { modified: inside.modified, ..outer.meta(id) };
    meta.flags.set(Flags::READ_ONLY, inside.flags.contains(Flags::READ_ONLY));
    if meta != outer.meta(id) {
        Arc::make_mut(outer).update(id, meta);
    }
}

/// What must be verified of every entry. What is only shown is verified for the rows alone.
fn check_level(search: &Search) -> CheckLevel {
    if search.deciding_columns().intersects(Columns::METADATA) {
        CheckLevel::Metadata
    } else if search.filter.columns().contains(Columns::IGNORED) {
        CheckLevel::Rules
    } else {
        CheckLevel::Names
    }
}

fn can_match_empty_folder(term: &Filter) -> bool {
    match term {
        Filter::Number(Property::Size, range) => range.contains(&0),
        Filter::Number(property, _) => property.counts_children(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_flags_that_can_change_under_an_unchanged_stamp_need_every_file_checked() {
        let level =
            |flags| check_level(&Search { filter: Filter::Flags(flags), ..Search::default() });
        for flags in [Flags::LINK, Flags::FOLDER, Flags::VENDORED, Flags::LINK | Flags::FOLDER] {
            assert_eq!(level(flags), CheckLevel::Names, "{flags:?}");
        }
        assert_eq!(level(Flags::OUTSIDE_PROJECT), CheckLevel::Rules);
        assert_eq!(level(Flags::READ_ONLY), CheckLevel::Metadata);
    }
}
