//! What the index knows about one file or folder.

use everfind_query::Flags;
pub use everfind_query::{Meta, Stamp};

/// An entry's number. It stays the same until the index is compacted.
pub type Id = u32;

/// The indexed folder itself.
pub const ROOT: Id = 0;

/// A folder that a file list does not name, but that its paths pass through.
pub(crate) const IMPLIED: Flags = Flags::from_bits_retain(1 << 30);
/// A file list gave no size.
pub(crate) const UNKNOWN_SIZE: Flags = Meta::UNKNOWN_SIZE;
