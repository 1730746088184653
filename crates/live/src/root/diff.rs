//! Compares what a folder holds with what the index says it holds.

use everfind_index::{Id, Index, Meta, ROOT, Stamp};
use everfind_query::{Flags, RawPath};

use super::hard_links::{LinkFindings, size_and_time};
use super::queue::Look;
use super::visit::{Survey, Visit};
use everfind_fs::disk::{HARD_LINKED, Listing, Trouble, WRITTEN_SINCE_LINKED};
use everfind_fs::ignore::{IgnoreStack, is_ignore_input};

/// Flags of a folder that is not entered.
pub const BARRED: Flags = Flags::EXCLUDED.union(Flags::SKIPPED).union(Flags::REMOTE);

/// Flags of a listing that the index does not keep.
const LINK_FLAGS: Flags = HARD_LINKED.union(WRITTEN_SINCE_LINKED);

/// What one visit wants done.
#[derive(Default)]
pub struct Findings {
    pub folder: Id,
    pub removed: Vec<Id>,
    pub updated: Vec<(Id, Meta)>,
    pub stamps: Vec<(Id, Stamp)>,
    pub added: Listing,
    /// Folders to look at next, and the rules that apply where they lie.
    pub next: Vec<Next>,
    pub stack: Option<IgnoreStack>,
    /// Applying these changed the index.
    pub has_edited: bool,
    /// Folders that need no watch any more, nor does anything below them: names in the visited
    /// folder, or the empty name for itself.
    pub left: Vec<RawPath>,
    /// Whether a watcher follows the folder, if that was put to the test.
    pub is_watched: Option<bool>,
    /// The folder was gone or replaced, though no event had said so yet.
    pub is_surprise: bool,
    /// Ignore rules or vendor tags changed, at this folder.
    pub changed_rules: Option<RawPath>,
    pub links: LinkFindings,
}

pub struct Next {
    pub path: RawPath,
    pub target: Target,
    pub look: Look,
}

pub enum Target {
    Known(Id),
    /// A position in [`Findings::added`].
    Added(usize),
}

impl Findings {
    pub fn of(folder: Id) -> Findings {
        Findings { folder, ..Findings::default() }
    }

    /// Empties the folder, and flags it with the reason.
    pub fn empty(&mut self, index: &Index, reason: Flags) {
        let meta = index.meta(self.folder);
        self.removed.extend(index.children(self.folder));
        self.updated
            .push((self.folder, Meta { flags: (meta.flags - Flags::UNREADABLE) | reason, ..meta }));
    }

    /// Records that the folder could not be looked into.
    pub fn lose(&mut self, index: &Index, trouble: Trouble) {
        if trouble == Trouble::Gone && self.folder != ROOT {
            self.removed.push(self.folder);
        } else {
            self.empty(
                index,
                if trouble == Trouble::Gone { Flags::empty() } else { Flags::UNREADABLE },
            );
            self.stamps.push((self.folder, Stamp::default()));
        }
        // The parent's watch tells of a new folder or a new mode, but nothing tells when a read
        // error has passed, and the root has no parent.
        self.is_watched = Some(trouble != Trouble::Failed && self.folder != ROOT);
        self.left.push(RawPath::default());
    }
}

