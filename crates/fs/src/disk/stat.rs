//! The result of `stat` on Unix, and the metadata and stamps that follow from it.

use everfind_query::{Flags, Identity, Meta, Micros, Stamp};
use rustix::fs::FileType;
use xxhash_rust::xxh3::xxh3_64;

use super::listing::{DirStat, ScanError};
use crate::file_times::{self, CLOCK_TICK};

/// What `stat` says, in the same form on every Unix. Times are seconds and nanoseconds.
pub struct Stat {
    pub kind: FileType,
    pub permissions: u32,
    /// The data is in the cloud, and reading it would fetch it.
    pub is_placeholder: bool,
    pub size: u64,
    pub blocks: u64,
    pub device: u64,
    pub inode: u64,
    pub has_other_names: bool,
    pub born: [i64; 2],
    pub modified: [i64; 2],
    pub changed: [i64; 2],
}

pub fn bare_meta(name: &[u8], mut flags: Flags) -> Meta {
    flags.set(Flags::HIDDEN, name.starts_with(b"."));
    Meta { flags, ..Meta::default() }
}

fn micros([seconds, nanoseconds]: [i64; 2]) -> Micros {
    seconds.saturating_mul(1_000_000).saturating_add(nanoseconds / 1000)
}

fn digest(numbers: [i64; 4]) -> u64 {
    xxh3_64(numbers.map(i64::to_le_bytes).as_flattened()).max(1)
}

impl Stat {
    pub fn meta(&self, name: &[u8]) -> Meta {
        let is_folder = self.kind == FileType::Directory;
        let mut flags = bare_meta(name, Flags::empty()).flags;
        flags.set(Flags::FOLDER, is_folder);
        flags.set(Flags::LINK, self.kind == FileType::Symlink);
        let is_regular = self.kind == FileType::RegularFile;
        flags.set(Flags::DEVICE, !is_regular && !flags.intersects(Flags::FOLDER | Flags::LINK));
        flags.set(Flags::READ_ONLY, self.permissions & 0o222 == 0);
        flags.set(Flags::EXECUTABLE, is_regular && self.permissions & 0o111 != 0);
        flags.set(Flags::OFFLINE, self.is_placeholder);
        flags.set(Flags::SKIPPED, self.is_placeholder && is_folder);
        let number = digest([0, self.inode.cast_signed(), self.born[0], self.born[1]]);
        Meta {
            flags,
            size: self.size,
            modified: micros(self.modified),
            changed: micros(self.changed),
            identity: Identity::new(number, self.born != [0; 2]),
            has_other_names: self.has_other_names && !is_folder,
            blocks: self.blocks.try_into().unwrap_or(u32::MAX),
        }
    }

    pub fn dir_stat(&self, name: &[u8], is_remote: bool) -> Result<DirStat, ScanError> {
        if self.kind != FileType::Directory {
            return Err(ScanError::Gone);
        }
        // Coarse times suggest FAT, which keeps no change time, and no times for its top folder.
        let is_settled = !is_remote
            && !file_times::is_coarse(self.changed[1])
            && file_times::is_settled(micros(self.changed), CLOCK_TICK);
        let [[a, b], [c, d], [e, f]] = [self.changed, self.modified, self.born];
        let stamp = Stamp {
            identity: digest([self.device.cast_signed(), self.inode.cast_signed(), e, f]),
            version: if is_settled { digest([a, b, c, d]) } else { 0 },
        };
        Ok(DirStat { meta: self.meta(name), stamp, device: self.device })
    }
}
