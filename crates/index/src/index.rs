//! One tree: a snapshot seen through its overlay. This file reads it; `edit` changes it.

use std::sync::{Arc, Weak};

use everfind_query::{Collator, Flags, Micros, RawPath};

use crate::deny_cache::DenyCache;
use crate::overlay::{Node, Overlay};
use crate::snapshot::Sections;
use crate::{Id, Meta, ROOT, Snapshot, Stamp, bits};

/// The names and metadata of all that lies below one folder.
///
/// Ids from the snapshot come first; those of added entries follow from the next multiple of 64.
/// A clone shares most of its memory. Only the newest clone may be edited.
#[derive(Clone)]
pub struct Index {
    root: RawPath,
    pub(crate) overlay: Overlay,
    /// It is dropped after the overlay, so the end of a [numbering](Index::numbering) frees both.
    snapshot: Arc<Snapshot>,
    pub(crate) first_added: Id,
    pub(crate) deny_cache: Arc<DenyCache>,
    /// When the journal last saw some entries change. Only a search that asks sets it, in its copy.
    pub change_times: Option<Vec<(Id, Micros)>>,
}

impl Index {
    /// An index that holds nothing but the folder `root`.
    pub fn new(root: RawPath) -> Index {
        let mut index = Index::from_snapshot(root, Snapshot::empty());
        index.overlay.flags = Flags::FOLDER;
        index.overlay.added.push(ROOT, b"", Meta { flags: Flags::FOLDER, ..Meta::default() });
        index
    }

    /// The index that `snapshot` holds.
    pub fn from_snapshot(root: RawPath, snapshot: Snapshot) -> Index {
        Index {
            root,
            first_added: snapshot.sections().len().next_multiple_of(64) as Id,
            snapshot: Arc::new(snapshot),
            overlay: Overlay::default(),
            deny_cache: Arc::default(),
            change_times: None,
        }
    }

    /// The path of the indexed folder.
    pub fn root(&self) -> &RawPath {
        &self.root
    }

    /// The snapshot under the overlay.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Versions of an index for which this is the same pointer give an id to the same entry.
    pub fn numbering(&self) -> Weak<Snapshot> {
        Arc::downgrade(&self.snapshot)
    }

    /// The entries that were added or updated since the snapshot, removed ones too.
    pub fn edited(&self) -> impl Iterator<Item = Id> {
        self.overlay.patches.keys().copied().chain(self.first_added..self.end())
    }

    /// The files and folders below the root.
    pub fn entries(&self) -> usize {
        self.len() - 1
    }

    /// The folders, the root included.
    pub fn folders(&self) -> usize {
        self.stored().tree.len() + self.overlay.added.folders - self.overlay.removed_folders
    }

    /// The size of the overlay: additions, removals and updates since the snapshot.
    pub fn changes(&self) -> usize {
        let Overlay { added, removed_count, patches, stamps, .. } = &self.overlay;
        added.len() + removed_count + patches.len().max(stamps.len())
    }

    /// Whether the entry has not been removed.
    #[inline]
    pub fn holds(&self, id: Id) -> bool {
        !bits::get(&self.overlay.tombstones, id as usize)
    }

    /// The entry's name. The root's is empty.
    #[inline]
    pub fn name(&self, id: Id) -> &[u8] {
        match id.checked_sub(self.first_added) {
            Some(position) => self.overlay.added.name(position as usize).get(),
            None => self.stored().name(id),
        }
    }

    /// The entry's metadata.
    #[inline]
    pub fn meta(&self, id: Id) -> Meta {
        self.overlay_meta(id).unwrap_or_else(|| self.stored().meta(id))
    }

    /// The entry's flags.
    #[inline]
    pub fn flags(&self, id: Id) -> Flags {
        self.overlay_meta(id).map_or_else(|| self.stored().flags_of(id), |meta| meta.flags)
    }

    /// Whether the entry is a folder. That never changes.
    #[inline]
    pub fn is_folder(&self, id: Id) -> bool {
        match self.node(id) {
            Some(node) => node.meta.flags.is_folder(),
            None => bits::get(self.stored().flag_bitmap(Flags::FOLDER), id as usize),
        }
    }

    /// The folder's stamp from when it was last listed.
    pub fn stamp(&self, folder: Id) -> Stamp {
        let stored = || self.stored().tree.folder(folder).map(|folder| folder.stamp);
        self.overlay.stamps.get(&folder).copied().or_else(stored).unwrap_or_default()
    }

    /// The entries directly in a folder, in no order.
    pub fn children(&self, folder: Id) -> impl Iterator<Item = Id> {
        let stored = self.stored().tree.folder(folder).map_or(0..0, |folder| folder.children());
        stored.chain(self.added_children(folder).iter().copied()).filter(|&id| self.holds(id))
    }

    /// The entry of exactly that name in a folder.
    pub fn child(&self, folder: Id, name: &[u8]) -> Option<Id> {
        let added = self.added_children(folder);
        let found = added.binary_search_by(|&id| self.name(id).cmp(name)).map(|at| added[at]);
        found.ok().or_else(|| self.stored_child(folder, name)).filter(|&id| self.holds(id))
    }

