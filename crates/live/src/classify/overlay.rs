//! Other `IGNORED` flags for part of a root, for queries that the index's own do not suit: the
//! scope is an ignored folder, or the client's git has another configuration.
//!
//! An overlay holds only the entries whose flag differs. It is told which folders change, and
//! classifies just those again when it is next asked for.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use everfind_index::{Id, Index};
use everfind_query::{Flags, RawPath};

use super::request::{ClassifyReply, OverlayKey};
use super::walk::{is_scanned, stack_above, stale_folders};
use everfind_fs::ignore::{Extent, GIT, IgnoreStack, Repositories};
use everfind_fs::paths;

/// Folders classified before the worker turns to other work.
const FOLDERS_PER_STEP: usize = 1024;
/// Changed folders that are remembered one by one.
const MAX_STALE: usize = 4096;

pub struct FlagOverlay {
    pub key: OverlayKey,
    repositories: Arc<Repositories>,
    /// The folder's id and the digest of the stack inside it, at the last refresh.
    baseline: Option<(Id, u64)>,
    /// The folders that changed since then, by absolute path.
    stale: BTreeMap<RawPath, Extent>,
    /// What that refresh left to do.
    pending: Vec<Pending>,
    /// Whether the entry is ignored, where the index says otherwise.
    overrides: HashMap<Id, bool>,
    /// An index with the overrides. It serves until something in the folder changes.
    patched: Option<Arc<Index>>,
}

struct Pending {
    id: Id,
    path: RawPath,
    /// The stack inside the folder.
    stack: IgnoreStack,
    extent: Extent,
}

/// Whether the index's flags below `folder` might hide all of it, so that a search there needs an
/// overlay.
pub fn is_all_ignored(index: &Index, folder: Id) -> bool {
    let is_ignored = |id| index.flags(id).contains(Flags::IGNORED);
    is_ignored(folder)
        || (index.children(folder).next().is_some() && index.children(folder).all(is_ignored))
}

/// Whether a folder, given relative to the root, lies in a repository that an outer one ignores.
pub fn is_in_ignored_repository(index: &Index, folder: &RawPath) -> bool {
    let mut ids = paths::steps(folder).scan(everfind_index::ROOT, |id, (_, name)| {
        *id = index.child(*id, name)?;
        Some(*id)
    });
    ids.any(|id| index.flags(id).contains(Flags::IGNORED) && index.child(id, GIT).is_some())
}

impl FlagOverlay {
    pub fn new(key: OverlayKey) -> FlagOverlay {
        FlagOverlay {
            repositories: Repositories::new(key.environment.clone()),
            key,
            baseline: None,
            stale: BTreeMap::new(),
            pending: Vec::new(),
            overrides: HashMap::new(),
            patched: None,
        }
    }

    /// Starts again, and drops all that holds an id.
    pub fn reset(&mut self) {
        *self = FlagOverlay::new(self.key.clone());
    }

    pub fn note_scan(&mut self, folder: &RawPath, has_edited: bool) {
        self.repositories.note_change(folder);
        if has_edited {
            self.invalidate(folder, Extent::Entries);
        }
    }

    pub fn note_removal(&mut self, folder: &RawPath) {
        self.repositories.forget(folder);
        self.invalidate(folder, Extent::Subtree);
    }

