//! Which roots hold which watches, under which paths. It routes events, and makes no system call.

use std::collections::{BTreeMap, HashMap};

use everfind_query::RawPath;

use super::ids::{Mechanism, PerMechanism, RootId, WatchId};
use super::inbox::Inbox;
use super::kernel_event::{KernelEvent, Name};
use crate::paths;
use crate::watch::{Action, Event};

#[derive(Default)]
pub struct Table {
    pub roots: BTreeMap<RootId, RootEntry>,
    watches: HashMap<WatchId, WatchEntry>,
    by_identity: HashMap<u64, WatchId>,
    /// The watches that the kernel holds, wanted or not.
    pub counts: PerMechanism<usize>,
    /// Those of them that no root holds.
    pub orphan_count: usize,
    /// Watches that lost their last holder and await removal, each with its last absolute path.
    pub removals: Vec<(WatchId, RawPath)>,
}

/// Paths are relative to the root.
#[derive(Default)]
pub struct RootEntry {
    pub path: RawPath,
    pub folders: BTreeMap<RawPath, WatchId>,
    pub counts: PerMechanism<usize>,
    /// The subfolders that are not entered or cannot be read. A mark on the parent reports their
    /// attributes under their own handles, and not by name as inotify does.
    pub unentered: BTreeMap<RawPath, WatchId>,
    pub inbox: Inbox,
    pub is_closed: bool,
}

struct WatchEntry {
    identity: u64,
    /// A folder has several if roots overlap, if it is bind-mounted, or in the middle of a move.
    holders: Vec<(RootId, RawPath)>,
    /// The watch of the other kind that has taken over its holders.
    successor: Option<WatchId>,
}

impl Table {
    pub fn used(&self) -> usize {
        self.watches.len()
    }

    /// The watch that a folder of this identity was last given.
    pub fn find(&self, identity: u64) -> Option<WatchId> {
        self.by_identity.get(&identity).copied()
    }

    pub fn ids(&self, mechanism: Mechanism) -> impl Iterator<Item = WatchId> {
        self.watches.keys().copied().filter(move |id| id.mechanism() == mechanism)
    }

    pub fn is_orphan(&self, id: WatchId) -> bool {
        self.watches.get(&id).is_some_and(|watch| watch.holders.is_empty())
    }

    /// An absolute path at which a watch's folder should be, and the folder's identity.
    pub fn locate(&self, id: WatchId) -> Option<(RawPath, u64)> {
        let watch = self.watches.get(&id)?;
        let (root, path) = watch.holders.first()?;
        Some((self.roots.get(root)?.path.join(path.as_bytes()), watch.identity))
    }

    /// Records a watch that the kernel holds.
    pub fn insert(&mut self, id: WatchId, identity: u64) {
        self.watches.entry(id).or_insert_with(|| {
            self.counts[id.mechanism()] += 1;
            self.orphan_count += 1;
            self.by_identity.insert(identity, id);
            WatchEntry { identity, holders: Vec::with_capacity(1), successor: None }
        });
    }

    /// Forgets a watch that the kernel no longer holds.
    pub fn remove(&mut self, id: WatchId) {
        let Some(watch) = self.watches.remove(&id) else { return };
        self.counts[id.mechanism()] -= 1;
        self.orphan_count -= usize::from(watch.holders.is_empty());
        if self.find(watch.identity) == Some(id) {
            self.by_identity.remove(&watch.identity);
        }
        for (root, path) in watch.holders {
            if let Some(root) = self.roots.get_mut(&root) {
                root.folders.remove(&path);
                root.counts[id.mechanism()] -= 1;
            }
        }
    }

    /// Makes a watch report to a root under this path, in place of any other.
    pub fn hold(&mut self, root: RootId, path: &RawPath, id: WatchId) {
        if self.roots.get(&root).is_none_or(|entry| entry.folders.get(path) == Some(&id)) {
            return;
        }
        self.release(root, path);
        if let (Some(entry), Some(watch)) = (self.roots.get_mut(&root), self.watches.get_mut(&id)) {
            self.orphan_count -= usize::from(watch.holders.is_empty());
            watch.successor = None;
            watch.holders.push((root, path.clone()));
            entry.folders.insert(path.clone(), id);
            entry.counts[id.mechanism()] += 1;
        }
    }

    /// Takes one path from its watch, and says whether it had one.
    pub fn release(&mut self, root: RootId, path: &RawPath) -> bool {
        let Some(entry) = self.roots.get_mut(&root) else { return false };
        let Some(id) = entry.folders.remove(path) else { return false };
        entry.counts[id.mechanism()] -= 1;
        if let Some(watch) = self.watches.get_mut(&id) {
            watch.holders.retain(|holder| (holder.0, &holder.1) != (root, path));
            if watch.holders.is_empty() {
                self.orphan_count += 1;
                self.removals.push((id, entry.path.join(path.as_bytes())));
            }
        }
        true
    }

