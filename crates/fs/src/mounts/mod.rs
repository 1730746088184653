//! What is mounted where, and how far each kind of filesystem can be trusted.
//!
//! Each system provides `current`, which returns the same table until the mounts change.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(any(target_os = "macos", all(test, unix)))]
mod macos_volume;
mod table;
#[cfg(windows)]
mod windows;

use std::path::{Path, PathBuf};

use everfind_query::RawPath;

#[cfg(target_os = "linux")]
pub use self::linux::{current, mount_id, reload};
#[cfg(target_os = "macos")]
pub use self::macos::{current, current as reload, mount_id};
pub use self::table::{Mount, MountKind, MountTable};
#[cfg(windows)]
pub use self::windows::{current, current as reload, mount_id};
use crate::disk;

/// A digest of a folder and the mounts below it, for [`everfind_query::Scope::identity`]. It is
/// `None` if the folder is missing or remote; a remote one is not touched.
pub fn identify(path: &RawPath) -> Option<u64> {
    let table = current();
    if table.kind_at(path) == MountKind::Remote {
        return None;
    }
    Some(table.identify(path, disk::stamp_of(path).ok()?.identity))
}

/// The network or FUSE mount that an absolute path lies in, by the mount table alone.
pub fn remote_mount(path: &Path) -> Option<PathBuf> {
    current().remote_mount(&path.into())
}

/// Where network and FUSE filesystems are mounted.
pub fn remote_mounts() -> Vec<RawPath> {
    let table = current();
    let remote = table.0.iter().filter(|mount| mount.kind == MountKind::Remote);
    remote.map(|mount| mount.point.clone()).collect()
}