    pub fn invalidate(&mut self, folder: &RawPath, extent: Extent) {
        if self.stale.len() >= MAX_STALE {
            self.stale = BTreeMap::from([(self.key.folder.clone(), Extent::Subtree)]);
        }
        if folder.below(&self.key.folder).is_some() {
            let known = self.stale.entry(folder.clone()).or_insert(extent);
            *known = extent.max(*known);
            if extent == Extent::Subtree && *folder != self.key.folder {
                let parent = folder.to_path().parent().map(RawPath::from).unwrap_or_default();
                self.stale.entry(parent).or_insert(Extent::Entries);
            }
        }
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    /// Whether it has been reset since it was last refreshed.
    pub fn is_reset(&self) -> bool {
        self.baseline.is_none()
    }

    /// Finds all that must be classified again, and leaves that to [`FlagOverlay::advance`].
    pub fn refresh(&mut self, index: &Index) {
        let OverlayKey { folder, scope, .. } = self.key.clone();
        let relative = |path: &RawPath| RawPath::from(path.below(index.root()).unwrap_or_default());
        let Some(top) = index.find(relative(&folder).as_bytes()) else { return self.reset() };
        for change in self.repositories.refresh(&folder, |path| is_scanned(index, path)) {
            for (path, extent) in stale_folders(index, &folder, &change) {
                self.invalidate(&index.root().join(path.as_bytes()), extent);
            }
        }
        let above = IgnoreStack::above(&self.repositories, &scope, &folder);
        let mut inside = enter(index, &above, top, &folder);
        if folder == scope {
            let entries = index.children(top).map(|id| (index.name(id), index.is_folder(id)));
            inside = inside.for_scope(&scope, entries);
        }
        if self.baseline.replace((top, inside.digest())) != self.baseline {
            self.invalidate(&folder, Extent::Subtree);
        }

        let stale = std::mem::take(&mut self.stale);
        self.patched = self.patched.take().filter(|_| stale.is_empty());
        for (path, &extent) in &stale {
            let is_whole = |above: &std::path::Path| {
                stale.get(&RawPath::from(above)) == Some(&Extent::Subtree)
            };
            let id = index.find(relative(path).as_bytes()).filter(|&id| index.is_folder(id));
            let Some(id) = id.filter(|_| !path.to_path().ancestors().skip(1).any(is_whole)) else {
                continue;
            };
            let below = RawPath::from(path.below(&folder).unwrap_or_default());
            let stack = match paths::steps(&below).next() {
                Some((_, name)) => {
                    let child = relative(&folder).join(name);
                    enter(index, &stack_above(index, &inside, &child, &relative(path)), id, path)
                }
                None => inside.clone(),
            };
            self.pending.push(Pending { id, path: path.clone(), stack, extent });
        }
    }

    /// Classifies the entries of some pending folders.
    pub fn advance(&mut self, index: &Index) {
        for _ in 0..FOLDERS_PER_STEP {
            let Some(Pending { id, mut path, stack, extent }) = self.pending.pop() else { return };
            let length = path.0.len();
            for child in index.children(id) {
                let (name, flags) = (index.name(child), index.flags(child));
                path.0.truncate(length);
                path.push(name);
                let wanted = stack.flags_of(path.as_bytes(), name, flags.is_folder());
                if (wanted ^ flags).contains(Flags::IGNORED) {
                    self.overrides.insert(child, wanted.contains(Flags::IGNORED));
                } else {
                    self.overrides.remove(&child);
                }
                if flags.is_folder() && extent == Extent::Subtree {
                    let stack = enter(index, &stack, child, &path);
                    self.pending.push(Pending { id: child, path: path.clone(), stack, extent });
                }
            }
        }
    }

    pub fn reply(&mut self, index: &Index) -> ClassifyReply {
        if self.patched.is_none() && !self.overrides.is_empty() {
            self.overrides.retain(|&id, _| index.holds(id));
            let mut patched = index.clone();
            let folder =
                self.baseline.map(|(id, _)| (id, false)).filter(|&(id, _)| index.holds(id));
            for (id, is_ignored) in self.overrides.iter().map(|(&id, &it)| (id, it)).chain(folder) {
                let mut meta = index.meta(id);
                meta.flags.set(Flags::IGNORED, is_ignored);
                patched.update(id, meta);
            }
            self.patched = Some(Arc::new(patched));
        }
        ClassifyReply {
            index: self.patched.clone(),
            damaged: self.repositories.damaged(&self.key.folder),
        }
    }
}

fn enter(index: &Index, outside: &IgnoreStack, id: Id, path: &RawPath) -> IgnoreStack {
    outside.enter(index.root(), path, |name| index.child(id, name).is_some())
}
