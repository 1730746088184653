//! Reads a snapshot's sections and checks every offset in them, so that no later access can fail.

use everfind_query::Flags;

use super::format::{MAX_ENTRIES, SectionReader, SnapshotError};
use super::inodes::Inodes;
use super::names::{CHAR_CLASSES, Extensions, Names, Strings};
use super::sections::Sections;
use super::tree::FolderTable;
use super::trigrams::Trigrams;

pub fn sections(file: &[u8]) -> Result<Sections<'_>, SnapshotError> {
    let mut file = SectionReader::new(file)?;
    let mut sections = Sections { label: file.section()?, ..Sections::default() };
    let folders = file.section()?;
    sections.sizes = file.section()?;
    sections.big_sizes = file.section()?;
    sections.modified = file.section()?;
    sections.flags = Flags::from_bits_retain(file.section::<u32>()?.first().copied().unwrap_or(0));
    sections.flag_bitmaps = file.section()?;
    sections.name_ids = file.section()?;
    sections.names = Names {
        posting_starts: file.section()?,
        postings: file.section()?,
        strings: Strings { starts: file.section()?, bytes: file.section()? },
        ties: file.section()?,
        char_bitmaps: file.section()?,
        trigrams: Trigrams { starts: file.section()?, lists: file.section()? },
    };
    sections.extensions = Extensions(Strings { starts: file.section()?, bytes: file.section()? });
    sections.extension_ids = file.section()?;
    if file.version >= 2 {
        sections.inodes = Inodes::read(&mut file)?;
        require(sections.inodes.fits(sections.len()), "its columns differ in length")?;
    }

    require(has_equal_lengths(&sections), "its columns differ in length")?;
    require(has_valid_names(&sections), "its name tables are inconsistent")?;
    let tree = FolderTable::new(folders, sections.flag_bitmap(Flags::FOLDER), sections.len());
    sections.tree = tree.ok_or(SnapshotError::Damaged("its folders do not form a tree"))?;
    Ok(sections)
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), SnapshotError> {
    holds.then_some(()).ok_or(SnapshotError::Damaged(otherwise))
}

fn has_equal_lengths(sections: &Sections) -> bool {
    let entries = sections.len();
    let flag_bitmaps = sections.flags.bits().count_ones() as usize;
    (1..=MAX_ENTRIES).contains(&entries)
        && [sections.sizes.len(), sections.modified.len(), sections.extension_ids.len()]
            == [entries; 3]
        && sections.flag_bitmaps.len() == flag_bitmaps * entries.div_ceil(64)
        && sections.big_sizes.is_sorted_by(|a, b| a.id < b.id)
}

fn has_valid_names(sections: &Sections) -> bool {
    let (names, extensions) = (&sections.names, &sections.extensions.0);
    let words = names.len().div_ceil(64);
    let all_below = |ids: &[u32], end| (ids.iter().copied().max().unwrap_or(0) as usize) < end;
    are_offsets(names.strings.starts, names.strings.bytes.len())
        && are_offsets(names.posting_starts, names.postings.len())
        && are_offsets(names.trigrams.starts, names.trigrams.lists.len())
        && are_offsets(extensions.starts, extensions.bytes.len())
        && names.posting_starts.len() == names.strings.starts.len()
        && (names.trigrams.starts.len() - 1).is_power_of_two()
        && extensions.len() <= Extensions::MAX
        && names.ties.len() == words
        && names.char_bitmaps.len() == words * CHAR_CLASSES
        && all_below(sections.name_ids, names.len())
        && all_below(names.postings, sections.len())
}

/// Whether `starts` are ascending offsets, the last of which is `length`.
fn are_offsets(starts: &[u32], length: usize) -> bool {
    starts.last().is_some_and(|&end| end as usize == length) && starts.is_sorted()
}
