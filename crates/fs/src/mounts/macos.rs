//! The mount table on macOS, from `getfsstat`.

use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;

use everfind_query::RawPath;

use super::table::{Mount, MountKind, MountTable};
use crate::disk::firmlinks::{DATA_VOLUME, through_firmlinks};

/// The table as of now. No filesystem is asked, so a hung one does no harm.
pub fn current() -> Arc<MountTable> {
    // SAFETY: with no buffer, the call only counts.
    let count = unsafe { libc::getfsstat(ptr::null_mut(), 0, libc::MNT_NOWAIT) };
    let mut mounts = Vec::<libc::statfs>::with_capacity(count.max(0) as usize + 8);
    let bytes = (mounts.capacity() * size_of::<libc::statfs>()) as i32;
    // SAFETY: the buffer has that many bytes, and the call says how many entries it has filled.
    unsafe {
        let filled = libc::getfsstat(mounts.as_mut_ptr(), bytes, libc::MNT_NOWAIT);
        mounts.set_len((filled.max(0) as usize).min(mounts.capacity()));
    }
    super::table::reuse_if_equal(mounts.iter().map(mount).collect())
}

/// Always 0: a mount is identified by its source, the device or the server's share.
pub fn mount_id(_point: &RawPath) -> u64 {
    0
}

fn mount(found: &libc::statfs) -> Mount {
    let text = |field: &[c_char]| -> Vec<u8> {
        field.iter().map(|byte| byte.cast_unsigned()).take_while(|byte| *byte != 0).collect()
    };
    let (point, filesystem) = (RawPath(text(&found.f_mntonname).into()), text(&found.f_fstypename));
    let kind = match &filesystem[..] {
        b"devfs" | b"autofs" => MountKind::Pseudo,
        _ if point.0 == DATA_VOLUME => MountKind::Pseudo,
        _ if found.f_flags & libc::MNT_LOCAL.cast_unsigned() == 0 => MountKind::Remote,
        b"apfs" | b"hfs" | b"msdos" | b"exfat" | b"ntfs" | b"cd9660" | b"udf" => MountKind::Local,
        _ => MountKind::Remote,
    };
    Mount {
        point: through_firmlinks(&point).unwrap_or(point),
        kind,
        source: text(&found.f_mntfromname),
    }
}
