//! The backend, and the adding, rebuilding and removing of its indexes.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_fs::disk;
use everfind_fs::mounts::{self, MountKind};
use everfind_fs::watch::Allocator;
use everfind_index::{Index, ROOT, Subtree, evaluate};
use everfind_query::{
    Backend, CancelToken, Capabilities, Error, Filter, Page, PathRule, RawPath, Scope, Search,
    SearchSummary, Sink, WaitLimits, Warning,
};

use crate::contents::ContentUpdate;
use crate::coverage::level::CheckLevel;
use crate::coverage::mounts::is_unmounted;
use crate::history::{self, History, HistoryQuery};
use crate::registry::Registry;
use crate::root::Root;
use crate::settings::Settings;
use crate::status::{RootStatus, Status};
use crate::store::contents::ContentStore;
use crate::store::files::{Store, added_roots};
use crate::sync::barrier::SyncRequest;
use crate::sync::shared::Context;
use crate::{content_search, search, unreadable};

/// Indexes of any number of folders, each built on first use and kept equal to the disk.
pub struct Live {
    registry: Registry,
}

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
        search::run(&self.registry, search, cancel, sink)
    }
}

impl Live {
    /// Reads nothing yet, and starts no thread.
    pub fn new(settings: Settings) -> Live {
        let resolved = |path: &std::path::PathBuf| {
            RawPath::from(disk::resolve(path).as_deref().unwrap_or(path))
        };
        let context = Context {
            store: Store::new(&settings.store),
            contents: ContentStore::new(&settings.store),
            is_long_lived: settings.is_long_lived,
            documents: settings.documents,
            state_folders: settings.state.iter().map(resolved).collect(),
            git: settings.git,
            verifiers_rest_until: Instant::now().into(),
            allocator: Arc::new(Allocator::new(settings.watcher, settings.max_watches)),
        };
        Live { registry: Registry::new(context) }
    }

    fn store(&self) -> &Store {
        self.registry.store()
    }