    /// Releases a folder and all below it.
    pub fn release_within(&mut self, root: RootId, top: &RawPath) {
        let Some(entry) = self.roots.get_mut(&root) else { return };
        // The top itself may be released just because it can no longer be read.
        let unentered = paths::take_within(&mut entry.unentered, top);
        entry.unentered.extend(unentered.into_iter().find(|(path, _)| path == top));
        let within: Vec<_> = paths::within(&entry.folders, top).map(|it| it.0.clone()).collect();
        for path in within {
            self.release(root, &path);
        }
    }

    pub fn rename(&mut self, root: RootId, from: &RawPath, to: &RawPath) {
        self.release_within(root, to);
        let Some(entry) = self.roots.get_mut(&root) else { return };
        let renamed = |old: &RawPath| to.join(old.below(from).unwrap_or_default());
        for (old, id) in paths::take_within(&mut entry.unentered, from) {
            entry.unentered.insert(renamed(&old), id);
        }
        // A filesystem's mark has named the folder by its new path all along.
        if entry.folders.contains_key(from) {
            entry.inbox.rename(from, to);
        }
        for (old, id) in paths::take_within(&mut entry.folders, from) {
            let holders = self.watches.get_mut(&id).into_iter().flat_map(|it| &mut it.holders);
            holders.filter(|it| it.0 == root && it.1 == old).for_each(|it| it.1 = renamed(&old));
            entry.folders.insert(renamed(&old), id);
        }
    }

    /// Hands a watch's holders, and the events that it has yet to deliver, to another.
    pub fn hand_over(&mut self, old: WatchId, new: WatchId) {
        let Some(watch) = self.watches.get_mut(&old) else { return };
        watch.successor = Some(new);
        for (root, path) in watch.holders.clone() {
            self.hold(root, &path, new);
        }
    }

    pub fn deliver(&mut self, root: RootId, event: Event) {
        deliver(&mut self.roots, root, event);
    }

    /// Delivers an event to each root that holds its watch.
    pub fn route(&mut self, event: KernelEvent) {
        let Table { roots, watches, .. } = self;
        let holders = |id| {
            let watch = watches.get(&id);
            let watch = watch.and_then(|it| it.successor).map_or(watch, |id| watches.get(&id));
            watch.map_or(&[][..], |watch| &watch.holders)
        };
        match event {
            KernelEvent::Entry { at: Name { folder, name }, action } => {
                for (root, path) in holders(folder) {
                    let event = Event::Entry { folder: path.as_bytes(), name, action };
                    deliver(roots, *root, event);
                }
            }
            KernelEvent::FolderRenamed { from, to } => {
                let only_path = |at: Name, root| {
                    let mut paths = holders(at.folder).iter().filter(|it| it.0 == root);
                    paths.next().filter(|_| paths.next().is_none()).map(|it| it.1.join(at.name))
                };
                for (end, is_source) in [(from, true), (to, false)] {
                    for &(root, ref path) in holders(end.folder) {
                        let (folder, name) = (path.as_bytes(), end.name);
                        let event = match only_path(from, root).zip(only_path(to, root)) {
                            Some((from, to)) if is_source => Event::Moved { from, to },
                            Some(_) => continue,
                            None => Event::Entry { folder, name, action: Action::Folder },
                        };
                        deliver(roots, root, event);
                    }
                }
            }
            KernelEvent::Attributes(Name { folder, name }) => {
                for (root, path) in holders(folder) {
                    deliver(roots, *root, Event::Folder(path.join(name).as_bytes()));
                }
                for root in roots.values_mut().filter(|root| !root.is_closed) {
                    for (path, _) in root.unentered.iter().filter(|(_, id)| **id == folder) {
                        root.inbox.push(Event::Folder(path.as_bytes()));
                    }
                }
            }
            KernelEvent::Lost(id) => {
                for (root, path) in holders(id) {
                    deliver(roots, *root, Event::Lost(path.as_bytes()));
                }
            }
            // A folder's parent reports its removal; only the root's parent is not watched.
            KernelEvent::Moved(id) | KernelEvent::Ended(id) => {
                for (root, _) in holders(id).iter().filter(|(_, path)| path.0.is_empty()) {
                    deliver(roots, *root, Event::Lost(b""));
                }
                if matches!(event, KernelEvent::Ended(_)) {
                    self.remove(id);
                }
            }
            // Whatever the queue, as a watch may just have changed its kind.
            KernelEvent::Overflow => {
                let affected = roots.values_mut().filter(|root| !root.folders.is_empty());
                affected.for_each(|root| root.inbox.push(Event::Lost(b"")));
            }
        }
    }
}

fn deliver(roots: &mut BTreeMap<RootId, RootEntry>, root: RootId, event: Event) {
    if let Some(root) = roots.get_mut(&root).filter(|root| !root.is_closed) {
        root.inbox.push(event);
    }
}
