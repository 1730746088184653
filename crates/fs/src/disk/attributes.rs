//! What Windows' attributes say of an entry.

use everfind_query::Flags;

const OFFLINE: u32 = 0x1000;
const RECALL_ON_OPEN: u32 = 0x4_0000;
const RECALL_ON_DATA_ACCESS: u32 = 0x40_0000;
/// The data is elsewhere: to open or list it would download it.
pub const PLACEHOLDER: u32 = OFFLINE | RECALL_ON_OPEN | RECALL_ON_DATA_ACCESS;
/// In a reparse tag: it stands for another place, as a junction or a symbolic link does.
const NAME_SURROGATE: u32 = 0x2000_0000;

pub fn flags(attributes: u32, reparse_tag: u32) -> Flags {
    let mut flags = Flags::from_bits_retain(attributes) & Flags::ATTRIBUTES;
    // Other reparse points, such as the folders of a cloud drive, hold entries of their own.
    let is_link = flags.contains(Flags::LINK) && reparse_tag & NAME_SURROGATE != 0;
    if is_link {
        flags -= Flags::FOLDER;
    } else if flags.contains(Flags::PARTIAL_FOLDER) && attributes & RECALL_ON_OPEN == 0 {
        flags -= Flags::OFFLINE;
    } else if attributes & PLACEHOLDER != 0 {
        flags |= Flags::OFFLINE;
        flags.set(Flags::SKIPPED, flags.is_folder());
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    const FOLDER: u32 = 0x10;
    const REPARSE_POINT: u32 = 0x400;
    const CLOUD: u32 = 0x9000_001A;

    #[test]
    fn a_junction_is_a_link_but_a_cloud_folder_is_a_folder() {
        let (junction, symbolic_link) = (0xA000_0003, 0xA000_000C);
        assert_eq!(flags(FOLDER | REPARSE_POINT, junction), Flags::LINK);
        assert_eq!(flags(FOLDER | REPARSE_POINT, symbolic_link), Flags::LINK);
        assert_eq!(flags(FOLDER | REPARSE_POINT, CLOUD), Flags::FOLDER | Flags::LINK);
        assert_eq!(flags(FOLDER, junction), Flags::FOLDER, "that was a size, not a tag");
    }

    #[test]
    fn a_placeholder_is_neither_opened_nor_entered() {
        for attribute in [OFFLINE, RECALL_ON_OPEN, RECALL_ON_OPEN | RECALL_ON_DATA_ACCESS] {
            assert!(flags(FOLDER | attribute, 0).contains(Flags::OFFLINE | Flags::SKIPPED));
        }
        for attribute in [OFFLINE, RECALL_ON_OPEN, RECALL_ON_DATA_ACCESS] {
            assert!(flags(attribute, 0).contains(Flags::OFFLINE));
        }
    }

    #[test]
    fn a_folder_that_is_only_partly_in_the_cloud_is_entered() {
        for more in [0, REPARSE_POINT | OFFLINE] {
            let found = flags(FOLDER | RECALL_ON_DATA_ACCESS | more, CLOUD);
            assert!(found.contains(Flags::PARTIAL_FOLDER));
            assert!(!found.intersects(Flags::OFFLINE | Flags::SKIPPED));
        }
    }
}