    /// Says what changed in some scopes.
    pub fn history(
        &self,
        query: &HistoryQuery,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<History, Error> {
        history::run(&self.registry, query, cancel, sink)
    }

    /// Makes a folder one of the added roots, and returns when its index is saved.
    pub fn add(
        &self,
        path: &RawPath,
        excluded: &[PathRule],
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<(), Error> {
        let began = Instant::now();
        self.ensure_plugged_in(path)?;
        self.store().add(path).map_err(|error| self.store().write_error(&error))?;
        self.registry.added.lock().take();
        let root = self.registry.at(path, excluded)?;
        root.set_added();
        // A folder that was merely searched must not keep the watches from one that is added.
        let is_in_added = |scope: &RawPath| {
            !self.registry.added_where(|root| scope.below(root).is_some()).is_empty()
        };
        self.registry.balancer.retain_searches(is_in_added);
        sync_and_save(&root, began, excluded, cancel, sink)
    }

    /// Indexes a folder from nothing, and returns when that is saved.
    pub fn rebuild(
        &self,
        path: &RawPath,
        excluded: &[PathRule],
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<(), Error> {
        let began = Instant::now();
        self.ensure_plugged_in(path)?;
        let root = self.registry.rebuild(path, excluded)?;
        self.registry.context.contents.remove(path);
        sync_and_save(&root, began, excluded, cancel, sink)
    }

    /// Adds files to the content indexes of their roots. Says whether there was room for all, as far
    /// as the call waits to see.
    pub fn index_contents(
        &self,
        request: &ContentUpdate,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<bool, Error> {
        let mut has_room = true;
        let sync = search::sync_request(&request.search, cancel);
        for updater in content_search::updaters(&self.registry, request, sync, sink)? {
            match request.is_awaited {
                true => has_room &= updater.run(cancel)?,
                false => updater.start()?,
            }
        }
        Ok(has_room)
    }

    /// Deletes a folder's index, added or cached, and says whether there was one.
    pub fn remove(&self, path: &RawPath) -> Result<bool, Error> {
        let was_loaded = self.registry.close(path);
        self.registry.context.contents.remove(path);
        let was_saved =
            self.store().remove(path).map_err(|error| self.store().write_error(&error))?;
        self.registry.added.lock().take();
        Ok(was_saved || was_loaded)
    }

    /// Describes every index, in memory or saved. It waits for none.
    pub fn status(&self) -> Status {
        let loaded = self.registry.all();
        let describe =
            |root: &Arc<Root>| RootStatus { warnings: gaps(&root.index()), ..root.status() };
        let mut roots: Vec<_> = loaded.iter().map(describe).collect();
        let paths: Vec<_> = loaded.iter().map(|root| root.path().clone()).collect();
        roots.extend(self.store().load_others(&paths).map(|(index, label, _)| RootStatus {
            added: self.store().is_added(index.root()),
            saved_at: Some(label.saved_at),
            warnings: gaps(&index),
            ..RootStatus::of(&index)
        }));
        for path in added_roots(self.store().folder()) {
            if !roots.iter().any(|root| root.path == path) {
                roots.push(RootStatus { added: true, ..RootStatus::of(&Index::new(path)) });
            }
        }
        for root in &mut roots {
            root.warnings.extend(missing_root(&root.path));
            root.content_index_bytes = self.registry.context.contents.bytes(&root.path);
        }
        roots.sort_by(|a, b| a.path.cmp(&b.path));
        let usage = self.registry.context.allocator.usage();
        Status {
            roots,
            watches_used: usage.used,
            fanotify_marks: usage.marks,
            watch_budget: usage.budget,
            system_watch_budget: usage.system_budget,
        }
    }

    /// Lets go of the folders that are not added, and have not been searched within `time`.
    pub fn close_idle(&self, time: Duration) {
        self.registry.close_idle(time);
    }

    /// Saves what is worth saving, and stops every root.
    pub fn close(&self) {
        let roots = self.registry.all();
        roots.iter().for_each(|root| root.save_if_worthwhile());
        for root in roots {
            self.registry.close(root.path());
        }
    }

    /// Answers from the saved index of each scope that has its own. It starts no thread and does
    /// not look at the scopes on the disk, so the answer may be of any age.
    pub fn search_saved(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        let mut indexes: Vec<_> = self.store().load_others(&[]).map(|(index, ..)| index).collect();
        indexes.retain(|index| search.scopes.iter().any(|scope| scope.path == *index.root()));
        let sources =
            indexes.iter().map(|index| Subtree { index, folder: ROOT, scope: index.root() });
        evaluate(search, &sources.collect::<Vec<_>>(), cancel, sink)
    }

    /// The unreadable folders at or below these scopes, or with none the added roots, as of the
    /// last search of them.
    pub fn unreadable(&self, scopes: &[RawPath], denied: &[PathRule]) -> Vec<RawPath> {
        unreadable::folders(&self.registry, scopes, denied)
    }

    /// Keeps the saved indexes that hold these scopes from being the next to be dropped.
    pub fn mark_used(&self, scopes: &[Scope]) {
        let holds_one = |root: &RawPath| scopes.iter().any(|it| it.path.below(root).is_some());
        for root in self.registry.all().iter().filter(|root| holds_one(root.path())) {
            self.store().mark_used(root.path());
        }
    }

    /// Refuses to index the bare mount point of an added drive, which would replace its only index.
    fn ensure_plugged_in(&self, path: &RawPath) -> Result<(), Error> {
        let saved = self.store().is_added(path).then(|| self.store().load(path)).flatten();
        let is_unplugged = saved
            .is_some_and(|(_, label, _)| is_unmounted(&label.mount, &mounts::reload()))
            || self
                .registry
                .all()
                .iter()
                .any(|root| root.path() == path && root.is_unplugged_now());
        if is_unplugged { Err(Error::Unplugged(path.clone())) } else { Ok(()) }
    }
}

/// The warning for a root that is no longer at its path.
fn missing_root(root: &RawPath) -> Option<Warning> {
    if mounts::current().kind_at(root) == MountKind::Remote {
        return None;
    }
    // From the top down, so that no link is followed into a mount that may hang. To Windows, a
    // volume that is mounted in a folder is a link too.
    let path = root.to_path();
    if cfg!(unix) && Vec::from_iter(path.ancestors()).into_iter().rev().any(Path::is_symlink) {
        return Some(Warning::Linked(root.clone()));
    }
    disk::stamp_of(root).is_err().then(|| Warning::Absent(root.clone()))
}

/// Waits until all of a root is current and saved.
fn sync_and_save(
    root: &Root,
    began: Instant,
    excluded: &[PathRule],
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<(), Error> {
    let wait_limits = WaitLimits::default().fresh(None);
    let request = SyncRequest {
        began,
        level: CheckLevel::Metadata,
        details: false,
        tests_emptiness: false,
        classification: None,
        excluded,
        wait_limits,
        cancel,
    };
    let identity = mounts::identify(root.path()).and_then(|_| disk::stamp_of(root.path()).ok());
    root.sync(root.path(), identity.map(|stamp| stamp.identity), &request, sink)?;
    root.wait_for_watches(root.path(), &request);
    root.save(cancel)
}

fn gaps(index: &Index) -> Vec<Warning> {
    let search = Search { filter: Filter::NOTHING, page: Page::NONE, ..Search::default() };
    let source = Subtree { index, folder: ROOT, scope: index.root() };
    evaluate(&search, &[source], &CancelToken::default(), &mut Vec::new())
        .map(|summary| summary.warnings)
        .unwrap_or_default()
}
