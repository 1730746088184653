//! Finds which unwatched folders, or which entries, differ from the index.
//!
//! Nearly all are unchanged, so this only reads and compares, on the caller's behalf and without the
//! worker. The few that differ are then scanned like any other change.

use std::sync::Arc;

use everfind_fs::disk::{DirStat, Folder, ScanError};
use everfind_fs::ignore::is_ignore_input;
use everfind_fs::system;
use everfind_index::{Id, Index};
use everfind_query::{Flags, Meta, Micros, RawPath};
use rayon::prelude::*;

use super::level::{CheckLevel, Cost};
use super::unwatched::UnwatchedFolder;
use crate::entry::NOT_ENTERED;
use crate::scan::batch::CRAWLERS;

/// Neighbours that are reached from the one folder above them all. Most of the time of a `stat` goes
/// into walking its path.
const GROUP_SIZE: usize = 32;
/// Less work than this is done before other threads would wake up.
const MIN_PARALLEL_COST: Cost = 200;

/// One comparison of a local root with its index. Paths are relative to the root.
pub struct Check<'a> {
    pub index: &'a Index,
    pub level: CheckLevel,
    /// everfind's own folders, which are never indexed.
    pub state_folders: &'a [RawPath],
    /// It may use every core.
    pub is_urgent: bool,
    /// Once this is true, the rest is left unchecked.
    pub is_over: &'a (dyn Fn() -> bool + Sync),
}

