//! The backend, and the adding, rebuilding and removing of its indexes.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_index::{Index, ROOT, Subtree, evaluate};
use everfind_query::{
    CancelToken, Error, Filter, Page, PathRule, RawPath, Search, Sink, WaitLimits, Warning,
};
use parking_lot::Mutex;

use crate::registry::Registry;
use crate::root::{Context, Demand, Root};
use crate::store::Store;
use crate::{RootStatus, Settings, Status, added_roots};
use everfind_fs::disk;
use everfind_fs::mounts::{self, Kind};
use everfind_fs::watch::Budget;

/// Indexes of any number of folders, each built on first use and kept equal to the disk.
pub struct Live {
    pub(crate) registry: Registry,
    /// The added roots, once they have been read.
    pub(crate) added: Mutex<Option<Vec<RawPath>>>,
}

impl Live {
    /// Reads nothing yet, and starts no thread.
    pub fn new(settings: Settings) -> Live {
        let resolved = |path: &std::path::PathBuf| {
            RawPath::from(disk::resolve(path).as_deref().unwrap_or(path))
        };
        let context = Context {
            store: Store::new(&settings.store),
            state_folders: settings.state.iter().map(resolved).collect(),
            watcher: settings.watcher,
            git: settings.git,
            budget: Arc::new(Budget::new(settings.max_watches)),
        };
        Live { registry: Registry::new(context), added: Mutex::default() }
    }

    pub(crate) fn store(&self) -> &Store {
        &self.registry.context.store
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
        self.store().add(path).map_err(|error| self.cannot_write(&error))?;
        self.added.lock().take();
        let root = self.registry.exactly(path, excluded)?;
        root.mark_as_added();
        complete(&root, began, excluded, cancel, sink)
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
        complete(&*self.registry.rebuild(path, excluded)?, began, excluded, cancel, sink)
    }

    /// Deletes a folder's index, added or cached, and says whether there was one.
    pub fn remove(&self, path: &RawPath) -> Result<bool, Error> {
        let was_loaded = self.registry.close(path);
        let was_saved = self.store().remove(path).map_err(|error| self.cannot_write(&error))?;
        self.added.lock().take();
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
                roots.push(RootStatus {
                    added: true,
                    changes: 0,
                    ..RootStatus::of(&Index::new(path))
                });
            }
        }
        roots.iter_mut().for_each(|root| root.warnings.extend(displacement(&root.path)));
        roots.sort_by(|a, b| a.path.cmp(&b.path));
        let budget = &self.registry.context.budget;
        Status { roots, watches_used: budget.used(), watch_budget: budget.limit }
    }

    /// Saves what is worth saving, and stops every root.
    pub fn close(&self) {
        for root in self.registry.all() {
            root.save_if_worthwhile();
            self.registry.close(root.path());
        }
    }

    fn cannot_write(&self, error: &std::io::Error) -> Error {
        Error::Failed(format!("cannot write to {}: {error}", self.store().folder().display()))
    }
}

/// What to say of a root that is no longer at its path.
fn displacement(root: &RawPath) -> Option<Warning> {
    if mounts::current().kind_at(root) == Kind::Remote {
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
fn complete(
    root: &Root,
    began: Instant,
    excluded: &[PathRule],
    cancel: &CancelToken,
    sink: &mut dyn Sink,
) -> Result<(), Error> {
    let wait_limits = WaitLimits { indexing: None, checking: Duration::MAX };
    let demand =
        Demand { began, metadata: true, classification: None, excluded, wait_limits, cancel };
    let identity = mounts::identify(root.path()).and_then(|_| disk::stamp_of(root.path()).ok());
    root.catch_up(root.path(), identity.map(|stamp| stamp.identity), &demand, sink)?;
    root.save(cancel)
}

fn gaps(index: &Index) -> Vec<Warning> {
    let search = Search { filter: Filter::NOTHING, page: Page::NONE, ..Search::default() };
    let source = Subtree { index, folder: ROOT, scope: index.root() };
    evaluate(&search, &[source], &CancelToken::default(), &mut Vec::new())
        .map(|summary| summary.warnings)
        .unwrap_or_default()
}
