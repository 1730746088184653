//! The columns that no name search reads: change times, identities and blocks. They come last in
//! the file, and format 1 lacks them.

use std::io::{self, Write};

use everfind_query::{Identity, Meta, Micros};

use super::format::{SectionReader, SectionWriter, SnapshotError};
use crate::{Id, bits};

/// In the column of blocks: look in the table of large files.
const MANY_BLOCKS: u16 = u16::MAX;

#[derive(Default)]
pub struct Inodes<'a> {
    pub changed: &'a [Micros],
    pub identities: &'a [Identity],
    pub blocks: &'a [u16],
    /// Ids with their blocks, ascending.
    many_blocks: &'a [[u32; 2]],
    /// A bitmap of the files that have other names.
    pub linked: &'a [u64],
}

impl<'a> Inodes<'a> {
    pub fn write(
        file: &mut SectionWriter<impl Write>,
        entries: impl ExactSizeIterator<Item = Meta> + Clone,
    ) -> io::Result<()> {
        let (mut many_blocks, mut linked) = (Vec::new(), vec![0; entries.len().div_ceil(64)]);
        file.section_from(entries.clone().map(|meta| meta.changed))?;
        file.section_from(entries.clone().map(|meta| meta.identity))?;
        file.section_from((0..).zip(entries).map(|(id, meta): (Id, _)| {
            if meta.has_other_names {
                bits::set(&mut linked, id as usize);
            }
            let blocks = u16::try_from(meta.blocks).unwrap_or(MANY_BLOCKS);
            many_blocks.extend((blocks == MANY_BLOCKS).then_some([id, meta.blocks]));
            blocks
        }))?;
        file.section(&many_blocks)?;
        file.section(&linked)
    }

    pub(super) fn read(file: &mut SectionReader<'a>) -> Result<Inodes<'a>, SnapshotError> {
        Ok(Inodes {
            changed: file.section()?,
            identities: file.section()?,
            blocks: file.section()?,
            many_blocks: file.section()?,
            linked: file.section()?,
        })
    }

    pub(super) fn fits(&self, entries: usize) -> bool {
        [self.changed.len(), self.identities.len(), self.blocks.len()] == [entries; 3]
            && self.linked.len() == entries.div_ceil(64)
    }

    #[inline]
    pub fn blocks(&self, id: Id) -> u32 {
        match self.blocks.get(id as usize).copied().unwrap_or(0) {
            MANY_BLOCKS => {
                let found = self.many_blocks.binary_search_by_key(&id, |&[id, _]| id);
                found.map_or(0, |at| self.many_blocks[at][1])
            }
            blocks => blocks.into(),
        }
    }

    /// An entry's metadata as far as these columns have it.
    #[inline]
    pub fn meta(&self, id: Id) -> Meta {
        let at = id as usize;
        Meta {
            changed: self.changed.get(at).copied().unwrap_or(Meta::UNKNOWN_TIME),
            identity: self.identities.get(at).copied().unwrap_or(Identity::UNKNOWN),
            has_other_names: bits::get(self.linked, at),
            blocks: self.blocks(id),
            ..Meta::default()
        }
    }
}