impl Check<'_> {
    /// Those of the folders that have changed; the others are recorded as verified. It skips those
    /// verified after `since`, even meanwhile, which is how concurrent checks share their work.
    pub fn changed_folders(&self, folders: &[Arc<UnwatchedFolder>], since: Micros) -> Vec<RawPath> {
        let cost = folders.iter().map(|folder| folder.cost(self.level)).sum();
        self.in_groups(folders, cost, |root, group| {
            let (top, now) = (common_parent(group.iter().map(|it| &it.path)), system::now());
            let opened = root.and_then(|root| root.open(&top.into()));
            let (mut changed, mut rest) = (Vec::new(), RawPath::default());
            for folder in group.iter().filter(|it| it.verified_at(self.level, now) <= since) {
                rest.0.clear();
                rest.0.extend(&folder.path.0[top.len() + usize::from(!top.is_empty())..]);
                match opened.as_ref().ok().and_then(|top| self.verify(top, &rest, folder)) {
                    Some(version) => folder.note_verified(self.level, version, now),
                    None => changed.push(folder.path.clone()),
                }
            }
            changed
        })
    }

    /// Those of the entries that are gone or, at the level of metadata, have changed. It is
    /// quickest if they are sorted.
    pub fn changed_entries(&self, paths: &[RawPath]) -> Vec<RawPath> {
        self.in_groups(paths, 2 * paths.len() as Cost, |root, group| {
            let mut changed = Vec::new();
            for siblings in group.chunk_by(|a, b| a.split().0 == b.split().0) {
                let parent = siblings[0].split().0;
                let opened = root.and_then(|root| root.open(&parent.into())).ok();
                let (opened, parent) = (opened.as_ref(), self.index.find(parent));
                let is_current = |path: &RawPath| {
                    let id = self.index.child(parent?, path.name())?;
                    let found = opened?.entry(path.name()).ok()??;
                    Some(self.agrees(id, found, self.level == CheckLevel::Metadata))
                };
                changed.extend(siblings.iter().filter(|it| is_current(it) != Some(true)).cloned());
            }
            changed
        })
    }

    fn in_groups<T: Sync>(
        &self,
        items: &[T],
        cost: Cost,
        check: impl Fn(Result<&Folder, ScanError>, &[T]) -> Vec<RawPath> + Sync,
    ) -> Vec<RawPath> {
        if items.is_empty() {
            return Vec::new();
        }
        let root = Folder::open_root(self.index.root(), false);
        let check = |group| match (self.is_over)() {
            true => Vec::new(),
            false => check(root.as_ref().map_err(|&error| error), group),
        };
        match (self.is_urgent && cost >= MIN_PARALLEL_COST).then(|| CRAWLERS.as_ref()).flatten() {
            Some(pool) => {
                pool.install(|| items.par_chunks(GROUP_SIZE).flat_map_iter(check).collect())
            }
            None => items.chunks(GROUP_SIZE).flat_map(check).collect(),
        }
    }

    /// The version of the folder at `rest` below `top`, if the index is right about it.
    fn verify(&self, top: &Folder, rest: &RawPath, folder: &UnwatchedFolder) -> Option<u64> {
        let known = folder.stamp();
        let keeps_names = |stat: &DirStat| stat.stamp == known && known.version != 0;
        let needs_only_stamp = self.level == CheckLevel::Names
            || (self.level == CheckLevel::Rules && !folder.has_rules);
        if needs_only_stamp && top.stat_below(rest).is_ok_and(|stat| keeps_names(&stat)) {
            return Some(known.version);
        }
        let id = self.index.find(folder.path.as_bytes())?;
        if self.index.flags(id).contains(Flags::UNREADABLE) {
            let listing = top.open(rest).and_then(|opened| opened.list(&|| ()));
            let is_same = self.agrees(id, top.stat_below(rest).ok()?.meta, true);
            return (is_same && listing.is_err_and(|it| it == ScanError::Denied)).then_some(0);
        }
        let opened = top.open(rest).ok()?;
        let stat = opened.stat(folder.path.name()).ok()?;
        let is_current = stat.stamp.identity == known.identity
            && stat.meta.modified == self.index.meta(id).modified
            && match (keeps_names(&stat), self.level) {
                (true, CheckLevel::Names | CheckLevel::Rules) => self.has_same_rules(&opened, id),
                (keeps_names, _) => {
                    self.is_writable_as_known(id, &stat)
                        && self.has_same_entries(&opened, id, &folder.path, keeps_names)
                }
            };
        is_current.then_some(stat.stamp.version)
    }

    fn is_writable_as_known(&self, id: Id, stat: &DirStat) -> bool {
        !(stat.meta.flags ^ self.index.flags(id)).contains(Flags::READ_ONLY)
    }

    fn has_same_rules(&self, folder: &Folder, id: Id) -> bool {
        let index = self.index;
        let is_rule_file = |&id: &Id| is_ignore_input(index.name(id)) && !index.is_folder(id);
        index.children(id).filter(is_rule_file).all(|id| {
            matches!(folder.entry(index.name(id)), Ok(Some(found)) if self.agrees(id, found, true))
        })
    }

    fn has_same_entries(&self, folder: &Folder, id: Id, path: &RawPath, keeps_names: bool) -> bool {
        let (index, mut matched) = (self.index, 0);
        let Ok(listing) = folder.list(&|| ()) else { return false };
        let is_all_known = listing.iter().all(|(name, found)| {
            let Some(child) = index.child(id, name) else {
                return self.state_folders.contains(&index.root().join(path.as_bytes()).join(name));
            };
            matched += 1;
            let stat = || folder.stat_below(&name.into());
            match (found.flags.is_folder() && index.is_folder(child), index.flags(child)) {
                (false, _) => self.agrees(child, found, true),
                // Nothing else looks at these.
                (true, flags) if flags.intersects(NOT_ENTERED) => {
                    stat().is_ok_and(|it| it.meta.modified == index.meta(child).modified)
                }
                // A watch stays with its folder when another takes that one's name.
                (true, _) => {
                    keeps_names
                        || stat().is_ok_and(|it| it.stamp.identity == index.stamp(child).identity)
                }
            }
        });
        is_all_known && matched == index.children(id).count()
    }

    /// Whether the index has the kind of what was `found`, and `in_full` its other metadata too.
    fn agrees(&self, id: Id, found: Meta, in_full: bool) -> bool {
        let known = self.index.meta(id);
        let differences = known.flags ^ found.flags;
        if !in_full {
            return !differences.intersects(Flags::FOLDER | Flags::LINK);
        }
        let is_indexed_file = !known.flags.intersects(Flags::FOLDER | Flags::EXCLUDED);
        !differences.intersects(Flags::ATTRIBUTES | Flags::EXECUTABLE)
            && known.modified == found.modified
            && (!is_indexed_file || Meta { flags: known.flags, ..found } == known)
    }
}

/// The deepest folder that lies above all of `paths`, or else the root.
fn common_parent<'a>(paths: impl Iterator<Item = &'a RawPath>) -> &'a [u8] {
    let shared =
        paths.map(RawPath::as_bytes).reduce(|shared, path| match path.starts_with(shared) {
            true => shared,
            false => &shared[..shared.iter().zip(path).take_while(|(a, b)| a == b).count()],
        });
    let shared = shared.unwrap_or_default();
    &shared[..shared.iter().rposition(|&byte| byte == RawPath::SEPARATOR).unwrap_or(0)]
}
