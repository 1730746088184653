//! How a volume on macOS is treated, by its type and flags.

use everfind_query::RawPath;

use super::table::{Mount, MountKind};
use crate::disk::firmlinks::{DATA_VOLUME, through_firmlinks};

const MNT_LOCAL: u32 = 0x1000;
/// Finder does not show it: Preboot, swap, the images of simulators.
const MNT_DONTBROWSE: u32 = 0x10_0000;
const MNT_SNAPSHOT: u32 = 0x4000_0000;

/// The mount for one record of `getfsstat`.
pub fn describe(point: RawPath, filesystem: &[u8], flags: u32, source: Vec<u8>) -> Mount {
    let kind = match filesystem {
        b"devfs" | b"autofs" => MountKind::Pseudo,
        _ if point.0 == DATA_VOLUME => MountKind::Pseudo,
        _ if flags & MNT_LOCAL == 0 => MountKind::Remote,
        b"apfs" | b"hfs" | b"msdos" | b"exfat" | b"ntfs" | b"cd9660" | b"udf" => MountKind::Local,
        _ => MountKind::Remote,
    };
    // The system volume is a snapshot too.
    let is_skipped = flags & (MNT_DONTBROWSE | MNT_SNAPSHOT) != 0 && point.0 != "/";
    Mount { point: through_firmlinks(&point).unwrap_or(point), kind, is_skipped, source }
}

#[cfg(test)]
mod tests {
    use super::MountKind::{Local, Pseudo, Remote};
    use super::*;
    use crate::mounts::MountTable;
    use crate::skipped::is_skipped;

    #[test]
    fn hidden_volumes_and_snapshots_are_skipped_and_the_users_drives_are_not() {
        let backup = "/Volumes/com.apple.TimeMachine.localsnapshots/Backups.backupdb/Mac/1/Data";
        let volumes = [
            ("/", "apfs", 0x4480_d001, Local, false),
            ("/dev", "devfs", 0x0410_1000, Pseudo, true),
            ("/System/Volumes/Preboot", "apfs", 0x0490_9000, Local, true),
            ("/System/Volumes/Data", "apfs", 0x0490_9080, Pseudo, true),
            ("/Library/Developer/CoreSimulator/Volumes/iOS_22A", "apfs", 0x0490_9019, Local, true),
            (backup, "apfs", 0x4480_9001, Local, true),
            ("/Volumes/Photos", "exfat", 0x0020_1218, Local, false),
            ("/Volumes/share", "smbfs", 0x18, Remote, false),
        ];
        let path = |text: &str| RawPath::from(text.as_bytes());
        let mounts = volumes.map(|it| describe(path(it.0), it.1.as_bytes(), it.2, Vec::new()));
        let table = MountTable(mounts.into());
        for (point, _, _, kind, expected) in volumes {
            let found = (table.kind_at(&path(point)), is_skipped(&table, &path("/"), &path(point)));
            assert_eq!(found, (kind, expected), "{point}");
        }
    }
}
