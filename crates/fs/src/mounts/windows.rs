//! The mount table on Windows: the drives, and all shares as one remote mount.
//!
//! A volume that is mounted in a folder is a junction, so it is listed and not entered.

use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_query::RawPath;
use parking_lot::Mutex;
use windows_sys::Win32::Storage::FileSystem::{GetDriveTypeW, GetLogicalDrives};

use super::table::{Mount, MountKind, MountTable};

const DRIVE_REMOTE: u32 = 4;
/// The table is asked for at each step of each path, and reading it takes a call for every drive.
const TABLE_TTL: Duration = Duration::from_secs(1);

/// The table as of the last second. No server is asked, so a hung one does no harm.
pub fn current() -> Arc<MountTable> {
    static KNOWN: Mutex<Option<(Instant, Arc<MountTable>)>> = Mutex::new(None);
    let mut known = KNOWN.lock();
    known.take_if(|(read_at, _)| read_at.elapsed() > TABLE_TTL);
    known.get_or_insert_with(|| (Instant::now(), read())).1.clone()
}

fn read() -> Arc<MountTable> {
    // SAFETY: the call takes nothing.
    let letters = unsafe { GetLogicalDrives() };
    let drives = (b'A'..=b'Z').filter(|letter| letters >> (letter - b'A') & 1 != 0).map(|letter| {
        let point = [letter, b':', b'\\', 0];
        // SAFETY: the path ends in a zero.
        let is_remote = unsafe { GetDriveTypeW(point.map(u16::from).as_ptr()) } == DRIVE_REMOTE;
        mount(&point[..3], if is_remote { MountKind::Remote } else { MountKind::Local })
    });
    super::table::reuse_if_equal(drives.chain([mount(br"\\", MountKind::Remote)]).collect())
}

/// Always 0: another volume under the same letter shows in the identity of its folders.
pub fn mount_id(_point: &RawPath) -> u64 {
    0
}

fn mount(point: &[u8], kind: MountKind) -> Mount {
    Mount { point: point.into(), kind, ..Mount::default() }
}
