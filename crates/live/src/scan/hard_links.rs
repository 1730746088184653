//! Updates all names of a file after a change through one of them. An event names only that one.

use std::collections::{BTreeMap, HashMap};

use everfind_fs::paths;
use everfind_index::{Index, Meta};
use everfind_query::{Identity, RawPath};

use super::job::{Causes, Epoch};

/// What one scan saw of files that have several names.
#[derive(Default)]
pub struct LinkChanges {
    /// The folder holds such a file.
    pub has_any: bool,
    /// The files whose other names must be scanned, and why.
    changed: Vec<(Identity, Causes)>,
}

impl LinkChanges {
    /// Notes what a name was and is, and why it was scanned.
    pub fn note(&mut self, old: Option<Meta>, new: Option<Meta>, causes: Causes) {
        let linked = [old, new].into_iter().flatten().filter(|meta| meta.has_other_names);
        self.has_any |= new.is_some_and(|meta| meta.has_other_names);
        // Or two names of a file that is being written would have each other scanned without end.
        let is_passed_on = !causes.is_empty() && !causes.contains(Causes::EVENT);
        let state = |meta: Meta| (meta.identity, meta.changed, meta.size, meta.modified);
        if is_passed_on || (old.map(state) == new.map(state) && !causes.contains(Causes::WRITE)) {
            return;
        }
        let cause = match old.zip(new) {
            Some((was, now)) if was.identity == now.identity && !causes.is_empty() => {
                Causes::OTHER_NAME
            }
            _ => Causes::LINK_COUNT,
        };
        self.changed.extend(linked.map(|meta| (meta.identity, cause | (causes & Causes::WRITE))));
    }
}

/// The folders in which a file with several names has been seen.
#[derive(Default)]
pub struct LinkedFolders(BTreeMap<RawPath, ()>);

impl LinkedFolders {
    pub fn insert(&mut self, folder: &RawPath) {
        self.0.insert(folder.clone(), ());
    }

    pub fn any_within(&self, scope: &RawPath) -> bool {
        !self.0.is_empty() && paths::within(&self.0, scope).next().is_some()
    }

    pub fn remove_within(&mut self, folder: &RawPath) {
        paths::take_within(&mut self.0, folder);
    }

    pub fn rename(&mut self, from: &RawPath, to: &RawPath) {
        for (folder, ()) in paths::take_within(&mut self.0, from) {
            self.0.insert(to.join(folder.below(from).unwrap_or_default()), ());
        }
    }
}

/// Gathers a batch's changes, so that one scan of the index serves them all.
#[derive(Default)]
pub struct HardLinks {
    changed: HashMap<Identity, Causes>,
    epoch: Option<Epoch>,
}

impl HardLinks {
    pub fn note(&mut self, found: LinkChanges, epoch: Epoch) {
        for (identity, causes) in found.changed {
            *self.changed.entry(identity).or_default() |= causes;
            self.epoch = Some(self.epoch.map_or(epoch, |earlier| earlier.min(epoch)));
        }
    }

    /// The earliest epoch of the batch's changes, if it had any.
    pub fn take_epoch(&mut self) -> Option<Epoch> {
        self.epoch.take()
    }

    /// All names of the batch's changed files, and why each is to be scanned.
    pub fn take_names(&mut self, index: &Index) -> Vec<(RawPath, Causes)> {
        let changed = std::mem::take(&mut self.changed);
        let files = index.files_with(changed.keys().copied()).into_iter();
        files.map(|id| (index.relative_path(id), changed[&index.meta(id).identity])).collect()
    }
}
