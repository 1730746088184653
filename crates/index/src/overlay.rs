//! The changes since the snapshot. Queries hold on to old versions, so it is cheap to copy.

use std::ops::Range;
use std::sync::Arc;

use everfind_query::{Collator, Flags, Folding, fold};
use hashbrown::HashMap;

use crate::snapshot::{CharMask, PaddedName};
use crate::{Id, Meta, Stamp};

/// Added entries per copy-on-write chunk.
pub const CHUNK: usize = 2048;

#[derive(Clone, Default)]
pub struct Overlay {
    /// Entries in the order of their arrival, so a folder precedes all that it holds.
    pub added: AddedEntries,
    /// A bitmap of removed ids, which includes the descendants of a removed folder.
    pub tombstones: Vec<u64>,
    pub removed_count: usize,
    pub removed_folders: usize,
    /// New metadata for entries of the snapshot, and a bitmap of those.
    pub patches: HashMap<Id, Meta>,
    pub patched: Vec<u64>,
    /// New stamps, for any folder.
    pub stamps: HashMap<Id, Stamp>,
    /// For any folder, its added children, sorted by the bytes of their names.
    pub children: HashMap<Id, Arc<Vec<Id>>>,
    /// The union of all flags ever written to the overlay.
    pub flags: Flags,
}

/// An added entry.
#[derive(Clone, Copy)]
pub struct Node {
    pub parent: Id,
    name_start: u32,
    name_end: u32,
    /// [`CharMask::to_u32`] of the name.
    pub char_mask: u32,
    /// The first bytes of the name's sort key, which are enough to order most names.
    pub order: u32,
    pub meta: Meta,
}

#[derive(Clone, Default)]
struct Chunk {
    nodes: Vec<Node>,
    names: Vec<u8>,
    /// The nodes' parents, once for each run of siblings.
    parents: Vec<Id>,
}

#[derive(Clone, Default)]
pub struct AddedEntries {
    chunks: Vec<Arc<Chunk>>,
    len: usize,
    pub folders: usize,
    collator: Collator,
    folded: Vec<u8>,
}

impl AddedEntries {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn node(&self, position: usize) -> &Node {
        &self.chunks[position / CHUNK].nodes[position % CHUNK]
    }

    pub fn node_mut(&mut self, position: usize) -> &mut Node {
        &mut Arc::make_mut(&mut self.chunks[position / CHUNK]).nodes[position % CHUNK]
    }

    #[inline]
    pub fn name(&self, position: usize) -> PaddedName<'_> {
        let chunk = &self.chunks[position / CHUNK];
        let node = &chunk.nodes[position % CHUNK];
        PaddedName::new(&chunk.names, node.name_start, node.name_end)
    }

    /// The positions of each chunk, and the folders that its entries lie in.
    pub fn parents_by_chunk(&self) -> impl Iterator<Item = (Range<usize>, &[Id])> {
        let chunks = (0..).step_by(CHUNK).zip(&self.chunks);
        chunks.map(|(first, chunk)| (first..first + chunk.nodes.len(), &chunk.parents[..]))
    }

    pub fn push(&mut self, parent: Id, name: &[u8], meta: Meta) {
        self.folded.clear();
        fold(name, Folding::default(), &mut self.folded);
        let key = self.collator.key(name);
        let order = u32::from_be_bytes(std::array::from_fn(|at| key.get(at).copied().unwrap_or(0)));

        if self.len.is_multiple_of(CHUNK) {
            let (nodes, names) = (Vec::with_capacity(CHUNK), Vec::with_capacity(CHUNK * 16));
            self.chunks.push(Arc::new(Chunk { nodes, names, parents: Vec::new() }));
        }
        let chunk = Arc::make_mut(&mut self.chunks[self.len / CHUNK]);
        if chunk.parents.last() != Some(&parent) {
            chunk.parents.push(parent);
        }
        let name_start = chunk.names.len() as u32;
        chunk.names.extend_from_slice(name);
        chunk.nodes.push(Node {
            parent,
            name_start,
            name_end: chunk.names.len() as u32,
            char_mask: CharMask::of(&self.folded).to_u32(),
            order,
            meta,
        });
        self.len += 1;
        self.folders += usize::from(meta.flags.is_folder());
        if chunk.nodes.len() == CHUNK {
            chunk.names.shrink_to_fit();
        }
    }

    /// The positions in `earlier`, an older version of this, whose nodes may have changed since.
    pub fn touched_since(&self, earlier: &AddedEntries) -> impl Iterator<Item = usize> {
        let pairs = self.chunks.iter().zip(&earlier.chunks).enumerate();
        let copied = pairs.filter(|(_, (now, then))| !Arc::ptr_eq(now, then));
        copied.flat_map(|(at, (_, then))| at * CHUNK..at * CHUNK + then.nodes.len())
    }
}
