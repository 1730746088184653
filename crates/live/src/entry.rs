//! Which folders of an index have their contents in it.

use everfind_index::{Id, Index};
use everfind_query::Flags;

/// The flags of a folder that is listed in its parent, but deliberately not entered.
pub const NOT_ENTERED: Flags = Flags::EXCLUDED.union(Flags::SKIPPED).union(Flags::REMOTE);

/// An entry with one of these has nothing below it in the index, whatever the disk holds.
pub const HIDING: Flags = NOT_ENTERED.union(Flags::UNREADABLE);

/// Whether the entry is a folder that scans enter and can read.
pub fn is_open_folder(index: &Index, id: Id) -> bool {
    index.is_folder(id) && !index.flags(id).intersects(HIDING)
}
