//! The folder table: which entries lie in which folder.
//!
//! Entries store no parent. It is found from the table instead, which saves four bytes each.

use std::ops::Range;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::{Id, ROOT, Stamp, bits};

/// One folder. The table is in depth-first order, and `parent` and `next` are positions in it.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Folder {
    pub id: Id,
    pub parent: u32,
    /// The first folder that is not below this one.
    pub next: u32,
    /// Steps down from the root.
    pub depth: u32,
    pub children_start: Id,
    pub children_end: Id,
    pub stamp: Stamp,
}

impl Folder {
    pub fn children(&self) -> Range<Id> {
        self.children_start..self.children_end
    }
}

#[derive(Default)]
pub struct FolderTable<'a> {
    folders: &'a [Folder],
    is_folder: &'a [u64],
    /// For every 64 entries: the folders among earlier entries.
    folders_before: Vec<u32>,
    /// The table position of the n-th folder in id order.
    positions: Vec<u32>,
    /// For every 64 entries, and one past the end: the table position of the first one's parent.
    first_parents: Vec<u32>,
}

impl<'a> FolderTable<'a> {
    /// Derives the look-up tables; `None` if the folders do not form a tree over `entries`.
    pub(super) fn new(folders: &'a [Folder], is_folder: &'a [u64], entries: usize) -> Option<Self> {
        if !forms_tree(folders, entries) || bits::count(is_folder) != folders.len() {
            return None;
        }
        let running = is_folder.iter().scan(0, |sum, word| {
            *sum += word.count_ones();
            Some(*sum - word.count_ones())
        });
        let mut tree = FolderTable {
            folders,
            is_folder,
            folders_before: running.collect(),
            positions: vec![u32::MAX; folders.len()],
            first_parents: Vec::with_capacity(is_folder.len() + 1),
        };
        for (position, folder) in (0..).zip(folders) {
            let rank = tree.rank(folder.id)?;
            if std::mem::replace(&mut tree.positions[rank], position) != u32::MAX {
                return None;
            }
            tree.first_parents.resize((folder.children_end as usize).div_ceil(64), position);
        }
        tree.first_parents.push(folders.len() as u32 - 1);
        Some(tree)
    }

    #[inline]
    fn rank(&self, id: Id) -> Option<usize> {
        let (word, bit) = (id as usize / 64, id % 64);
        bits::get(self.is_folder, id as usize).then(|| {
            let earlier = (self.is_folder[word] & ((1 << bit) - 1)).count_ones();
            (self.folders_before[word] + earlier) as usize
        })
    }

    pub fn len(&self) -> usize {
        self.folders.len()
    }

    /// The record of `id`, if it is a folder of the snapshot.
    #[inline]
    pub fn folder(&self, id: Id) -> Option<&Folder> {
        Some(&self.folders[self.positions[self.rank(id)?] as usize])
    }

    /// The folder that holds `id`. The root is its own.
    #[inline]
    pub fn parent_of(&self, id: Id) -> &Folder {
        let word = id as usize / 64;
        let (first, last) = (self.first_parents[word], self.first_parents[word + 1]);
        let near = &self.folders[first as usize..=last as usize];
        &near[near.partition_point(|folder| folder.children_end <= id)]
    }

    /// The folder that holds `id`, if that is a folder of the snapshot. Quicker than a search.
    #[inline]
    pub fn above(&self, id: Id) -> Option<Id> {
        Some(self.folders[self.folder(id)?.parent as usize].id)
    }

    /// All that lies below `id`; empty unless it is a folder of the snapshot.
    pub fn descendants(&self, id: Id) -> Range<Id> {
        self.folder(id).map_or(0..0, |folder| {
            folder.children_start..self.folders[folder.next as usize - 1].children_end
        })
    }
}

fn forms_tree(folders: &[Folder], entries: usize) -> bool {
    let (Some(root), Some(last)) = (folders.first(), folders.last()) else { return false };
    let follows = |(position, pair): (u32, &[Folder])| {
        let folder = &pair[1];
        folders[..position as usize].get(folder.parent as usize).is_some_and(|parent| {
            folder.children_start == pair[0].children_end
                && folder.children_start <= folder.children_end
                && parent.children().contains(&folder.id)
                && folder.depth == parent.depth + 1
                && (position + 1..=parent.next).contains(&folder.next)
        })
    };
    [root.id, root.parent, root.depth, root.children_start] == [ROOT, 0, 0, 1]
        && root.children_start <= root.children_end
        && root.next as usize == folders.len()
        && last.children_end as usize == entries
        && (1..).zip(folders.windows(2)).all(follows)
}
