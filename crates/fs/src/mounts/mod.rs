//! What is mounted where, and how far each kind of filesystem can be trusted.
//!
//! Each system provides `current`, which returns the same table until the mounts change.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(windows)]
mod windows;

use std::path::{Path, PathBuf};

use everfind_query::RawPath;
use xxhash_rust::xxh3::Xxh3;

#[cfg(target_os = "linux")]
pub use self::linux::{current, mount_id, reload};
#[cfg(target_os = "macos")]
pub use self::macos::{current, current as reload, mount_id, through_firmlinks};
#[cfg(windows)]
pub use self::windows::{current, current as reload, mount_id};
use crate::disk;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MountKind {
    #[default]
    Local,
    /// Local, and its snapshots show as folders: btrfs and ZFS.
    Snapshotting,
    /// Network and FUSE filesystems, and those of unknown types: they change without events, and can hang.
    Remote,
    /// `/proc` and its like, which hold no files.
    Pseudo,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mount {
    pub point: RawPath,
    pub kind: MountKind,
    /// Tells what is mounted there from anything else that might be.
    pub source: Vec<u8>,
}

/// The mounts that can be reached: none that another hides.
#[derive(Debug, Default)]
pub struct MountTable(pub Vec<Mount>);

impl MountTable {
    /// The mount that an absolute path lies in.
    pub fn containing(&self, path: &RawPath) -> Option<&Mount> {
        let above = self.0.iter().filter(|mount| path.below(&mount.point).is_some());
        above.max_by_key(|mount| mount.point.0.len())
    }

    /// The mounts strictly below a folder.
    pub fn below<'a>(&'a self, folder: &'a RawPath) -> impl Iterator<Item = &'a Mount> {
        self.0.iter().filter(|mount| mount.point.below(folder).is_some_and(|rest| !rest.is_empty()))
    }

    pub fn kind_at(&self, path: &RawPath) -> MountKind {
        self.containing(path).map_or(MountKind::Local, |mount| mount.kind)
    }

    /// Whether a folder holds snapshots, which would multiply every result.
    pub fn holds_snapshots(&self, folder: &RawPath) -> bool {
        matches!(folder.name(), b".snapshots" | b".zfs" | b"timeshift-btrfs" | b"@snapshots")
            && self.kind_at(folder) == MountKind::Snapshotting
    }

    /// The identity of a scope whose folder has the identity `folder`.
    pub fn identify(&self, path: &RawPath, folder: u64) -> u64 {
        // Two namespaces may list the same mounts in different orders.
        self.below(path).fold(folder, |digest, mount| {
            let mut hasher = Xxh3::new();
            hasher.update(mount.point.as_bytes());
            hasher.update(&mount.source);
            digest.wrapping_add(hasher.digest())
        })
    }
}

/// The last table again if it holds just these mounts, for a system that gives no word of a change.
#[cfg(not(target_os = "linux"))]
fn unless_changed(mounts: Vec<Mount>) -> std::sync::Arc<MountTable> {
    static LAST: parking_lot::Mutex<Option<std::sync::Arc<MountTable>>> =
        parking_lot::Mutex::new(None);
    let mut last = LAST.lock();
    last.take_if(|table| table.0 != mounts);
    last.get_or_insert_with(|| MountTable(mounts).into()).clone()
}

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
    let table = current();
    let mount = table.containing(&path.into()).filter(|mount| mount.kind == MountKind::Remote)?;
    Some(mount.point.to_path())
}

/// Where network and FUSE filesystems are mounted.
pub fn remote_mounts() -> Vec<RawPath> {
    let table = current();
    let remote = table.0.iter().filter(|mount| mount.kind == MountKind::Remote);
    remote.map(|mount| mount.point.clone()).collect()
}
