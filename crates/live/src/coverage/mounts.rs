//! Notices mounts that come and go in a root. No watcher reports those.

use std::sync::Arc;

use everfind_fs::mounts::{self, Mount, MountKind, MountTable};
use everfind_query::RawPath;

pub struct MountTracker {
    /// The table at the last refresh.
    pub table: Arc<MountTable>,
    /// The mount point of the drive that the root's entries came from.
    pub drive: RawPath,
    /// The mount that the root lies in and those below it, each with its [`mounts::mount_id`].
    known: Vec<(Mount, u64)>,
}

impl MountTracker {
    pub fn new(root: &RawPath) -> MountTracker {
        let table = mounts::current();
        MountTracker { drive: drive_of(root, &table), known: mounts_of(root, &table), table }
    }

    /// The paths, relative to `root`, at which something was mounted or unmounted since last time.
    pub fn refresh(&mut self, root: &RawPath) -> Vec<RawPath> {
        let table = mounts::current();
        if Arc::ptr_eq(&table, &self.table) {
            return Vec::new();
        }
        let before = std::mem::replace(&mut self.known, mounts_of(root, &table));
        self.table = table;
        let gone = before.iter().filter(|mount| !self.known.contains(mount));
        let changed = gone.chain(self.known.iter().filter(|mount| !before.contains(mount)));
        changed.map(|(mount, _)| mount.point.below(root).unwrap_or_default().into()).collect()
    }
}

/// The mount point that `root` lies under; empty if that is unknown.
pub fn drive_of(root: &RawPath, table: &MountTable) -> RawPath {
    table.containing(root).map(|mount| mount.point.clone()).unwrap_or_default()
}

/// Whether no drive is mounted at a point that [`drive_of`] gave earlier.
pub fn is_unmounted(drive: &RawPath, table: &MountTable) -> bool {
    let is_drive = |mount: &Mount| mount.point == *drive && mount.kind != MountKind::Pseudo;
    !drive.0.is_empty() && !table.0.iter().any(is_drive)
}

fn mounts_of(root: &RawPath, table: &MountTable) -> Vec<(Mount, u64)> {
    let with_id = |mount: &Mount| {
        // The path to a mount may lead through a remote one, which might hang.
        let is_safe = table.kind_at(&mount.point.split().0.into()) != MountKind::Remote;
        (mount.clone(), if is_safe { mounts::mount_id(&mount.point) } else { 0 })
    };
    table.containing(root).into_iter().chain(table.below(root)).map(with_id).collect()
}
