//! Finds the roots that hold a search's scopes, lets them catch up, and evaluates.

use std::sync::Arc;
use std::time::Instant;

use everfind_index::{Id, Index, Meta, ROOT, Subtree, evaluate, supports};
use everfind_query::{
    Backend, CancelToken, Capabilities, Error, Filter, Flags, Freshness, Property, RawPath, Rules,
    Scope, Search, SearchSummary, Sink, SortKey, Warning,
};

use crate::root::{Classification, Demand, Reach, Root};
use crate::{Live, added_roots};
use everfind_fs::ignore::GIT;
use everfind_fs::mounts::{self, Kind, Table};
use everfind_fs::{disk, paths};

impl Backend for Live {
    fn capabilities(&self) -> Capabilities {
        Capabilities::INDEX
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        supports(search)?;
        let is_mark = |part: &Filter| matches!(part, Filter::Flags(flags) if flags.intersects(Flags::OUTSIDE_PROJECT));
        let filters = search.filter.contains(&is_mark);
        let ranks = search.sort.key == SortKey::Relevance || search.facets;
        let classification = Classification { filters, git: &search.git, outer_scope: None };
        let demand = Demand {
            began: Instant::now(),
            metadata: needs_metadata(search),
            classification: (filters || ranks).then_some(classification),
            excluded: &search.excluded,
            wait_limits: search.wait_limits,
            cancel,
        };
        let added = search.scopes.is_empty().then(|| outermost(added_roots(self.store().folder())));
        let mut reaches = Vec::new();
        self.store().make_room(search.scopes.len());
        for scope in search.scopes.iter().chain(added.iter().flatten()) {
            let parts = self.reach_all(scope, search, &demand, sink)?;
            reaches.extend(parts.into_iter().map(|reach| (&scope.path, reach)));
        }
        // Remote mounts have roots of their own.
        self.store().make_room(reaches.len());
        let sources = reaches.iter().filter_map(|(scope, reach)| {
            Some(Subtree { index: &reach.index, folder: reach.folder?, scope })
        });
        let mut summary = evaluate(search, &sources.collect::<Vec<_>>(), cancel, sink)?;
        for (_, reach) in reaches {
            let is_ignored = |id| reach.index.flags(id).contains(Flags::IGNORED);
            if let Some(facets) =
                summary.facets.as_mut().filter(|_| reach.folder.is_some_and(is_ignored))
            {
                // `project:` would not drop these, as they are ignored only with the scope.
                facets.ignored = 0;
            }
            for top in &reach.damaged {
                damaged_index(top, search)?.into_iter().for_each(|warning| summary.add(warning));
            }
            summary.freshness = summary.freshness.max(reach.freshness);
            reach.warning.into_iter().for_each(|warning| summary.add(warning));
        }
        Ok(summary)
    }
}

impl Live {
    /// The folder at `path`, as current as it can be made.
    fn reach(
        &self,
        path: &RawPath,
        identity: Option<u64>,
        demand: &Demand,
        sink: &mut dyn Sink,
    ) -> Result<Reach, Error> {
        let mut root = self.registry.serving(path, demand.excluded)?;
        let mut reach = root.catch_up(path, identity, demand, sink);
        // Its index was removed meanwhile.
        if matches!(reach, Err(Error::Failed(_))) && !root.is_sound() {
            root = self.registry.serving(path, demand.excluded)?;
            reach = root.catch_up(path, identity, demand, sink);
        }
        let reach = reach?;
        let is_in_doubt =
            matches!(reach.warning, Some(Warning::Indexing(_) | Warning::Unresponsive(_)));
        if reach.folder.is_some() || is_in_doubt || root.path() == path {
            return Ok(reach);
        }
        self.registry.exactly(path, demand.excluded)?.catch_up(path, identity, demand, sink)
    }

    /// A scope's own part and those of the remote mounts in it, which have roots of their own.
    fn reach_all(
        &self,
        scope: &Scope,
        search: &Search,
        demand: &Demand,
        sink: &mut dyn Sink,
    ) -> Result<Vec<Reach>, Error> {
        let (path, table) = (&scope.path, mounts::current());
        let is_remote = table.kind_at(path) == Kind::Remote;
        let identity =
            (!is_remote).then(|| disk::stamp_of(path).ok()).flatten().map(|stamp| stamp.identity);
        let differs = |table: &Table| {
            scope.identity.is_some()
                && scope.identity != identity.map(|folder| table.identify(path, folder))
        };
        if differs(&table) && differs(&mounts::read_again()) {
            return Err(Error::OtherTree);
        }
        if !is_remote && identity.is_none() {
            return self.reach_absent(path, demand, sink).map(|reach| vec![reach]);
        }

        let mut reaches = vec![self.reach(path, identity, demand, sink)?];
        for drive in self.unplugged_in(&reaches[0].index, path, search, demand)? {
            if path.below(drive.path()).is_some() {
                reaches = vec![drive.catch_up(path, None, demand, sink)?];
            } else {
                reaches.push(drive.catch_up(drive.path(), None, demand, sink)?);
            }
        }
        // Catching up may have shown that a mount has moved.
        let table = mounts::current();
        let mut remote: Vec<_> =
            table.below(path).filter(|mount| mount.kind == Kind::Remote).collect();
        remote.sort_by_key(|mount| &mount.point);
        for point in remote.into_iter().map(|mount| &mount.point) {
            let listed = reaches.iter_mut().find_map(|Reach { index, .. }| {
                let id = index.find(point.below(index.root())?)?;
                let bars = index.flags(id) & (Flags::REMOTE | Flags::EXCLUDED);
                (bars == Flags::REMOTE).then_some((index, id))
            });
            let Some((outer, id)) = listed else { continue };
            if Rules::new(&search.denied)?.covering(point).is_none() {
                let root = self.registry.exactly(point, demand.excluded)?;
                let in_scope = |it| Classification { outer_scope: Some(path), ..it };
                let demand =
                    &Demand { classification: demand.classification.map(in_scope), ..*demand };
                let inner = root.catch_up(point, None, demand, sink)?;
                if demand.metadata {
                    describe_mount_point(outer, id, inner.index.meta(ROOT));
                }
                reaches.push(inner);
            }
        }
        Ok(reaches)
    }

