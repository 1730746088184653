//! Scans one folder: reads it, and compares it with the index.

use everfind_fs::disk::{DirStat, Folder, Listing, ScanError};
use everfind_fs::ignore::{IgnoreStack, is_ignore_input};
use everfind_fs::mounts::{Mount, MountKind, MountTable};
use everfind_fs::skipped::is_skipped;
use everfind_fs::watch::Watcher;
use everfind_index::{Id, Index, Meta, ROOT, Stamp};
use everfind_query::{Flags, RawPath, Rules};

use super::diff::{DirDiff, FollowUp, Listed, Target};
use super::job::{Causes, Job, ScanFlags};
use crate::classify::walk::stack_above;
use crate::commit::RemovalCause;
use crate::entry::NOT_ENTERED;

/// Unchanged folders that one job checks before it leaves the rest to others.
const STAMPS_PER_JOB: usize = 32;

/// What all scans of a batch share.
pub struct Scanner<'a> {
    pub index: &'a Index,
    pub root: &'a Folder,
    /// Only the mount that the root lies in, and those below it.
    pub mounts: &'a MountTable,
    pub exclusions: &'a Rules,
    /// The stack in the folder that holds the root.
    pub above_root: &'a IgnoreStack,
    /// The rules from outside the root have changed, so all of it must be classified again.
    pub has_new_rules: bool,
    /// everfind's own folders, which are never indexed.
    pub state_folders: &'a [RawPath],
    pub watcher: Option<&'a dyn Watcher>,
    /// Called whenever the filesystem answers.
    pub heartbeat: &'a (dyn Fn() + Sync),
    pub generation: u64,
}

/// The scan of one folder.
struct FolderScan<'a> {
    scanner: &'a Scanner<'a>,
    job: &'a Job,
    id: Id,
    path: &'a RawPath,
    absolute: RawPath,
    flags: ScanFlags,
    diff: DirDiff,
}

impl Scanner<'_> {
    /// `None` if the folder is not in the index. Then the job that adds it will list it.
    pub fn scan(&self, path: &RawPath, job: &Job) -> Option<DirDiff> {
        let mut flags = job.flags - ScanFlags::OUTER_RULES;
        if self.has_new_rules && path.0.is_empty() {
            flags |= ScanFlags::CLASSIFY;
        }
        let hint = job.hint.as_ref().filter(|hint| hint.generation == self.generation);
        let hinted = hint.map(|hint| hint.id).filter(|&id| self.index.holds(id));
        let id = hinted
            .or_else(|| self.index.find(path.as_bytes()))
            .filter(|&id| self.index.is_folder(id))?;
        let mut scan = FolderScan {
            scanner: self,
            job,
            id,
            path,
            absolute: self.index.root().join(path.as_bytes()),
            flags,
            diff: DirDiff::new(id),
        };
        let outside = hint.filter(|_| hinted.is_some()).and_then(|hint| hint.stack_above.as_ref());
        if let Err(error) = scan.run(outside) {
            scan.fail(error);
        }
        (self.heartbeat)();
        Some(scan.diff)
    }

    /// The stack in the folder that holds `path`, worked out from the root down.
    fn stack_above(&self, path: &RawPath) -> IgnoreStack {
        stack_above(self.index, self.above_root, &RawPath::default(), path)
    }

    /// Why a folder is not entered, if it is not.
    fn reason_to_skip(&self, absolute: &RawPath) -> Flags {
        let is_remote = |it: &Mount| it.point == *absolute && it.kind == MountKind::Remote;
        let mut reasons = Flags::empty();
        reasons.set(Flags::REMOTE, self.mounts.0.iter().any(is_remote));
        reasons.set(Flags::SKIPPED, is_skipped(self.mounts, self.index.root(), absolute));
        reasons
    }
}

