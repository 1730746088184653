//! Updates all names of a file after a write through one of them.
//!
//! An event names only the link that was written through. The index holds no inode numbers, but the
//! other names still have the file's old size and time, so they are found by those.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use everfind_index::{Index, Meta, SizeAndTime};
use everfind_query::RawPath;

use super::job::{Epoch, ScanFlags};
use everfind_fs::paths;

/// Sizes and times for which the names are remembered.
const MAX_GROUPS: usize = 4096;
/// The largest index that is checked all over for the other names of a file.
const MAX_ENTRIES_TO_CHECK: usize = 100_000;

/// What one scan saw of files that have several names.
#[derive(Default)]
pub struct LinkChanges {
    /// The folder holds such a file.
    pub has_any: bool,
    /// Those that changed: the path, and what it was and is.
    pub changed: Vec<(RawPath, SizeAndTime, SizeAndTime)>,
    /// New names of files that were written after they were linked.
    pub added: Vec<SizeAndTime>,
    /// Files that are gone, with however many names. They may have been written first.
    pub removed: Vec<SizeAndTime>,
}

pub fn size_and_time(meta: Meta) -> SizeAndTime {
    (meta.size, meta.modified)
}

/// The folders in which a file with several names has been seen.
#[derive(Default)]
pub struct LinkedFolders(BTreeMap<RawPath, ()>);

impl LinkedFolders {
    pub fn insert(&mut self, folder: &RawPath) {
        self.0.insert(folder.clone(), ());
    }

    pub fn contains(&self, folder: &RawPath) -> bool {
        self.0.contains_key(folder)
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
    batch: LinkChanges,
    /// The folders of `batch.added`.
    added_in: BTreeSet<RawPath>,
    epoch: Option<Epoch>,
    /// The names of files that were written lately, by each size and time that one of them was seen
    /// with. While writes go on, no two names need agree in the index.
    groups: HashMap<SizeAndTime, Arc<BTreeSet<RawPath>>>,
}

impl HardLinks {
    pub fn note(&mut self, folder: &RawPath, found: LinkChanges, epoch: Epoch) {
        if !(found.changed.is_empty() && found.added.is_empty() && found.removed.is_empty()) {
            self.added_in.extend((!found.added.is_empty()).then(|| folder.clone()));
            self.batch.changed.extend(found.changed);
            self.batch.added.extend(found.added);
            self.batch.removed.extend(found.removed);
            self.epoch = Some(self.epoch.map_or(epoch, |earlier| earlier.min(epoch)));
        }
    }

    /// The earliest epoch of the batch's changes, if it had any.
    pub fn take_epoch(&mut self) -> Option<Epoch> {
        self.epoch.take()
    }

    /// The entries that may be other names of the batch's changed files, and how to scan them.
    pub fn take_other_names(&mut self, index: &Index) -> Vec<(RawPath, ScanFlags)> {
        let LinkChanges { changed, added, removed, .. } = std::mem::take(&mut self.batch);
        let added_in = std::mem::take(&mut self.added_in);
        let old: HashSet<_> = changed.iter().map(|&(_, was, _)| was).chain(removed).collect();
        let mut names = HashMap::<_, BTreeSet<RawPath>>::new();
        for (key, path) in index.files_with(&old.iter().chain(&added).copied().collect()) {
            names.entry(key).or_default().insert(path);
        }
        // The other names of a file that was linked and then written have an unknown size and time.
        let has_unknown = added.iter().any(|key| names.get(key).is_some_and(|it| it.len() == 1));

        names.retain(|key, _| old.contains(key));
        for key in old {
            let earlier = self.groups.remove(&key);
            names.entry(key).or_default().extend(earlier.iter().flat_map(|it| it.iter().cloned()));
        }
        let mut others: Vec<_> =
            names.values().flatten().map(|path| (path.clone(), ScanFlags::empty())).collect();
        self.remember(names, changed);
        if has_unknown && index.entries() <= MAX_ENTRIES_TO_CHECK {
            others.push((RawPath::default(), ScanFlags::LIST_ALL));
        } else if has_unknown {
            others.extend(added_in.into_iter().map(|folder| (folder, ScanFlags::LIST)));
        }
        others
    }

    fn remember(
        &mut self,
        mut names: HashMap<SizeAndTime, BTreeSet<RawPath>>,
        changed: Vec<(RawPath, SizeAndTime, SizeAndTime)>,
    ) {
        if self.groups.len() >= MAX_GROUPS {
            self.groups.clear();
        }
        for (path, was, _) in &changed {
            names.entry(*was).or_default().insert(path.clone());
        }
        let groups: HashMap<_, _> =
            names.into_iter().map(|(key, it)| (key, Arc::new(it))).collect();
        for (_, was, now) in changed {
            self.groups.extend([was, now].map(|key| (key, groups[&was].clone())));
        }
    }
}
