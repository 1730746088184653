//! Typed access to a snapshot's columns and tables.

use std::ops::Range;
use std::sync::OnceLock;

use everfind_query::{Flags, Micros};

use super::format::{BIG_SIZE, BigSize};
use super::inodes::Inodes;
use super::names::{Extensions, Names};
use super::tree::FolderTable;
use crate::{Id, Meta, bits};

/// The snapshot's sections, typed. Those with a value for each entry are indexed by [`Id`].
#[derive(Default)]
pub struct Sections<'a> {
    pub(super) label: &'a [u8],
    pub name_ids: &'a [u32],
    /// [`BIG_SIZE`] stands for a size in `big_sizes`.
    pub sizes: &'a [u32],
    pub(super) big_sizes: &'a [BigSize],
    pub modified: &'a [Micros],
    pub extension_ids: &'a [u16],
    /// The flags that any entry has.
    pub flags: Flags,
    /// A bitmap of entries for each bit of `flags`.
    pub(super) flag_bitmaps: &'a [u64],
    pub tree: FolderTable<'a>,
    pub names: Names<'a>,
    pub extensions: Extensions<'a>,
    pub inodes: Inodes<'a>,
    pub(super) extension_sketch: OnceLock<Vec<u64>>,
    pub(super) largest_sizes: OnceLock<Vec<u32>>,
}

impl<'a> Sections<'a> {
    pub fn len(&self) -> usize {
        self.name_ids.len()
    }

    #[inline]
    pub fn name(&self, id: Id) -> &[u8] {
        self.names.get(self.name_ids[id as usize] as usize)
    }

    /// The entries that have one flag; empty if none does.
    #[inline]
    pub fn flag_bitmap(&self, flag: Flags) -> &'a [u64] {
        if !self.flags.contains(flag) {
            return &[];
        }
        let words = self.len().div_ceil(64);
        let position = (self.flags.bits() & (flag.bits() - 1)).count_ones() as usize;
        &self.flag_bitmaps[position * words..][..words]
    }

    pub fn flags_of(&self, id: Id) -> Flags {
        let flag_bitmaps = self.flag_bitmaps.chunks_exact(self.len().div_ceil(64));
        let present = bits::ones_of(self.flags.bits().into()).zip(flag_bitmaps);
        let flag = |(bit, flag_bitmap)| u32::from(bits::get(flag_bitmap, id as usize)) << bit;
        Flags::from_bits_retain(present.map(flag).sum())
    }

    #[inline]
    pub fn size(&self, id: Id) -> u64 {
        match self.sizes[id as usize] {
            BIG_SIZE => self.big_sizes_in(id..id + 1).next().map_or(0, |(_, size)| size),
            size => size.into(),
        }
    }

    /// The entries among `ids` whose size does not fit the column.
    pub fn big_sizes_in(&self, ids: Range<Id>) -> impl Iterator<Item = (Id, u64)> {
        let first = self.big_sizes.partition_point(|big| big.id < ids.start.into());
        let inside = self.big_sizes[first..].iter().take_while(move |big| big.id < ids.end.into());
        inside.map(|big| (big.id as Id, big.size))
    }

    /// For every 64 entries, the [`Extensions::bit`] of each one's extension. Neighbours have few
    /// distinct extensions, so a scan can skip most of the column.
    pub fn extension_sketch(&self) -> &[u64] {
        let sketch = |ids: &[u16]| ids.iter().fold(0, |all, &id| all | Extensions::bit(id));
        self.extension_sketch.get_or_init(|| self.extension_ids.chunks(64).map(sketch).collect())
    }

    /// For every 64 entries, the largest value in the size column.
    pub fn largest_sizes(&self) -> &[u32] {
        let largest = |sizes: &[u32]| sizes.iter().copied().fold(0, u32::max);
        self.largest_sizes.get_or_init(|| self.sizes.chunks(64).map(largest).collect())
    }

    pub fn meta(&self, id: Id) -> Meta {
        let modified = self.modified[id as usize];
        Meta { flags: self.flags_of(id), size: self.size(id), modified, ..self.inodes.meta(id) }
    }
}
