//! Writes an index, overlay and all, as one snapshot. `snapshot::read` expects the sections in this
//! order.

use std::cmp::Reverse;
use std::io::{self, Write};

use everfind_query::{Folding, extension, fold};
use hashbrown::HashMap;

use super::layout::lay_out;
use super::ranking::{Ranking, rank_names};
use crate::snapshot::format::{BIG_SIZE, BigSize, MAX_ENTRIES, SectionWriter};
use crate::snapshot::inodes::Inodes;
use crate::snapshot::names::{CHAR_CLASSES, CharMask, Extensions};
use crate::snapshot::trigrams::TrigramLists;
use crate::{Id, Index, bits};

/// Returns the new id of each old one.
pub fn snapshot(index: &Index, label: &[u8], out: impl Write + Send) -> io::Result<Vec<Id>> {
    if index.end() as usize > MAX_ENTRIES {
        return Err(too_large());
    }
    let Ranking { first_ids, ties, name_ids } = rank_names(index);
    let names = first_ids.iter().map(|&id| index.name(id));
    let mut file = SectionWriter::new(out)?;

    let (indexes, entries) = rayon::join(
        || NameIndexes::of(names.clone()),
        || {
            let layout = lay_out(index, &name_ids);
            file.section(label)?;
            file.section(&layout.folders)?;
            write_metadata(&mut file, index, &layout.old_ids)?;
            let name_ids = layout.old_ids.iter().map(|&old| name_ids[old as usize]);
            file.section_from(name_ids.clone())?;
            write_postings(&mut file, name_ids, first_ids.len())?;
            write_strings(&mut file, names.clone())?;
            io::Result::Ok(layout.old_ids)
        },
    );
    let old_ids = entries?;
    file.section(&ties)?;
    file.section(&indexes.char_bitmaps)?;
    write_strings(&mut file, indexes.trigrams.lists.iter().map(Vec::as_slice))?;
    let (table, extension_ids) = indexes.extensions.into_table();
    write_strings(&mut file, table.iter().map(Vec::as_slice))?;
    file.section_from(old_ids.iter().map(|&old| extension_ids[name_ids[old as usize] as usize]))?;
    let inode =
        |&old: &Id| index.overlay_meta(old).unwrap_or_else(|| index.stored().inodes.meta(old));
    Inodes::write(&mut file, old_ids.iter().map(inode))?;
    file.finish()?;

    let mut new_ids = name_ids;
    (0..).zip(old_ids).for_each(|(new, old)| new_ids[old as usize] = new);
    Ok(new_ids)
}

fn too_large() -> io::Error {
    io::Error::other("one index holds at most a billion entries and 4 GB of distinct names")
}

fn write_metadata(
    file: &mut SectionWriter<impl Write>,
    index: &Index,
    old_ids: &[Id],
) -> io::Result<()> {
    let mut big_sizes = Vec::new();
    file.section_from((0..).zip(old_ids).map(|(id, &old)| match index.size(old) {
        size if size < BIG_SIZE.into() => size as u32,
        size => {
            big_sizes.push(BigSize { id, size });
            BIG_SIZE
        }
    }))?;
    file.section(&big_sizes)?;
    file.section_from(old_ids.iter().map(|&old| index.modified(old)))?;

    let mut flag_bitmaps: [Vec<u64>; 32] = Default::default();
    let mut present = 0;
    for (id, &old) in old_ids.iter().enumerate() {
        let flags = index.flags(old).bits();
        present |= flags;
        for bit in bits::ones_of(flags.into()) {
            flag_bitmaps[bit].resize(old_ids.len().div_ceil(64), 0);
            bits::set(&mut flag_bitmaps[bit], id);
        }
    }
    file.section(&[present])?;
    file.section_from(flag_bitmaps.into_iter().flatten())
}

fn write_postings(
    file: &mut SectionWriter<impl Write>,
    name_ids: impl ExactSizeIterator<Item = u32> + DoubleEndedIterator + Clone,
    names: usize,
) -> io::Result<()> {
    let mut starts = vec![0_u32; names + 1];
    name_ids.clone().for_each(|name| starts[name as usize] += 1);
    (1..starts.len()).for_each(|name| starts[name] += starts[name - 1]);
    let mut entries = vec![0; name_ids.len()];
    for (id, name) in name_ids.enumerate().rev() {
        starts[name as usize] -= 1;
        entries[starts[name as usize] as usize] = id as Id;
    }
    file.section(&starts)?;
    file.section(&entries)
}

fn write_strings<'a>(
    file: &mut SectionWriter<impl Write>,
    strings: impl Iterator<Item = &'a [u8]> + Clone,
) -> io::Result<()> {
    let mut end = 0;
    file.section_from([0].into_iter().chain(strings.clone().map(|string| {
        end += string.len();
        end as u32
    })))?;
    u32::try_from(end).map_err(|_| too_large())?;
    file.begin()?;
    let mut batch = Vec::new();
    for string in strings {
        batch.extend_from_slice(string);
        if batch.len() >= 1 << 17 {
            file.append(&batch)?;
            batch.clear();
        }
    }
    file.append(&batch)
}

/// The secondary indexes over the folded names.
struct NameIndexes {
    char_bitmaps: Vec<u64>,
    trigrams: TrigramLists,
    extensions: ExtensionCounter,
}

impl NameIndexes {
    fn of<'a>(names: impl ExactSizeIterator<Item = &'a [u8]>) -> NameIndexes {
        let words = names.len().div_ceil(64);
        let mut indexes = NameIndexes {
            char_bitmaps: vec![0; words * CHAR_CLASSES],
            trigrams: TrigramLists::new(names.len()),
            extensions: ExtensionCounter::default(),
        };
        let mut folded = Vec::new();
        for (position, name) in names.enumerate() {
            folded.clear();
            fold(name, Folding::default(), &mut folded);
            for class in bits::ones_of(CharMask::of(&folded).0) {
                bits::set(&mut indexes.char_bitmaps, class * words * 64 + position);
            }
            indexes.trigrams.add(position, &folded);
            indexes.extensions.add(extension(&folded));
        }
        indexes
    }
}

/// Numbers the extensions as they come, and counts the names that have each.
#[derive(Default)]
struct ExtensionCounter {
    numbers_and_counts: HashMap<Vec<u8>, (u32, u32)>,
    of_names: Vec<u32>,
}

impl ExtensionCounter {
    fn add(&mut self, extension: Option<&[u8]>) {
        let next = self.numbers_and_counts.len() as u32;
        self.of_names.push(extension.map_or(u32::MAX, |extension| {
            let (number, count) = self.numbers_and_counts.entry_ref(extension).or_insert((next, 0));
            *count += 1;
            *number
        }));
    }

    /// The sorted table of the commonest extensions, and each name's id in it.
    fn into_table(self) -> (Vec<Vec<u8>>, Vec<u16>) {
        let mut all: Vec<_> = self.numbers_and_counts.into_iter().collect();
        let mut ids = vec![Extensions::UNLISTED; all.len()];
        all.sort_unstable_by_key(|&(_, (number, count))| (Reverse(count), number));
        all.truncate(Extensions::MAX);
        all.sort_unstable();
        for (id, (_, (number, _))) in all.iter().enumerate() {
            ids[*number as usize] = id as u16;
        }
        let id = |&number: &u32| ids.get(number as usize).copied().unwrap_or(Extensions::NONE);
        (
            all.into_iter().map(|(extension, _)| extension).collect(),
            self.of_names.iter().map(id).collect(),
        )
    }
}
