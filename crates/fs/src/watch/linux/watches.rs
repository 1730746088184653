//! All the watches of a process: the kernel's queues, the table of holders, and the budget.

use std::collections::HashSet;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

use super::budget::Budget;
use super::fanotify::filesystems::FilesystemMarks;
use super::fanotify::folders::FolderMarks;
use super::ids::{Mechanism, WatchId};
use super::inotify::Inotify;
use super::kernel_event::KernelEvent;
use super::table::Table;
use crate::watch::Usage;

#[derive(Default)]
pub struct Watches {
    pub filesystems: FilesystemMarks,
    /// `None` until a folder needs a watch of its own, and where the system refuses.
    pub marks: Option<FolderMarks>,
    pub inotify: Option<Inotify>,
    pub table: Table,
    pub budget: Budget,
    /// The marks that have yet to move to a new group.
    pub in_old_group: HashSet<WatchId>,
    /// Free marks are of no use, as the filesystem of a folder that needs one refused it.
    pub are_marks_unusable: bool,
    /// Watches await removal, or a folder went without, since this was last asked.
    pub needs_upkeep: bool,
}

impl Watches {
    pub fn queues(&self) -> Vec<Arc<OwnedFd>> {
        let marks = self.marks.iter().flat_map(|it| it.old_queue.iter().chain([&it.queue]));
        let others = self.inotify.iter().map(|it| &it.queue).chain(&self.filesystems.queue);
        marks.chain(others).cloned().collect()
    }

    /// Moves all events from the kernel's queues to the roots' inboxes.
    pub fn read_events(&mut self) {
        let Watches { filesystems, marks, inotify, table, .. } = self;
        filesystems.drain(&mut |root, event| table.deliver(root, event));
        let route = &mut |event: KernelEvent| table.route(event);
        marks.iter().for_each(|marks| marks.drain(route));
        inotify.iter().for_each(|inotify| inotify.drain(route));
    }

    pub fn share(&self, mechanism: Mechanism) -> usize {
        let is_available = match mechanism {
            Mechanism::Fanotify => self.marks.is_some(),
            Mechanism::Inotify => self.inotify.is_some() || self.filesystems.queue.is_some(),
        };
        if is_available { self.budget.share(mechanism) } else { 0 }
    }

    pub fn has_room(&self, mechanism: Mechanism) -> bool {
        self.table.counts[mechanism] < self.share(mechanism)
    }

    pub fn usage(&self) -> Usage {
        let [mark_share, inotify_share] = Mechanism::ALL.map(|mechanism| self.share(mechanism));
        let marks = self.table.counts[Mechanism::Fanotify];
        let usable = if self.are_marks_unusable { marks.min(mark_share) } else { mark_share };
        let capacity = self.budget.capped(usable + inotify_share);
        Usage {
            used: self.table.used(),
            marks,
            held: self.table.used() - self.table.orphan_count,
            budget: self.budget.capped(mark_share + inotify_share),
            system_budget: mark_share + inotify_share,
            capacity: capacity.saturating_sub(self.table.orphan_count),
        }
    }

    /// The watch that a folder has, or else a new one if the budget allows.
    pub fn acquire(&mut self, folder: BorrowedFd, identity: u64) -> Option<WatchId> {
        // Only the kernel knows whether a watch is still there, so it is asked even for a known one.
        if let Some(known) = self.table.find(identity)
            && let Ok(id) = self.add(known.mechanism(), folder, identity)
        {
            return Some(id);
        }
        let one_more = self.table.used() + 1;
        if self.budget.capped(one_more) < one_more {
            return None;
        }
        for mechanism in Mechanism::ALL {
            if self.has_room(mechanism)
                && let Ok(id) = self.add(mechanism, folder, identity)
            {
                self.are_marks_unusable &= mechanism != Mechanism::Fanotify;
                return Some(id);
            }
        }
        self.are_marks_unusable |= self.has_room(Mechanism::Fanotify);
        None
    }

    /// Asks the kernel for a watch, whatever the budget, and records it.
    pub fn add(
        &mut self,
        mechanism: Mechanism,
        folder: BorrowedFd,
        identity: u64,
    ) -> io::Result<WatchId> {
        let added = match mechanism {
            Mechanism::Fanotify => self.marks.as_mut().map(|marks| marks.add(folder)),
            Mechanism::Inotify => self.inotify.as_ref().map(|inotify| inotify.add(folder)),
        };
        let id = added.ok_or(io::ErrorKind::Unsupported)?.inspect_err(|error| {
            if error.kind() == io::ErrorKind::StorageFull {
                self.budget.note_refusal(mechanism, self.table.counts[mechanism]);
            }
        })?;
        self.table.insert(id, identity);
        self.in_old_group.remove(&id);
        Ok(id)
    }

    /// Ends a watch that no root holds. A mark stays unless `folder` is the one that it is on.
    pub fn remove_orphan(&mut self, id: WatchId, folder: Option<BorrowedFd>) {
        if !self.table.is_orphan(id) {
            return;
        }
        if let WatchId::Descriptor(descriptor) = id {
            self.inotify.iter().for_each(|inotify| inotify.remove(descriptor));
        } else if !self.marks.as_ref().zip(folder).is_some_and(|(it, at)| it.remove(id, at)) {
            return;
        }
        self.table.remove(id);
    }
}