impl FolderScan<'_> {
    fn run(&mut self, outside: Option<&IgnoreStack>) -> Result<(), ScanError> {
        let Scanner { index, root, watcher, heartbeat, .. } = self.scanner;
        if self.id == ROOT && self.is_never_indexed() {
            self.diff.clear(index, RemovalCause::Excluded);
            self.diff.changes.stamps.push((ROOT, root.stat(b"")?.stamp));
            return Ok(());
        }
        if self.id != ROOT && index.flags(self.id).intersects(NOT_ENTERED) {
            // Looking up a remote mount's point may hang.
            if !index.flags(self.id).contains(Flags::REMOTE) {
                watcher.iter().for_each(|watcher| _ = watcher.watch_attributes(root, self.path));
            }
            let stat = root.stat_below(self.path);
            stat.iter().for_each(|stat| self.update_folder(self.id, stat.meta, Flags::empty()));
            return Ok(());
        }
        if self.job.names.is_empty() && self.flags == ScanFlags::LIST_CHANGED && self.check_stamps()
        {
            return Ok(());
        }
        let only_classifies =
            (ScanFlags::CLASSIFY | ScanFlags::CLASSIFY_ENTRIES).contains(self.flags);
        if self.job.names.is_empty() && !self.flags.is_empty() && only_classifies {
            // The folder itself may have changed too: a rename can add or drop its leading dot.
            if self.id != ROOT {
                self.update_folder(self.id, root.stat_below(self.path)?.meta, Flags::empty());
            }
            self.compare(&Listing::default(), outside);
            return Ok(());
        }

        let folder = root.open(self.path)?;
        let mut stat = folder.stat(self.absolute.name())?;
        let known = index.stamp(self.id);
        if stat.stamp.identity != known.identity || index.flags(self.id).contains(Flags::UNREADABLE)
        {
            self.diff.has_raced = known.identity != 0;
            self.flags |= ScanFlags::CRAWL;
        } else if self.flags.contains(ScanFlags::LIST_CHANGED) && !is_unchanged(&stat, known) {
            self.flags |= ScanFlags::LIST;
        }
        if !self.lists() && !self.job.names.is_empty() && folder.hides_case_changes() {
            self.flags |= ScanFlags::LIST;
        }
        if self.flags.intersects(ScanFlags::WATCH | ScanFlags::PROMOTE) {
            let mount = self
                .scanner
                .mounts
                .containing(&self.absolute)
                .map_or(index.root(), |mount| &mount.point);
            let is_watched = watcher.is_some_and(|w| w.watch(&folder, &stat, self.path, mount));
            self.diff.is_watched = Some(is_watched);
            if is_watched {
                // A change just before the watch began has changed the folder's date with no event.
                stat = folder.stat(self.absolute.name())?;
            }
        }
        let mut listing = if self.lists() {
            folder.list(heartbeat)?
        } else {
            let mut listing = Listing::default();
            for name in self.job.names.keys() {
                listing.push(name, folder.entry(name)?);
            }
            listing
        };
        listing.sort();
        if self.lists() {
            self.diff.changes.stamps.push((self.id, stat.stamp));
        }
        if self.diff.is_watched == Some(false) {
            let has_rules = listing.iter().any(|(name, _)| is_ignore_input(name));
            self.diff.listed = Listed { stamp: stat.stamp, entries: listing.len(), has_rules };
        }
        self.update_folder(self.id, stat.meta, Flags::empty());
        self.compare(&listing, outside);
        Ok(())
    }

    /// Whether the whole folder is read, and not only the job's names.
    fn lists(&self) -> bool {
        self.flags.intersects(ScanFlags::LIST | ScanFlags::LIST_ALL | ScanFlags::PROMOTE)
    }

    fn is_never_indexed(&self) -> bool {
        let Scanner { index, mounts, state_folders, .. } = self.scanner;
        mounts.kind_at(index.root()) == MountKind::Pseudo
            || state_folders.iter().any(|state| index.root().below(state).is_some())
    }

    /// Passes through unchanged folders without opening them, and says if this one was unchanged.
    fn check_stamps(&mut self) -> bool {
        let Scanner { index, root, .. } = self.scanner;
        let (mut waiting, mut checked) = (vec![(self.path.clone(), self.id)], 0);
        while let Some((path, id)) = waiting.pop() {
            let stat = (checked < STAMPS_PER_JOB).then(|| root.stat_below(&path).ok()).flatten();
            if stat.is_some_and(|stat| is_unchanged(&stat, index.stamp(id))) {
                checked += 1;
                let inner = index.children(id).filter(|&child| index.is_folder(child));
                waiting.extend(inner.map(|child| (path.join(index.name(child)), child)));
            } else if id == self.id {
                return false;
            } else {
                self.diff.next.push(FollowUp::new(
                    path,
                    Target::Known(id),
                    ScanFlags::LIST_CHANGED,
                ));
            }
        }
        true
    }

    /// Takes a folder's own metadata from the disk, and keeps the flags that its parent's scan set.
    fn update_folder(&mut self, id: Id, mut meta: Meta, more: Flags) {
        let old = self.scanner.index.meta(id);
        let kept = if id == ROOT {
            Flags::empty()
        } else {
            old.flags & (Flags::OUTSIDE_PROJECT | NOT_ENTERED)
        };
        meta.flags = (meta.flags - NOT_ENTERED) | kept | more;
        if (Meta { size: old.size, ..meta }) != old {
            self.diff.changes.updated.push((id, meta));
        }
        // It was downloaded or evicted. Its parent's scan decides whether it is entered.
        if id != ROOT
            && (meta.flags ^ old.flags).contains(Flags::OFFLINE)
            && let Some(parent) = self.scanner.index.find(self.path.split().0)
        {
            let (path, target) = (self.path.split().0.into(), Target::Known(parent));
            self.diff.next.push(FollowUp::new(path, target, ScanFlags::LIST));
        }
    }

    fn fail(&mut self, error: ScanError) {
        let Scanner { index, root, watcher, .. } = self.scanner;
        self.diff = DirDiff::failed(index, self.id, error);
        // It may have been opened just now, with an event that nothing could be made of.
        if error == ScanError::Denied
            && watcher.is_some_and(|it| it.watch_attributes(root, self.path))
        {
            let (path, target) = (self.path.clone(), Target::Known(self.id));
            self.diff.next.push(FollowUp::new(path, target, ScanFlags::LIST));
        }
        self.diff.has_raced = error == ScanError::Gone;
        let is_new = error == ScanError::Gone || !index.flags(self.id).contains(Flags::UNREADABLE);
        if is_new && is_ignore_input(self.path.name()) {
            self.diff.changed_rules = Some(self.path.split().0.into());
        }
        if error == ScanError::Gone {
            // A folder above may be moved away and back, which leaves the parent's stamp as it was.
            let parent = index.find(self.path.split().0).filter(|&id| id != self.id);
            let invalid = |id| (id, Stamp { version: 0, ..index.stamp(id) });
            self.diff.changes.stamps.extend(parent.map(invalid));
        } else if let Ok(stat) = root.stat_below(self.path) {
            self.update_folder(self.id, stat.meta, Flags::UNREADABLE);
            self.diff.changes.stamps.push((self.id, Stamp { version: 0, ..stat.stamp }));
        } else {
            // A folder above is closed, and no event will name this one when it opens again.
            self.diff.is_watched = Some(false);
        }
    }

    /// `listing` is sorted, and holds all names if the scan lists, else those of the job.
    fn compare(&mut self, listing: &Listing, outside: Option<&IgnoreStack>) {
        let index = self.scanner.index;
        let (id, lists) = (self.id, self.lists());
        let holds = |name: &[u8]| match self.has_seen(name) {
            true => listing.get(name).is_some(),
            false => index.child(id, name).is_some(),
        };
        let outside = outside.cloned().unwrap_or_else(|| self.scanner.stack_above(self.path));
        let stack = outside.enter(index.root(), &self.absolute, holds);

        let mut known: Vec<Id> =
            if lists || self.flags.intersects(ScanFlags::RECURSIVE | ScanFlags::CLASSIFY_ENTRIES) {
                index.children(id).collect()
            } else {
                self.job.names.keys().filter_map(|name| index.child(id, name)).collect()
            };
        known.sort_unstable_by(|&a, &b| index.name(a).cmp(index.name(b)));

        let mut path = self.absolute.clone();
        let mut known = known.into_iter().peekable();
        let mut found = listing.iter().peekable();
        loop {
            let next_known = known.peek().map(|&id| index.name(id));
            let Some(name) = next_known.into_iter().chain(found.peek().map(|entry| entry.0)).min()
            else {
                break;
            };
            let old = known.next_if(|&id| index.name(id) == name);
            let new = match found.next_if(|entry| entry.0 == name) {
                Some((_, meta)) => Some(meta),
                None if self.has_seen(name) => None,
                None => old.map(|id| index.meta(id)),
            };
            path.0.truncate(self.absolute.0.len());
            path.push(name);
            let new = new.and_then(|meta| self.classify(&stack, &path, name, meta));
            let old = old.map(|id| (id, index.meta(id)));
            self.diff.links.note(old.map(|(_, was)| was), new, self.job.causes(name));
            self.compare_entry(name, old, new);
        }
        self.diff.stack = Some(stack);
    }

    /// Adds the flags that follow from the entry's place; `None` if it is never indexed.
    fn classify(
        &self,
        stack: &IgnoreStack,
        path: &RawPath,
        name: &[u8],
        mut meta: Meta,
    ) -> Option<Meta> {
        let Scanner { state_folders, exclusions, .. } = self.scanner;
        let is_folder = meta.flags.is_folder();
        let is_placeholder = is_folder && meta.flags.contains(Flags::OFFLINE);
        meta.flags = (meta.flags - Flags::OUTSIDE_PROJECT - NOT_ENTERED)
            | stack.flags_of(path.as_bytes(), name, is_folder);
        meta.flags.set(Flags::SKIPPED, is_placeholder);
        if is_folder {
            if state_folders.contains(path) {
                return None;
            }
            meta.flags |= self.scanner.reason_to_skip(path);
        }
        if !exclusions.is_empty() && exclusions.matching(path.as_bytes(), name).is_some() {
            meta.flags |= Flags::EXCLUDED;
            (meta.size, meta.blocks) = (0, 0);
        }
        Some(meta)
    }

    fn compare_entry(&mut self, name: &[u8], old: Option<(Id, Meta)>, new: Option<Meta>) {
        let kind = |meta: &Meta| meta.flags & (Flags::FOLDER | NOT_ENTERED);
        let has_changed = match (old, new) {
            (Some((id, was)), Some(now)) if kind(&was) == kind(&now) && now.flags.is_folder() => {
                self.keep_folder(name, id, was, now.flags & Flags::OUTSIDE_PROJECT);
                false
            }
            (Some((id, was)), Some(now)) if kind(&was) == kind(&now) => {
                let causes = self.job.causes(name);
                let is_written = causes.contains(Causes::WRITE);
                if was.changed == now.changed && causes.intersects(Causes::WRITE | Causes::CLOSE) {
                    self.diff.rewritten.push(now);
                }
                self.diff.changes.updated.extend((was != now || is_written).then_some((id, now)));
                was != now || self.job.names.contains_key(name)
            }
            (Some((_, was)), Some(_))
                if !self.has_seen(name) && was.flags.contains(Flags::EXCLUDED) =>
            {
                // The index has no size for an entry that was excluded, so list the folder.
                let target = Target::Known(self.id);
                self.diff.next.push(FollowUp::new(self.path.clone(), target, ScanFlags::LIST));
                false
            }
            _ => {
                if let Some((id, was)) = old {
                    let is_same_entry =
                        new.is_some_and(|now| now.flags.is_folder() == was.flags.is_folder());
                    let cause =
                        if is_same_entry { RemovalCause::Excluded } else { RemovalCause::Gone };
                    self.diff.changes.removed.push((id, cause));
                    self.diff.unwatch.extend(was.flags.is_folder().then(|| name.into()));
                }
                new.into_iter().for_each(|meta| self.add(name, meta));
                true
            }
        };
        if has_changed {
            self.note_rules(name);
        }
    }

    fn has_seen(&self, name: &[u8]) -> bool {
        self.lists() || self.job.names.contains_key(name)
    }

    /// The scan of a subfolder. A crawl passes on how its folder arrived.
    fn follow_up(&self, name: &[u8], target: Target, flags: ScanFlags) -> FollowUp {
        let next = FollowUp::new(self.path.join(name), target, flags);
        let is_reported = self.job.is_reported || self.job.causes(name).contains(Causes::EVENT);
        match flags.contains(ScanFlags::LIST_ALL) {
            true => FollowUp { is_reported, arrived: self.job.arrived, ..next },
            false => next,
        }
    }

    fn add(&mut self, name: &[u8], mut meta: Meta) {
        if meta.flags.is_folder() {
            let target = Target::Added(self.diff.changes.added.len());
            let mut next = self.follow_up(name, target, ScanFlags::CRAWL);
            // What was moved here keeps its own old times. Only those of its top folder say when.
            let is_top = self.scanner.index.stamp(self.id).identity != 0;
            if is_top && !next.is_reported && !meta.flags.intersects(NOT_ENTERED) {
                next.arrived =
                    self.scanner.root.stat_below(&next.path).ok().map(|it| it.meta.changed);
                meta.changed = next.arrived.unwrap_or(meta.changed);
            }
            self.diff.next.push(next);
        }
        self.diff.changes.added.push(name, Some(meta));
    }

    /// A folder that is still there. Its own scan updates its metadata, apart from the ignore flags.
    fn keep_folder(&mut self, name: &[u8], id: Id, was: Meta, ignore_flags: Flags) {
        let asked = self.job.names.get(name).map(|scan| scan.below);
        let mut flags = (self.flags & ScanFlags::RECURSIVE) | asked.unwrap_or_default();
        if was.flags & Flags::OUTSIDE_PROJECT != ignore_flags {
            self.diff.changes.updated.push((
                id,
                Meta { flags: (was.flags - Flags::OUTSIDE_PROJECT) | ignore_flags, ..was },
            ));
            flags |= ScanFlags::CLASSIFY;
        }
        if asked.is_some() || !flags.is_empty() || self.flags.contains(ScanFlags::PROMOTE) {
            self.diff.next.push(self.follow_up(name, Target::Known(id), flags));
        }
    }

    fn note_rules(&mut self, name: &[u8]) {
        // A folder's first scan reads its rules anyway.
        if is_ignore_input(name) && self.scanner.index.stamp(self.id).identity != 0 {
            self.diff.changed_rules = Some(self.path.clone());
        }
    }
}

fn is_unchanged(stat: &DirStat, known: Stamp) -> bool {
    stat.stamp == known && known.version != 0
}
