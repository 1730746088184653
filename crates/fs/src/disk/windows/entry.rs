//! What a folder's listing says of one entry. Nothing here opens the entry itself.

use std::io;
use std::mem::offset_of;

use everfind_query::{Flags, Meta, RawPath, from_filetime};
use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, FILE_ATTRIBUTE_RECALL_ON_OPEN,
    FILE_ID_BOTH_DIR_INFO, FindClose, FindFirstFileW, WIN32_FIND_DATAW,
};

use super::win32::{succeeded, verbatim};

/// The data is elsewhere: to open or list it would download it.
pub const PLACEHOLDER: u32 =
    FILE_ATTRIBUTE_OFFLINE | FILE_ATTRIBUTE_RECALL_ON_OPEN | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS;
/// In a reparse tag: it stands for another place, as a junction or a symbolic link does.
const NAME_SURROGATE: u32 = 0x2000_0000;

/// The metadata in a `FILE_ID_BOTH_DIR_INFO`, and the distance to the next. The name goes to `name`.
pub fn read_record(record: &[u8], name: &mut RawPath) -> Option<(Meta, usize)> {
    macro_rules! field {
        ($field:ident: $kind:ty) => {
            <$kind>::from_le_bytes(
                *record.get(offset_of!(FILE_ID_BOTH_DIR_INFO, $field)..)?.first_chunk()?,
            )
        };
    }
    let units = record
        .get(offset_of!(FILE_ID_BOTH_DIR_INFO, FileName)..)?
        .get(..field!(FileNameLength: u32) as usize)?;
    name.0.clear();
    name.extend_utf16(units.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit)));
    // For a reparse point, the size of the extended attributes is replaced by the tag.
    let meta = meta(
        field!(FileAttributes: u32),
        field!(EaSize: u32),
        field!(EndOfFile: u64),
        field!(LastWriteTime: u64),
    );
    Some((meta, field!(NextEntryOffset: u32) as usize))
}

pub fn meta(attributes: u32, reparse_tag: u32, size: u64, written: u64) -> Meta {
    let mut flags = Flags::from_bits_retain(attributes) & Flags::ATTRIBUTES;
    // Other reparse points, such as the folders of a cloud drive, hold entries of their own.
    let is_link = flags.contains(Flags::LINK) && reparse_tag & NAME_SURROGATE != 0;
    if is_link {
        flags -= Flags::FOLDER;
    } else if attributes & PLACEHOLDER != 0 {
        flags |= Flags::OFFLINE;
        flags.set(Flags::SKIPPED, flags.is_folder());
    }
    Meta {
        flags,
        size,
        modified: if written == 0 { Meta::UNKNOWN_TIME } else { from_filetime(written) },
    }
}

/// The name that the last component of an absolute path has in its folder's listing.
pub fn stored_name(path: &RawPath) -> Option<RawPath> {
    find(&verbatim(path)).ok().map(|(name, _)| name)
}

/// The metadata of a placeholder. Only its parent's listing shows that even opening would fetch it.
pub fn placeholder(path: &RawPath) -> Option<Meta> {
    find(path).ok().map(|(_, meta)| meta).filter(|meta| meta.flags.contains(Flags::OFFLINE))
}

/// The name and metadata that the parent's listing has for a path.
pub fn find(path: &RawPath) -> io::Result<(RawPath, Meta)> {
    let (mut units, mut found) = (path.to_utf16(), WIN32_FIND_DATAW::default());
    units.push(0);
    // SAFETY: the path ends in a zero, `found` is writable, and the search is closed if it began.
    unsafe {
        let search = FindFirstFileW(units.as_ptr(), &mut found);
        succeeded((search != INVALID_HANDLE_VALUE).into())?;
        FindClose(search);
    }
    let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let (size, time) = (join(found.nFileSizeHigh, found.nFileSizeLow), found.ftLastWriteTime);
    let written = join(time.dwHighDateTime, time.dwLowDateTime);
    let name = RawPath::from_utf16(found.cFileName.into_iter().take_while(|unit| *unit != 0));
    Ok((name, meta(found.dwFileAttributes, found.dwReserved0, size, written)))
}

/// Wine can make neither junctions nor placeholders, so these are tested on their attributes.
#[cfg(test)]
mod tests {
    use super::*;

    const FOLDER: u32 = 0x10;
    const REPARSE_POINT: u32 = 0x400;

    fn flags(attributes: u32, reparse_tag: u32) -> Flags {
        meta(attributes, reparse_tag, 0, 0).flags
    }

    #[test]
    fn a_junction_is_a_link_but_a_cloud_folder_is_a_folder() {
        let (junction, symbolic_link, cloud) = (0xA000_0003, 0xA000_000C, 0x9000_001A);
        assert_eq!(flags(FOLDER | REPARSE_POINT, junction), Flags::LINK);
        assert_eq!(flags(FOLDER | REPARSE_POINT, symbolic_link), Flags::LINK);
        assert_eq!(flags(FOLDER | REPARSE_POINT, cloud), Flags::FOLDER | Flags::LINK);
        assert_eq!(flags(FOLDER, junction), Flags::FOLDER, "that was a size, not a tag");
    }

    #[test]
    fn a_placeholder_folder_is_not_entered() {
        for attribute in [0x1000, 0x4_0000, 0x40_0000] {
            assert!(flags(FOLDER | attribute, 0).contains(Flags::OFFLINE | Flags::SKIPPED));
            assert!(flags(attribute, 0).contains(Flags::OFFLINE));
        }
    }
}
