//! Gives the entries of an index their ids in the next snapshot.

use crate::snapshot::tree::Folder;
use crate::{Id, Index, ROOT};

pub struct Layout {
    /// For each new id, the old one.
    pub old_ids: Vec<Id>,
    pub folders: Vec<Folder>,
}

pub fn lay_out(index: &Index, name_ids: &[u32]) -> Layout {
    let mut old_ids = Vec::with_capacity(index.len());
    let mut folders = Vec::<Folder>::with_capacity(index.folders());
    old_ids.push(ROOT);
    let mut pending = vec![Folder::default()];
    while let Some(mut folder) = pending.pop() {
        let (old, start) = (old_ids[folder.id as usize], old_ids.len());
        old_ids.extend(index.children(old));
        old_ids[start..].sort_unstable_by_key(|&id| name_ids[id as usize]);
        folder.children_start = start as Id;
        folder.children_end = old_ids.len() as Id;
        folder.stamp = index.stamp(old);
        let (parent, depth) = (folders.len() as u32, folder.depth + 1);
        folder.next = parent + 1;
        let inner = folder.children().rev().filter(|&id| index.is_folder(old_ids[id as usize]));
        pending.extend(inner.map(|id| Folder { id, parent, depth, ..Folder::default() }));
        folders.push(folder);
    }
    for position in (1..folders.len()).rev() {
        let Folder { parent, next, .. } = folders[position];
        let parent = &mut folders[parent as usize];
        parent.next = parent.next.max(next);
    }
    Layout { old_ids, folders }
}
