//! Folds the overlay into a new snapshot.
//!
//! Writing is slow, so it works on a clone while the index goes on changing. The changes made
//! meanwhile are then replayed on the new snapshot, so queries and edits never wait.

mod layout;
mod ranking;
mod write;

use std::io::{self, Write};

use crate::{Id, Index, Snapshot, bits};

/// How the ids of an index map to those of the snapshot written from it.
pub struct Renumbering {
    written: Index,
    new_ids: Vec<Id>,
}

impl Index {
    /// Writes the index as a snapshot, with `label` stored beside it.
    pub fn write(&self, label: &[u8], out: impl Write + Send) -> io::Result<Renumbering> {
        Ok(Renumbering { new_ids: write::snapshot(self, label, out)?, written: self.clone() })
    }
}

impl Renumbering {
    /// An index over `snapshot` that equals `now`, a later version of the index that was written.
    pub fn carry_over(self, snapshot: Snapshot, now: &Index) -> Index {
        let Renumbering { written, mut new_ids } = self;
        let mut next = Index::from_snapshot(now.root().clone(), snapshot);

        let removed = bits::ones(&now.overlay.tombstones).map(|id| id as Id);
        for id in removed.take_while(|&id| id < written.end()).filter(|&id| written.holds(id)) {
            next.remove(new_ids[id as usize]);
        }

        let touched = now.overlay.added.touched_since(&written.overlay.added);
        let touched = touched.map(|position| now.first_added + position as Id);
        for id in now.overlay.patches.keys().copied().chain(touched).filter(|&id| now.holds(id)) {
            next.update(new_ids[id as usize], now.meta(id));
        }

        new_ids.resize(now.end() as usize, 0);
        let mut added: Vec<Id> = (written.end()..now.end()).filter(|&id| now.holds(id)).collect();
        // A folder's id is greater than its parent's, so this order adds parents first.
        added.sort_by_key(|&id| now.parent(id));
        for siblings in added.chunk_by(|&a, &b| now.parent(a) == now.parent(b)) {
            let entries = siblings.iter().map(|&id| (now.name(id), now.meta(id)));
            let first = next.add(new_ids[now.parent(siblings[0]) as usize], entries);
            (first..).zip(siblings).for_each(|(new, &old)| new_ids[old as usize] = new);
        }

        for (&folder, &stamp) in now.overlay.stamps.iter().filter(|(id, _)| now.holds(**id)) {
            next.set_stamp(new_ids[folder as usize], stamp);
        }
        next
    }
}
