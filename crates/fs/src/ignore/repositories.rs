//! The repositories that entries were classified by, and what has changed in them since.
//!
//! A repository is read once, and then stays as it is until a refresh. So each change is reported
//! exactly once, to the caller who must then classify again.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::Arc;

use everfind_query::{GitEnvironment, RawPath};
use parking_lot::Mutex;

use super::inputs::{Inputs, StatCache};
use super::names::GIT;
use super::repository::Repository;
use super::tracked::{PathKey, Tracked};

const INFO: &[u8] = b"info";

/// The repositories met so far, as one user's git sees them.
pub struct Repositories {
    environment: GitEnvironment,
    /// By the top of the working tree.
    known: Mutex<BTreeMap<RawPath, Known>>,
}

struct Known {
    /// `None` if the `.git` there leads to no repository, as yet.
    repository: Option<Arc<Repository>>,
    inputs: Inputs,
    /// The folders in which no change has been noted since the last refresh, though any would be.
    unchanged: Vec<PathBuf>,
}

/// A repository whose entries may now be classified differently.
pub struct Change {
    /// The top of its working tree.
    pub top: RawPath,
    /// If only the index changed: the old and the new, and whether they ignore case.
    tracked: Option<([Arc<Tracked>; 2], bool)>,
}

/// How much of a folder a [`Change`] affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// The entries directly in it. Each folder among them has an extent of its own.
    Entries,
    /// The folder itself and all below it.
    Subtree,
}

impl Repositories {
    /// Reads nothing yet.
    pub fn new(environment: GitEnvironment) -> Arc<Repositories> {
        Arc::new(Repositories { environment, known: Mutex::default() })
    }

    pub(super) fn at(&self, top: &RawPath) -> Option<Arc<Repository>> {
        if let Some(known) = self.known.lock().get(top) {
            return known.repository.clone();
        }
        let read = self.read(top);
        self.known.lock().entry(top.clone()).or_insert(read).repository.clone()
    }

    fn read(&self, top: &RawPath) -> Known {
        let mut inputs = Inputs::default();
        let repository = Repository::open(top, &self.environment, &mut inputs).map(Arc::new);
        Known { repository, inputs, unchanged: Vec::new() }
    }

    /// Notes that something in `folder` may have changed. If that is a `.git` folder or its `info`,
    /// returns the top of the working tree.
    pub fn note_change(&self, folder: &RawPath) -> Option<RawPath> {
        let top = match folder.split() {
            (above, INFO) => above.strip_suffix(GIT)?.strip_suffix(&[RawPath::SEPARATOR])?,
            (top, GIT) => top,
            _ => return None,
        };
        let mut known = self.known.lock();
        // The top of a filesystem keeps its separator.
        let tops = [top, &folder.0[..=top.len()]];
        let top = tops.into_iter().find(|&top| known.contains_key(top))?;
        known.get_mut(top)?.unchanged.clear();
        Some(top.into())
    }

    /// Whether a `.git` was met in `top` that led to no repository, as during `git init`.
    pub fn is_incomplete(&self, top: &RawPath) -> bool {
        self.known.lock().get(top).is_some_and(|known| known.repository.is_none())
    }

    /// Forgets those at `folder` and below, as it is gone. Says whether there were any.
    pub fn forget(&self, folder: &RawPath) -> bool {
        let mut known = self.known.lock();
        let tops: Vec<_> = within(&mut known, folder).map(|(top, _)| top.clone()).collect();
        tops.iter().for_each(|top| drop(known.remove(top)));
        !tops.is_empty()
    }

    /// Reads again whatever has changed of the repositories around `scope` and in it.
    ///
    /// That takes a few `stat` calls for each. They are saved in the folders below `scope` for which
    /// `is_noted` holds: the caller promises to have noted each change there before it refreshes.
    pub fn refresh(&self, scope: &RawPath, is_noted: impl Fn(&RawPath) -> bool) -> Vec<Change> {
        let (mut all, mut cache) = (self.known.lock(), StatCache::default());
        let mut changes = Vec::new();
        for top in scope.to_path().ancestors().skip(1).map(RawPath::from) {
            if let Some(known) = all.get_mut(&top) {
                known.unchanged.clear();
                changes.extend(self.refresh_one(&top, known, &mut cache));
            }
        }
        for (top, known) in within(&mut all, scope) {
            changes.extend(self.refresh_one(top, known, &mut cache));
            if known.unchanged.is_empty() {
                let git = top.join(GIT);
                let noted = [git.join(INFO), git].into_iter().filter(&is_noted);
                known.unchanged = noted.map(|folder| folder.to_path()).collect();
            }
        }
        changes
    }

    /// Reads again whatever has changed of the one repository at `top`.
    pub fn refresh_at(&self, top: &RawPath) -> Option<Change> {
        self.refresh_one(top, self.known.lock().get_mut(top)?, &mut StatCache::default())
    }

    fn refresh_one(
        &self,
        top: &RawPath,
        known: &mut Known,
        cache: &mut StatCache,
    ) -> Option<Change> {
        if known.inputs.have_changed(&known.unchanged, cache) {
            let read = self.read(top);
            let digest = |known: &Known| known.repository.as_ref().map(|it| it.digest);
            if digest(&read) != digest(known) {
                *known = read;
                return Some(Change { top: top.clone(), tracked: None });
            }
            known.inputs = read.inputs;
        }
        let repository = known.repository.as_ref()?;
        let versions = repository.refresh_index(&known.unchanged, cache)?;
        let change =
            Change { top: top.clone(), tracked: Some((versions, repository.ignores_case())) };
        change.extent(top).map(|_| change)
    }

    /// The working trees around `scope` and in it whose index could not be understood.
    pub fn damaged(&self, scope: &RawPath) -> Vec<RawPath> {
        let known = self.known.lock();
        let is_damaged = |known: &Known| known.repository.iter().any(|it| it.has_damaged_index());
        let tops = known.iter().filter(|(_, known)| is_damaged(known)).map(|(top, _)| top);
        tops.filter(|top| top.below(scope).or(scope.below(top)).is_some()).cloned().collect()
    }
}

fn within<'a>(
    known: &'a mut BTreeMap<RawPath, Known>,
    folder: &'a RawPath,
) -> impl Iterator<Item = (&'a RawPath, &'a mut Known)> {
    let from_here = known.range_mut::<RawPath, _>((Bound::Included(folder), Bound::Unbounded));
    let with_prefix = from_here.take_while(|(top, _)| top.0.starts_with(&folder.0));
    with_prefix.filter(|(top, _)| top.below(folder).is_some())
}

impl Change {
    /// How much of the folder at an absolute path must be classified again; `None` if nothing
    /// below it must.
    pub fn extent(&self, folder: &RawPath) -> Option<Extent> {
        let relative = folder.below(&self.top)?;
        let Some(([old, new], ignores_case)) = &self.tracked else { return Some(Extent::Subtree) };
        let names = relative.split(|&byte| byte == RawPath::SEPARATOR);
        let key = names.fold(PathKey::default(), |key, name| key.join(name, *ignores_case));
        match (old.digest(key), new.digest(key)) {
            (old, new) if old == new => None,
            (Some(_), Some(_)) => Some(Extent::Entries),
            _ => Some(Extent::Subtree),
        }
    }
}
