//! What a scan reads from the disk and an index stores.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::{Flags, Micros};

/// An entry's metadata.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Meta {
    /// Its kind, its attributes and flags such as ignored and vendored.
    pub flags: Flags,
    /// Bytes. The index sums up a folder's size itself.
    pub size: u64,
    /// When it was last written, or [`Meta::UNKNOWN_TIME`].
    pub modified: Micros,
}

impl Meta {
    /// The time of an entry whose metadata could not be read.
    pub const UNKNOWN_TIME: Micros = Micros::MIN;
    /// The flag of an entry for which a file list gave no size.
    pub const UNKNOWN_SIZE: Flags = Flags::from_bits_retain(1 << 31);

    /// The size, unless it is unknown.
    pub fn known_size(&self) -> Option<u64> {
        (!self.flags.contains(Meta::UNKNOWN_SIZE)).then_some(self.size)
    }

    /// The modified time, unless it is unknown.
    pub fn known_time(&self) -> Option<Micros> {
        (self.modified != Meta::UNKNOWN_TIME).then_some(self.modified)
    }
}

/// A folder's identity and version, read just before it was listed. While they are unchanged, so
/// are the names in it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(C)]
pub struct Stamp {
    /// Tells the folder from another at the same path; 0 if it was never listed.
    pub identity: u64,
    /// Changes whenever an entry is added or removed; 0 if it is unknown or unreliable.
    pub version: u64,
}
