//! Finds the roots that hold some scopes, and syncs them.

use std::sync::Arc;

use everfind_fs::mounts::{self, MountKind, MountTable};
use everfind_fs::{disk, paths};
use everfind_index::{Id, Index, Meta, ROOT};
use everfind_query::{Error, Flags, RawPath, Rules, Scope, Search, Sink, Warning};

use crate::coverage::level::CheckLevel;
use crate::registry::Registry;
use crate::root::Root;
use crate::store::files::added_roots;
use crate::sync::barrier::{Classification, SyncRequest, SyncedScope};

/// What one root holds of a scope.
pub struct Part<'a> {
    pub scope: &'a RawPath,
    pub synced: SyncedScope,
    /// Why `rc:` may miss entries there.
    pub journal_gap: Option<Warning>,
}

/// Finds and syncs the roots for one search.
pub struct Router<'a> {
    registry: &'a Registry,
    /// Holding them keeps a search with many scopes from evicting its own roots.
    in_use: Vec<Arc<Root>>,
    /// The innermost of these that holds a scope serves it, whichever the registry would choose.
    pub preferred: Vec<Arc<Root>>,
}

impl<'a> Router<'a> {
    pub fn new(registry: &'a Registry, search: &Search) -> Router<'a> {
        let mut in_use = registry.all();
        in_use.retain(|root| search.scopes.iter().any(|it| it.path.below(root.path()).is_some()));
        Router { registry, in_use, preferred: Vec::new() }
    }

    /// The parts of all the scopes, as current as they can be made.
    pub fn sync_scopes<'s>(
        &mut self,
        scopes: &'s [Scope],
        search: &Search,
        request: &SyncRequest,
        sink: &mut dyn Sink,
    ) -> Result<Vec<Part<'s>>, Error> {
        let mut parts = Vec::new();
        for scope in scopes {
            let synced = self.sync_scope(scope, search, request, sink)?;
            parts.extend(synced.into_iter().map(|synced| Part {
                scope: &scope.path,
                synced,
                journal_gap: None,
            }));
        }
        Ok(parts)
    }

    /// `None` if the part's folder is absent.
    pub fn root_of(&self, part: &Part) -> Option<&Root> {
        self.in_use.iter().rfind(|root| root.path() == part.synced.index.root()).map(Arc::as_ref)
    }

    /// The folder at `path`, as current as it can be made.
    fn sync_folder(
        &mut self,
        path: &RawPath,
        identity: Option<u64>,
        request: &SyncRequest,
        sink: &mut dyn Sink,
    ) -> Result<SyncedScope, Error> {
        let preferred = self.preferred.iter().filter(|root| root.may_cover(path));
        let mut root = match preferred.max_by_key(|root| root.path().0.len()) {
            Some(root) => root.clone(),
            None => self.registry.for_scope(path, request.excluded)?,
        };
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
                let reasons = index.flags(id) & (Flags::REMOTE | Flags::EXCLUDED | Flags::SKIPPED);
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
        &mut self,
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
        let store = self.registry.store();
        for path in empty.iter().filter(|path| store.has_snapshot(path)) {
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
        &mut self,
        path: &RawPath,
        request: &SyncRequest,
    ) -> Result<Option<Arc<Root>>, Error> {
        let root = self.registry.at(path, request.excluded)?;
        Ok(root.is_unplugged(request.cancel)?.then(|| self.in_use.push_mut(root).clone()))
    }

    /// A folder that is not there keeps its entries only if its drive was unplugged.
    fn sync_absent(
        &mut self,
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
        // The journal of a root above it knows what was deleted there.
        let above = |root: &&Arc<Root>| root.path() != path && root.may_cover(path);
        if let Some(root) = self.preferred.iter().find(above).cloned() {
            return self.in_use.push_mut(root).sync(path, None, request, sink);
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