    /// Visits all that lies below a folder, each folder before its entries. `path` is the folder's,
    /// and is as it was afterwards. A folder is entered if `visit` returns true for it.
    pub fn walk(&self, top: Id, path: &mut RawPath, mut visit: impl FnMut(Id, &RawPath) -> bool) {
        let length = path.0.len();
        let mut pending: Vec<_> = self.children(top).map(|id| (id, length)).collect();
        while let Some((id, parent_length)) = pending.pop() {
            path.0.truncate(parent_length);
            path.push(self.name(id));
            if visit(id, path) && self.is_folder(id) {
                pending.extend(self.children(id).map(|child| (child, path.0.len())));
            }
        }
        path.0.truncate(length);
    }

    /// The entry at a path relative to the root.
    pub fn find(&self, relative: &[u8]) -> Option<Id> {
        let names = relative.split(|&byte| byte == RawPath::SEPARATOR);
        names
            .filter(|name| !name.is_empty())
            .try_fold(ROOT, |folder, name| self.child(folder, name))
    }

    fn stored_child(&self, folder: Id, name: &[u8]) -> Option<Id> {
        let stored = self.stored();
        let mut ids = stored.tree.folder(folder)?.children();
        let mut collator = Collator::default();
        // Collating costs far more than comparing bytes, so the last few are scanned.
        while ids.len() > 32 {
            let middle = ids.start.midpoint(ids.end);
            let is_before = collator.compare_strictly(name, stored.name(middle)).is_lt();
            ids = if is_before { ids.start..middle } else { middle..ids.end };
        }
        ids.find(|&id| stored.name(id) == name)
    }

    #[inline]
    pub(crate) fn stored(&self) -> &Sections<'_> {
        self.snapshot.sections()
    }

    /// Entries, the root included.
    pub(crate) fn len(&self) -> usize {
        self.stored().len() + self.overlay.added.len() - self.overlay.removed_count
    }

    /// The id that the next added entry will get.
    pub fn end(&self) -> Id {
        self.first_added + self.overlay.added.len() as Id
    }

    /// The ids of all entries, ascending.
    pub(crate) fn ids(&self) -> impl Iterator<Item = Id> {
        let all = (0..self.stored().len() as Id).chain(self.first_added..self.end());
        all.filter(|&id| self.holds(id))
    }

    #[inline]
    pub(crate) fn node(&self, id: Id) -> Option<&Node> {
        id.checked_sub(self.first_added).map(|position| self.overlay.added.node(position as usize))
    }

    /// The metadata, if the overlay added or patched the entry.
    #[inline]
    pub(crate) fn overlay_meta(&self, id: Id) -> Option<Meta> {
        match self.node(id) {
            Some(node) => Some(node.meta),
            None if bits::get(&self.overlay.patched, id as usize) => {
                self.overlay.patches.get(&id).copied()
            }
            None => None,
        }
    }

    #[inline]
    pub(crate) fn size(&self, id: Id) -> u64 {
        self.overlay_meta(id).map_or_else(|| self.stored().size(id), |meta| meta.size)
    }

    #[inline]
    pub(crate) fn modified(&self, id: Id) -> Micros {
        self.overlay_meta(id)
            .map_or_else(|| self.stored().modified[id as usize], |meta| meta.modified)
    }

    /// Whether any entry might have one of these flags.
    pub(crate) fn may_have(&self, flags: Flags) -> bool {
        (self.stored().flags | self.overlay.flags).intersects(flags)
    }

    pub(crate) fn added_children(&self, folder: Id) -> &[Id] {
        self.overlay.children.get(&folder).map_or(&[], |ids| ids)
    }

    /// The folder that holds the entry. The root is its own.
    #[inline]
    pub(crate) fn parent(&self, id: Id) -> Id {
        self.node(id).map_or_else(|| self.stored().tree.parent_of(id).id, |node| node.parent)
    }

    /// The entry and the folders above it, up to and including the root.
    pub(crate) fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| (id != ROOT).then(|| self.parent(id)))
    }

    /// Steps down from the root.
    pub(crate) fn depth(&self, folder: Id) -> u32 {
        let known = |(steps, id)| Some(steps + self.stored().tree.folder(id)?.depth);
        let stored = (0..).zip(self.ancestors(folder)).find_map(known);
        stored.unwrap_or_else(|| self.ancestors(folder).count() as u32 - 1)
    }

    /// The entry's path below the root.
    pub fn relative_path(&self, id: Id) -> RawPath {
        self.path(id).below(self.root()).unwrap_or_default().into()
    }

    /// The entry's absolute path.
    pub fn path(&self, id: Id) -> RawPath {
        let trail: Vec<Id> = self.ancestors(id).take_while(|&id| id != ROOT).collect();
        let mut path = self.root.clone();
        trail.iter().rev().for_each(|&id| path.push(self.name(id)));
        path
    }
}
