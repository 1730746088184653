//! Changes to an index. They all go into the overlay, and keep folder sizes up to date.

use std::sync::Arc;

use everfind_query::Flags;

use crate::{Id, Index, Meta, ROOT, Stamp, bits};

impl Index {
    /// Adds entries whose names `folder` does not hold yet. Their ids count up from the one
    /// returned.
    pub fn add<'a>(
        &mut self,
        folder: Id,
        entries: impl IntoIterator<Item = (&'a [u8], Meta)>,
    ) -> Id {
        let first = self.end();
        let mut bytes = 0_u64;
        for (name, mut meta) in entries {
            if meta.flags.is_folder() {
                meta.size = 0;
            }
            bytes = bytes.wrapping_add(meta.size);
            self.push(folder, name, meta);
        }
        self.link_children(folder, first);
        self.add_to_sizes(folder, bytes);
        first
    }

    /// Replaces an entry's metadata. Its kind stays, and so does a folder's size.
    pub fn update(&mut self, id: Id, mut meta: Meta) {
        let old = self.meta(id);
        meta.flags.set(Flags::FOLDER, old.flags.is_folder());
        if old.flags.is_folder() {
            meta.size = old.size;
        }
        if meta != old {
            self.put(id, meta);
            self.add_to_sizes(self.parent(id), meta.size.wrapping_sub(old.size));
        }
    }

    /// Records a folder's stamp from when it was listed.
    pub fn set_stamp(&mut self, folder: Id, stamp: Stamp) {
        if self.stamp(folder) != stamp {
            self.overlay.stamps.insert(folder, stamp);
        }
    }

    /// Removes an entry other than the root, and all below it.
    pub fn remove(&mut self, id: Id) {
        if id == ROOT || !self.holds(id) {
            return;
        }
        self.add_to_sizes(self.parent(id), self.size(id).wrapping_neg());
        let words = (self.end() as usize).div_ceil(64);
        self.overlay.tombstones.resize(words, 0);
        let mut pending = Vec::new();
        let mut next = Some(id);
        while let Some(id) = next {
            if self.is_folder(id) {
                pending.extend(self.children(id));
                self.overlay.removed_folders += 1;
            }
            bits::set(&mut self.overlay.tombstones, id as usize);
            self.overlay.removed_count += 1;
            next = pending.pop();
        }
    }

    /// Moves an entry and all below it into `folder`, which must lie outside it and lack `name`.
    /// They get new ids; this returns the entry's.
    pub fn relocate(&mut self, id: Id, folder: Id, name: &[u8]) -> Id {
        let (moved, meta) = (self.end(), self.meta(id));
        self.push(folder, name, meta);
        self.link_children(folder, moved);
        self.add_to_sizes(folder, meta.size);

        let (mut children, mut name) = (Vec::new(), Vec::new());
        let mut pending = Vec::from_iter(meta.flags.is_folder().then_some((id, moved)));
        while let Some((old, new)) = pending.pop() {
            self.set_stamp(new, self.stamp(old));
            children.clear();
            children.extend(self.children(old));
            let first = self.end();
            for &child in &children {
                let meta = self.meta(child);
                if meta.flags.is_folder() {
                    pending.push((child, self.end()));
                }
                self.name(child).clone_into(&mut name);
                self.push(new, &name, meta);
            }
            self.link_children(new, first);
        }
        self.remove(id);
        moved
    }

    fn push(&mut self, folder: Id, name: &[u8], meta: Meta) {
        self.overlay.flags |= meta.flags;
        self.overlay.added.push(folder, name, meta);
    }

    /// Inserts the ids from `first` onwards into the folder's sorted list of added children.
    fn link_children(&mut self, folder: Id, first: Id) {
        let new = first..self.end();
        if new.is_empty() {
            return;
        }
        let mut shared = self.overlay.children.remove(&folder).unwrap_or_default();
        let ids = Arc::make_mut(&mut shared);
        if new.len() * 16 > ids.len() {
            ids.retain(|&id| self.holds(id));
            ids.extend(new);
            ids.sort_by(|&a, &b| self.name(a).cmp(self.name(b)));
        } else {
            for id in new {
                match ids.binary_search_by(|&other| self.name(other).cmp(self.name(id))) {
                    Ok(removed) => ids[removed] = id,
                    Err(at) => ids.insert(at, id),
                }
            }
        }
        self.overlay.children.insert(folder, shared);
    }

    /// Adds to the size of a folder and those above it. Sums wrap, so that they can be undone.
    fn add_to_sizes(&mut self, folder: Id, bytes: u64) {
        let mut next = (bytes != 0).then_some(folder);
        while let Some(id) = next {
            let meta = self.meta(id);
            self.put(id, Meta { size: meta.size.wrapping_add(bytes), ..meta });
            next = (id != ROOT).then(|| self.parent(id));
        }
    }

    fn put(&mut self, id: Id, meta: Meta) {
        let overlay = &mut self.overlay;
        overlay.flags |= meta.flags;
        if let Some(position) = id.checked_sub(self.first_added) {
            overlay.added.node_mut(position as usize).meta = meta;
        } else {
            overlay.patched.resize(self.first_added as usize / 64, 0);
            bits::set(&mut overlay.patched, id as usize);
            overlay.patches.insert(id, meta);
        }
    }
}