    /// The added roots inside another whose drives are unplugged. The outer index has nothing there.
    fn unplugged_in(
        &self,
        outer: &Index,
        scope: &RawPath,
        search: &Search,
        demand: &Demand,
    ) -> Result<Vec<Arc<Root>>, Error> {
        let is_bare = |root: &&RawPath| {
            let inside = root.below(outer.root()).filter(|rest| !rest.is_empty());
            inside.is_some_and(|rest| {
                outer.find(rest).is_none_or(|id| outer.children(id).next().is_none())
            })
        };
        let mut added = self.added.lock();
        let added_now = added.get_or_insert_with(|| added_roots(self.store().folder())).iter();
        let bare: Vec<_> =
            added_now.filter(|root| paths::overlap(root, scope)).filter(is_bare).cloned().collect();
        drop(added);
        let mut unplugged = Vec::new();
        for path in bare.iter().filter(|path| self.store().has_snapshot(path)) {
            let hiding = Rules::new(&[&search.denied[..], &search.excluded].concat())?;
            if hiding.covering(path).is_none() && mounts::current().kind_at(path) != Kind::Remote {
                unplugged.extend(self.if_unplugged(path, demand)?);
            }
        }
        Ok(unplugged)
    }

    /// The saved root at `path`, if its drive is unplugged.
    fn if_unplugged(&self, path: &RawPath, demand: &Demand) -> Result<Option<Arc<Root>>, Error> {
        let root = self.registry.exactly(path, demand.excluded)?;
        Ok(root.is_unplugged(demand.cancel)?.then_some(root))
    }

    /// A folder that is not there keeps its entries only if its drive was unplugged.
    fn reach_absent(
        &self,
        path: &RawPath,
        demand: &Demand,
        sink: &mut dyn Sink,
    ) -> Result<Reach, Error> {
        let added = added_roots(self.store().folder());
        if let Some(root) =
            added.iter().rfind(|root| path.below(root).is_some() && self.store().has_snapshot(root))
            && let Some(drive) = self.if_unplugged(root, demand)?
        {
            return drive.catch_up(path, None, demand, sink);
        }
        Ok(Reach {
            index: Arc::new(Index::new(path.clone())),
            folder: None,
            warning: Some(Warning::Absent(path.clone())),
            freshness: Default::default(),
            damaged: Vec::new(),
        })
    }
}

/// What to say of a working tree whose tracked files are unknown, unless it is denied.
fn damaged_index(top: &RawPath, search: &Search) -> Result<Option<Warning>, Error> {
    let is_visible = Rules::new(&search.denied)?.covering(&top.join(GIT).join(b"index")).is_none();
    let note = format!(
        "The git index of {top} is damaged or too large, so tracked files that match an ignore \
         rule count as ignored. Run `git status` there for the cause."
    );
    Ok(is_visible.then_some(Warning::Other(note, Freshness::Partial)))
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

/// Whether the answer depends on more than names, which is all that folder stamps prove.
fn needs_metadata(search: &Search) -> bool {
    use everfind_query::Dupes;
    let reads_metadata = |part: &Filter| match part {
        Filter::Flags(flags) => *flags != Flags::FOLDER,
        Filter::Number(property, _) => matches!(property, Property::Size | Property::Modified),
        _ => false,
    };
    search.details
        || search.grouping.is_some()
        || search.dupes.intersects(Dupes::SIZE | Dupes::MODIFIED)
        || matches!(search.sort.key, SortKey::Size | SortKey::Modified | SortKey::Attributes)
        || search.filter.contains(&reads_metadata)
}

fn outermost(paths: Vec<RawPath>) -> Vec<Scope> {
    let is_inner =
        |path: &RawPath| paths.iter().any(|other| other != path && path.below(other).is_some());
    let outer = paths.iter().filter(|path| !is_inner(path));
    outer.map(|path| Scope { path: path.clone(), identity: None }).collect()
}
