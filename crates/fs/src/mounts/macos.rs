//! The mount table on macOS, from `getfsstat`.

use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;

use everfind_query::RawPath;

use super::macos_volume::describe;
use super::table::{Mount, MountTable};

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
    let point = RawPath(text(&found.f_mntonname).into());
    describe(point, &text(&found.f_fstypename), found.f_flags, text(&found.f_mntfromname))
}