impl Visit<'_> {
    /// `listing` is sorted, and holds all names if the visit lists, else those of the job.
    pub fn compare(&mut self, listing: &Listing, outside: Option<&IgnoreStack>) {
        let Survey { index, shared, .. } = self.survey;
        let (id, lists) = (self.id, self.lists());
        let holds = |name: &[u8]| match self.has_seen(name) {
            true => listing.get(name).is_some(),
            false => index.child(id, name).is_some(),
        };
        let outside = outside.cloned().unwrap_or_else(|| self.survey.stack_above(self.path));
        let stack = outside.enter(&shared.path, &self.absolute, holds);

        let mut known: Vec<Id> =
            if lists || self.look.intersects(Look::DEEP | Look::CLASSIFY_ENTRIES) {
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
            let links = new.map_or(Flags::empty(), |meta| meta.flags & LINK_FLAGS);
            let new = new.and_then(|meta| self.classify(&stack, &path, name, meta));
            if !links.is_empty() || new.is_none() {
                self.notice_links(name, old.map(|id| index.meta(id)), new, links);
            }
            self.compare_entry(name, old, new);
        }
        self.findings.stack = Some(stack);
    }

    /// Adds the flags that follow from the entry's place; `None` if it is never indexed.
    fn classify(
        &self,
        stack: &IgnoreStack,
        path: &RawPath,
        name: &[u8],
        mut meta: Meta,
    ) -> Option<Meta> {
        let Survey { shared, exclusions, .. } = self.survey;
        let is_folder = meta.flags.is_folder();
        let is_placeholder = is_folder && meta.flags.contains(Flags::OFFLINE);
        meta.flags = (meta.flags - Flags::OUTSIDE_PROJECT - BARRED - LINK_FLAGS)
            | stack.flags_of(path.as_bytes(), name, is_folder);
        meta.flags.set(Flags::SKIPPED, is_placeholder);
        if is_folder {
            if shared.context.state_folders.contains(path) {
                return None;
            }
            meta.flags |= self.survey.bars(path);
        }
        if !exclusions.is_empty() && exclusions.matching(path.as_bytes(), name).is_some() {
            meta.flags |= Flags::EXCLUDED;
            meta.size = 0;
        }
        Some(meta)
    }

    fn compare_entry(&mut self, name: &[u8], old: Option<Id>, new: Option<Meta>) {
        let index = self.survey.index;
        let old = old.map(|id| (id, index.meta(id)));
        let nature = |meta: &Meta| meta.flags & (Flags::FOLDER | BARRED);
        let has_changed = match (old, new) {
            (Some((id, was)), Some(now))
                if nature(&was) == nature(&now) && now.flags.is_folder() =>
            {
                self.revisit(name, id, was, now.flags & Flags::OUTSIDE_PROJECT);
                false
            }
            (Some((id, was)), Some(now)) if nature(&was) == nature(&now) => {
                self.findings.updated.extend((was != now).then_some((id, now)));
                was != now || self.job.names.contains_key(name)
            }
            (Some((_, was)), Some(_))
                if !self.has_seen(name) && was.flags.contains(Flags::EXCLUDED) =>
            {
                // What was left out has no size to take over, so the folder must be read.
                let target = Target::Known(self.id);
                self.findings.next.push(Next { path: self.path.clone(), target, look: Look::LIST });
                false
            }
            _ => {
                if let Some((id, was)) = old {
                    self.findings.removed.push(id);
                    self.findings.left.extend(was.flags.is_folder().then(|| name.into()));
                }
                new.into_iter().for_each(|meta| self.add(name, meta));
                true
            }
        };
        if has_changed {
            self.notice_rules(name);
        }
    }

    fn has_seen(&self, name: &[u8]) -> bool {
        self.lists() || self.job.names.contains_key(name)
    }

    fn add(&mut self, name: &[u8], meta: Meta) {
        if meta.flags.is_folder() {
            let target = Target::Added(self.findings.added.len());
            self.findings.next.push(Next { path: self.path.join(name), target, look: Look::FULL });
        }
        self.findings.added.push(name, Some(meta));
    }

    /// A folder that is still there. Its own visit sees to its metadata, apart from the marks.
    fn revisit(&mut self, name: &[u8], id: Id, was: Meta, marks: Flags) {
        let asked = self.job.names.get(name).copied();
        let mut look = (self.look & Look::DEEP) | asked.unwrap_or_default();
        if was.flags & Flags::OUTSIDE_PROJECT != marks {
            self.findings
                .updated
                .push((id, Meta { flags: (was.flags - Flags::OUTSIDE_PROJECT) | marks, ..was }));
            look |= Look::CLASSIFY;
        }
        if asked.is_some() || !look.is_empty() {
            self.findings.next.push(Next {
                path: self.path.join(name),
                target: Target::Known(id),
                look,
            });
        }
    }

    /// For a file that has several names, or an entry that is gone.
    fn notice_links(&mut self, name: &[u8], old: Option<Meta>, new: Option<Meta>, flags: Flags) {
        let links = &mut self.findings.links;
        links.has_any |= !flags.is_empty();
        let state = |meta: Meta| (size_and_time(meta), meta.flags & Flags::READ_ONLY);
        match (old.filter(|was| !was.flags.is_folder()), new) {
            (Some(was), Some(now)) if state(was) != state(now) => {
                links.changed.push((self.path.join(name), size_and_time(was), size_and_time(now)));
            }
            (Some(was), None) => links.removed.push(size_and_time(was)),
            (None, Some(now)) if flags.contains(WRITTEN_SINCE_LINKED) => {
                links.added.push(size_and_time(now));
            }
            _ => {}
        }
    }

    fn notice_rules(&mut self, name: &[u8]) {
        // A folder's first visit reads its rules anyway.
        if is_ignore_input(name) && self.survey.index.stamp(self.id).identity != 0 {
            self.findings.changed_rules = Some(self.path.clone());
        }
    }
}
