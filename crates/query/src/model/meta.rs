//! What a scan reads from the disk and an index stores.

use serde::{Deserialize, Serialize};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::{Flags, Micros};

/// An entry's metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meta {
    /// Its kind, its attributes and flags such as ignored and vendored.
    pub flags: Flags,
    /// Bytes. The index sums up a folder's size itself.
    pub size: u64,
    /// When it was last written, or [`Meta::UNKNOWN_TIME`].
    pub modified: Micros,
    /// When its bytes, name or attributes last changed, or [`Meta::UNKNOWN_TIME`]. No program can
    /// set this time.
    pub changed: Micros,
    /// What all its names share, and a rename keeps.
    pub identity: Identity,
    /// It is a file with several hard links.
    pub has_other_names: bool,
    /// The space that it takes, in units of 512 bytes and at most [`u32::MAX`]. A folder's is its
    /// own, not a sum.
    pub blocks: u32,
}

/// Nothing is known.
impl Default for Meta {
    fn default() -> Meta {
        Meta {
            flags: Flags::empty(),
            size: 0,
            modified: Meta::UNKNOWN_TIME,
            changed: Meta::UNKNOWN_TIME,
            identity: Identity::UNKNOWN,
            has_other_names: false,
            blocks: 0,
        }
    }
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

/// A short digest of a file's number and birth time. It leaves out the device, whose number may
/// differ after a restart. Among millions of files a few pairs share one by chance.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    FromBytes,
    IntoBytes,
    Immutable,
    KnownLayout,
)]
#[repr(transparent)]
pub struct Identity(pub [u8; 5]);

impl Identity {
    /// That of an entry whose metadata was not read.
    pub const UNKNOWN: Identity = Identity([0; 5]);

    /// `is_unique` says that the digest covers a birth time, so no later file can get the same one.
    pub fn new(digest: u64, is_unique: bool) -> Identity {
        let [a, b, c, d, e, ..] = ((digest << 1).max(2) | u64::from(is_unique)).to_le_bytes();
        Identity([a, b, c, d, e])
    }

    /// Otherwise a new file may get it once this one is deleted.
    pub fn is_unique(self) -> bool {
        self.0[0] & 1 != 0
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
