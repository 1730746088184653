//! The mount table, in the same form on every system.

use std::path::PathBuf;

use everfind_query::RawPath;
use xxhash_rust::xxh3::Xxh3;

/// How a filesystem is to be treated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MountKind {
    /// It reports every change to a watcher.
    #[default]
    Local,
    /// Local, and its snapshots show as folders: btrfs and ZFS.
    Snapshotting,
    /// Network and FUSE filesystems, and those of unknown types: they change without events, and can hang.
    Remote,
    /// `/proc` and its like, which hold no files.
    Pseudo,
}

/// One mounted filesystem.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mount {
    /// Where it is mounted.
    pub point: RawPath,
    /// How it is to be treated.
    pub kind: MountKind,
    /// It is searched only if the scope lies in it: a cloud drive, or a volume that macOS hides.
    pub is_skipped: bool,
    /// Identifies what is mounted there.
    pub source: Vec<u8>,
}

/// The mounts that can be reached: none that another hides.
#[derive(Debug, Default)]
pub struct MountTable(pub Vec<Mount>);

impl MountTable {
    /// The network or FUSE mount that an absolute path lies in.
    pub fn remote_mount(&self, path: &RawPath) -> Option<PathBuf> {
        let mount = self.containing(path).filter(|mount| mount.kind == MountKind::Remote)?;
        Some(mount.point.to_path())
    }

    /// The mount that an absolute path lies in.
    pub fn containing(&self, path: &RawPath) -> Option<&Mount> {
        let above = self.0.iter().filter(|mount| path.below(&mount.point).is_some());
        above.max_by_key(|mount| mount.point.0.len())
    }

    /// The mounts strictly below a folder.
    pub fn below<'a>(&'a self, folder: &'a RawPath) -> impl Iterator<Item = &'a Mount> {
        self.0.iter().filter(|mount| mount.point.below(folder).is_some_and(|rest| !rest.is_empty()))
    }

    /// The kind of the mount that an absolute path lies in.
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

/// A table of these mounts: the previous one if it is equal. For systems that signal no change.
#[cfg(not(target_os = "linux"))]
pub fn reuse_if_equal(mounts: Vec<Mount>) -> std::sync::Arc<MountTable> {
    static LAST: parking_lot::Mutex<Option<std::sync::Arc<MountTable>>> =
        parking_lot::Mutex::new(None);
    let mut last = LAST.lock();
    last.take_if(|table| table.0 != mounts);
    last.get_or_insert_with(|| MountTable(mounts).into()).clone()
}
