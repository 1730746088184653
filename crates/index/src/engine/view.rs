//! A subtree as one search sees it, after deny rules, exclusions and mounts.

use std::collections::BinaryHeap;
use std::sync::{Arc, OnceLock};

use everfind_query::{CancelToken, Error, Flags, RawPath};
use hashbrown::HashMap;

use super::scan;
use super::set::EntrySet;
use crate::{Id, Index, Meta, ROOT};

/// A folder of an index to search below.
#[derive(Clone, Copy)]
pub struct Subtree<'a> {
    /// The index.
    pub index: &'a Index,
    /// The folder.
    pub folder: Id,
    /// The scope that depths count from: the folder's own path, or one above it.
    pub scope: &'a RawPath,
}

/// One subtree and what matched in it.
pub struct Matches<'a> {
    pub view: Arc<View<'a>>,
    pub set: EntrySet,
}

pub struct View<'a> {
    pub index: &'a Index,
    pub folder: Id,
    pub folder_path: RawPath,
    pub scope: &'a RawPath,
    /// The entries that terms may match or read. They see no others, so they cannot leak them.
    pub visible: EntrySet,
    /// Entries that would be visible, but for an `exclude` rule.
    pub excluded: Vec<Id>,
    /// Folders that visible paths pass through, but that are no entries themselves.
    pub implied: Option<EntrySet>,
    /// The folders whose entries are in another index, each with the view of those.
    pub mounts: Vec<(Id, Arc<View<'a>>)>,
    pub cancel: &'a CancelToken,
    /// The outermost denied entries in the scope.
    pub denied: Vec<Id>,
    /// What to subtract from a folder's size: the bytes that are denied, less those in mounts below
    /// it.
    corrections: OnceLock<HashMap<Id, u64>>,
    /// Added to a depth in the index, it gives the depth from the scope.
    depth_shift: u32,
}

impl<'a> View<'a> {
    /// A view with exactly these visible entries.
    pub fn new(
        Subtree { index, folder, scope }: Subtree<'a>,
        visible: EntrySet,
        cancel: &'a CancelToken,
    ) -> Self {
        let folder_path = index.path(folder);
        let between = folder_path.below(scope).unwrap_or_default();
        let between =
            between.split(|&byte| byte == RawPath::SEPARATOR).filter(|name| !name.is_empty());
        View {
            depth_shift: (between.count() as u32).wrapping_sub(index.depth(folder)),
            index,
            folder,
            folder_path,
            scope,
            visible,
            excluded: Vec::new(),
            implied: None,
            cancel,
            denied: Vec::new(),
            mounts: Vec::new(),
            corrections: OnceLock::new(),
        }
    }

    /// Where, in the path of any entry, the part below the scope starts.
    pub fn relative_start(&self) -> usize {
        match self.folder_path.below(self.scope).filter(|between| !between.is_empty()) {
            Some(between) => self.folder_path.0.len() - between.len(),
            None => self.folder_path.join(b"x").0.len() - 1,
        }
    }

    /// The view that lists the entries of `folder`, and the folder's id there.
    pub fn inside(&self, folder: Id) -> (&View<'a>, Id) {
        let mount = self.mounts.iter().find(|(point, _)| *point == folder);
        mount.map_or((self, folder), |(_, mount)| (mount, mount.folder))
    }

    pub fn corrections(&self) -> &HashMap<Id, u64> {
        self.corrections.get_or_init(|| {
            let denied = self.denied.iter().map(|&id| (self.index.parent(id), self.index.size(id)));
            let mounted = self.mounts.iter();
            let mounted =
                mounted.map(|(id, view)| (*id, view.folder_size(view.folder).wrapping_neg()));
            self.sum_upwards(denied.chain(mounted))
        })
    }

    /// Gives each folder the amounts of itself and of all below it, passing each folder only once.
    pub fn sum_upwards(&self, amounts: impl IntoIterator<Item = (Id, u64)>) -> HashMap<Id, u64> {
        let (mut pending, mut sums) = (BinaryHeap::from_iter(amounts), HashMap::<Id, u64>::new());
        // A folder's id is greater than its parent's, so its descendants are summed before it.
        while let Some((folder, amount)) = pending.pop() {
            let sum = sums.entry(folder).or_default();
            *sum = sum.wrapping_add(amount);
            if folder != ROOT && pending.peek().is_none_or(|&(next, _)| next != folder) {
                pending.push((self.index.parent(folder), *sum));
            }
        }
        sums
    }

    /// What a row shows. The other columns are left alone, so that they need not be in memory.
    pub fn meta(&self, id: Id) -> Meta {
        let (index, flags) = (self.index, self.index.flags(id));
        let size = if flags.is_folder() { self.folder_size(id) } else { index.size(id) };
        Meta { flags, size, modified: index.modified(id), ..Meta::default() }
    }

