//! Keeps `empty:` and `size:0` from listing a folder that only looks empty, as people delete those.
//!
//! This is the one thing that a denied entry gives away: that its folder holds something.

use everfind_query::{Error, Flags};

use super::flags::with_flags;
use crate::Id;
use crate::engine::set::EntrySet;
use crate::engine::view::View;

/// The folders of `set` whose entries are not known.
pub fn unlisted(view: &View, set: &EntrySet) -> EntrySet {
    let mut unlisted = with_flags(view, set, Flags::REMOTE);
    for (point, mount) in &view.mounts {
        let is_unreadable =
            mount.index.flags(mount.folder).intersects(Flags::UNREADABLE | Flags::SKIPPED);
        // A mount that does not respond also has no children, so it stays unlisted.
        if !is_unreadable && mount.index.children(mount.folder).next().is_some() {
            unlisted.put(*point, false);
        }
    }
    for flag in [Flags::UNREADABLE, Flags::SKIPPED, Flags::PARTIAL_FOLDER] {
        unlisted.union_with(&with_flags(view, set, flag));
    }
    unlisted
}

/// Keeps the folders that have no entry at all, hidden or not.
pub fn keep_childless(view: &View, folders: &mut EntrySet) -> Result<(), Error> {
    let is_childless = |(): &mut (), id| {
        let (view, id) = view.inside(id);
        view.index.children(id).next().is_none()
    };
    view.retain(folders, || (), is_childless)
}

/// Drops the folders whose size is 0 only because part of them was not measured.
pub fn drop_unmeasured(view: &View, set: &mut EntrySet) {
    let mut unmeasured = set.empty_like();
    for start in incomplete_folders(view) {
        // Stops at a folder that is already in the set, since its ancestors are too.
        for folder in view.index.ancestors(start).take_while(|&folder| folder != view.folder) {
            if unmeasured.contains(folder) {
                break;
            }
            unmeasured.put(folder, true);
        }
    }
    set.subtract(&unmeasured);
}

/// The folders that hold unmeasured entries. Denied entries count only if they have no visible
/// sibling.
fn incomplete_folders(view: &View) -> Vec<Id> {
    let index = view.index;
    let mut folders: Vec<_> = view.denied.iter().map(|&id| index.parent(id)).collect();
    folders.dedup();
    folders.retain(|&folder| !index.children(folder).any(|id| view.visible.contains(id)));
    folders.extend(view.excluded.iter().map(|&id| index.parent(id)));
    folders.extend(unlisted(view, &view.visible).iter());
    let mounts = view.mounts.iter().filter(|(_, mount)| !incomplete_folders(mount).is_empty());
    folders.extend(mounts.map(|(point, _)| point));
    folders
}
