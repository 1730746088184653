//! The slow work on watches, which no query or scan should wait for: removing them, and replacing
//! them with others. A replacement is added before the old watch goes, so no event is lost.

use std::os::fd::AsFd;

use everfind_query::RawPath;
use parking_lot::Mutex;

use super::ids::{Mechanism, WatchId};
use super::kernel_event::KernelEvent;
use super::watches::Watches;
use crate::disk::Folder;
use crate::mounts::{self, MountKind, MountTable};

/// Watches handled between two reads of the queues. Each removed inotify watch queues an event.
const CHUNK_SIZE: usize = 256;
/// Marks move to a new group when more than one in this many cannot be removed.
const ORPHAN_RATIO: usize = 16;

/// Releases all that closed roots hold.
pub fn release_closed_roots(watches: &Mutex<Watches>) {
    loop {
        let mut guard = watches.lock();
        let Watches { table, filesystems, .. } = &mut *guard;
        let Some((&root, entry)) = table.roots.iter().find(|(_, it)| it.is_closed) else { return };
        let paths: Vec<_> = entry.folders.keys().take(CHUNK_SIZE).cloned().collect();
        paths.iter().for_each(|path| _ = table.release(root, path));
        if paths.is_empty() {
            let unused = (table.roots.remove(&root), filesystems.remove_root(root));
            drop(guard);
            drop(unused);
        }
    }
}

/// Removes the watches that have lost their last holder.
pub fn remove_orphans(watches: &Mutex<Watches>) {
    let removals = std::mem::take(&mut watches.lock().table.removals);
    for chunk in removals.chunks(CHUNK_SIZE) {
        let mounts = mounts::current();
        for (id, path) in chunk {
            let folder = matches!(id, WatchId::Mark(_)).then(|| open(path, &mounts)).flatten();
            watches.lock().remove_orphan(*id, folder.as_ref().map(AsFd::as_fd));
        }
        watches.lock().read_events();
    }
}

/// Whether many marks are left on folders that were moved out of reach.
pub fn has_many_orphans(watches: &Watches) -> bool {
    let table = &watches.table;
    let stuck = table.orphan_count.saturating_sub(table.removals.len());
    stuck * ORPHAN_RATIO > table.counts[Mechanism::Fanotify]
}

/// Moves the marks that are held to a new group, and closes the old one with the rest.
pub fn replace_group(watches: &Mutex<Watches>, announce_queues: impl Fn()) {
    let ids: Vec<_> = {
        let watches = &mut *watches.lock();
        if watches.marks.as_mut().is_none_or(|marks| marks.open_new_group().is_err()) {
            return;
        }
        watches.in_old_group = watches.table.ids(Mechanism::Fanotify).collect();
        watches.in_old_group.iter().copied().collect()
    };
    announce_queues();
    let mounts = mounts::current();
    for id in ids {
        if let Some((folder, identity)) = reopen(watches, id, &mounts) {
            let watches = &mut *watches.lock();
            if watches.in_old_group.contains(&id)
                && let Ok(added) = watches.add(Mechanism::Fanotify, folder.as_fd(), identity)
            {
                watches.remove_orphan(added, Some(folder.as_fd()));
            }
        }
    }
    let mut guard = watches.lock();
    guard.read_events();
    for id in std::mem::take(&mut guard.in_old_group) {
        // If a root holds it, its folder was not where the root has it. A crawl finds out why.
        guard.table.route(KernelEvent::Lost(id));
        guard.table.remove(id);
    }
    let old_queue = guard.marks.as_mut().and_then(|marks| marks.old_queue.take());
    drop(guard);
    drop(old_queue);
}

/// Turns the watches past one mechanism's share into the other's, as far as that has room.
pub fn convert_excess(watches: &Mutex<Watches>) {
    let [marks, inotify] = Mechanism::ALL;
    for (from, to) in [(marks, inotify), (inotify, marks)] {
        let is_due = |it: &Watches| it.table.counts[from] > it.share(from) && it.has_room(to);
        let ids: Vec<_> = match &*watches.lock() {
            watches if is_due(watches) => watches.table.ids(from).collect(),
            _ => continue,
        };
        let mounts = mounts::current();
        for old in ids.into_iter().take_while(|_| is_due(&watches.lock())) {
            let Some((folder, identity)) = reopen(watches, old, &mounts) else { continue };
            let watches = &mut *watches.lock();
            if let Ok(new) = watches.add(to, folder.as_fd(), identity) {
                watches.table.hand_over(old, new);
                watches.read_events();
                watches.remove_orphan(old, Some(folder.as_fd()));
                watches.remove_orphan(new, Some(folder.as_fd()));
            }
        }
        let watches = &mut *watches.lock();
        watches.are_marks_unusable |= to == marks && is_due(watches);
    }
}

/// The folder of a watch that some root holds, with its identity, if it is still at its path.
fn reopen(watches: &Mutex<Watches>, id: WatchId, mounts: &MountTable) -> Option<(Folder, u64)> {
    let (path, identity) = watches.lock().table.locate(id)?;
    let folder = open(&path, mounts)?;
    (folder.stat(b"").ok()?.stamp.identity == identity).then_some((folder, identity))
}

/// Stays out of remote mounts, which may hang.
fn open(path: &RawPath, mounts: &MountTable) -> Option<Folder> {
    (mounts.kind_at(path) != MountKind::Remote).then(|| Folder::open_root(path, false).ok())?
}