    pub fn folder_size(&self, folder: Id) -> u64 {
        self.index.size(folder).wrapping_sub(self.corrections().get(&folder).copied().unwrap_or(0))
    }

    /// Every folder of the scope that a visible path may pass through.
    pub fn folders(&self) -> EntrySet {
        let mut folders = self.only_folders(&self.visible);
        self.implied.iter().for_each(|implied| folders.union_with(implied));
        folders
    }

    pub fn only_folders(&self, set: &EntrySet) -> EntrySet {
        let mut folders = set.clone();
        folders.stored.intersect_all(self.index.stored().flag_bitmap(Flags::FOLDER));
        folders.added.retain(|id| self.index.is_folder(id));
        folders
    }

    /// The folders and the files of a set.
    pub fn by_kind(&self, mut set: EntrySet) -> [EntrySet; 2] {
        let folders = self.only_folders(&set);
        set.subtract(&folders);
        [folders, set]
    }

    /// Every entry, visible or not, that lies below one of `folders`.
    pub fn below(&self, folders: &EntrySet) -> EntrySet {
        let mut below = folders.empty_like();
        for id in folders.stored.iter() {
            // A folder precedes its contents, so one inside an earlier folder is covered already.
            if !below.stored.contains(id) {
                below.stored.fill(self.index.stored().tree.descendants(id), true);
            }
        }
        for id in self.visible.added.iter() {
            let parent = self.index.parent(id);
            if folders.contains(parent) || below.contains(parent) {
                below.added.put(id, true);
            }
        }
        below
    }

    /// Keeps the entries for which `keep` holds. Each thread has a `state` of its own.
    pub fn retain<S>(
        &self,
        set: &mut EntrySet,
        state: impl Fn() -> S + Sync,
        keep: impl Fn(&mut S, Id) -> bool + Sync,
    ) -> Result<(), Error> {
        scan::retain(&mut set.stored, self.cancel, &state, &keep)?;
        scan::retain(&mut set.added, self.cancel, &state, &keep)
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor {
            view: self,
            siblings: 0..0,
            parent: None,
            depth: None,
            trail: Vec::new(),
            ahead: Vec::new(),
            path: RawPath::default(),
        }
    }
}

/// Looks up an entry's parent, depth and path, and caches them for its siblings, which come next.
pub struct Cursor<'a> {
    view: &'a View<'a>,
    siblings: std::ops::Range<Id>,
    parent: Option<Id>,
    depth: Option<u32>,
    /// The folders along `path`, from the root down, each with the length of its own path.
    trail: Vec<(Id, usize)>,
    ahead: Vec<Id>,
    path: RawPath,
}

impl Cursor<'_> {
    #[inline]
    pub fn parent(&mut self, id: Id) -> Id {
        match self.parent {
            Some(parent) if self.siblings.contains(&id) => parent,
            _ => self.move_to(id),
        }
    }

    fn move_to(&mut self, id: Id) -> Id {
        let index = self.view.index;
        let (parent, depth, siblings) = match index.node(id) {
            Some(node) => (node.parent, None, id..id + 1),
            None => {
                let folder = index.stored().tree.parent_of(id);
                (folder.id, Some(folder.depth), folder.children())
            }
        };
        if self.parent.replace(parent) != Some(parent) {
            self.depth = depth;
        }
        self.siblings = siblings;
        parent
    }

    /// Steps down from the scope.
    #[inline]
    pub fn depth(&mut self, id: Id) -> u32 {
        let parent = self.parent(id);
        let depth = self.depth.unwrap_or_else(|| {
            self.walk_to(parent);
            self.trail.len() as u32 - 1
        });
        (depth + 1).wrapping_add(self.view.depth_shift)
    }

    pub fn path(&mut self, id: Id) -> &[u8] {
        let parent = self.parent(id);
        self.walk_to(parent);
        self.path.push(self.view.index.name(id));
        self.path.as_bytes()
    }

    /// Makes `path` that of `folder`. Only the steps that differ are taken, however deep it lies.
    fn walk_to(&mut self, mut folder: Id) {
        let index = self.view.index;
        if self.trail.is_empty() {
            self.path.clone_from(index.root());
            self.trail.push((ROOT, self.path.0.len()));
        }
        // A folder's id is greater than its parent's, so the greater id is never the ancestor.
        while let Some(&(last, length)) = self.trail.last() {
            if last == folder {
                self.path.0.truncate(length);
                break;
            } else if last > folder {
                self.trail.pop();
            } else {
                self.ahead.push(folder);
                let stored = index.stored().tree.above(folder);
                folder = stored.unwrap_or_else(|| index.parent(folder));
            }
        }
        while let Some(folder) = self.ahead.pop() {
            self.path.push(index.name(folder));
            self.trail.push((folder, self.path.0.len()));
        }
    }
}
