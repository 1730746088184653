//! Keeps `empty:` and `size:0` from listing a folder that only looks empty, as people delete those.
//!
//! This is the one thing that a denied entry gives away: that its folder holds something.

use everfind_query::{Error, Flags};

use super::columns::with_flags;
use super::set::Set;
use super::view::View;
use crate::Id;

/// The folders of `set` whose entries are not known.
pub fn unlisted(view: &View, set: &Set) -> Set {
    let mut unlisted = with_flags(view, set, Flags::REMOTE);
    for (point, mount) in &view.mounts {
        let is_barred =
            mount.index.flags(mount.folder).intersects(Flags::UNREADABLE | Flags::SKIPPED);
        // A silent mount looks like an empty one.
        if !is_barred && mount.index.children(mount.folder).next().is_some() {
            unlisted.put(*point, false);
        }
    }
    for flag in [Flags::UNREADABLE, Flags::SKIPPED] {
        unlisted.unite(&with_flags(view, set, flag));
    }
    unlisted
}

/// Keeps the folders that have no entry at all, hidden or not.
pub fn keep_childless(view: &View, folders: &mut Set) -> Result<(), Error> {
    let is_childless = |(): &mut (), id| {
        let (view, id) = view.inside(id);
        view.index.children(id).next().is_none()
    };
    view.retain(folders, || (), is_childless)
}

/// Drops the folders whose size of 0 would be a mistake.
pub fn drop_unmeasured(view: &View, set: &mut Set) {
    let mut unmeasured = set.emptied();
    for start in doubtful(view) {
        // Stops at a folder that is there already, as all above it are too.
        for folder in view.index.lineage(start).take_while(|&folder| folder != view.folder) {
            if unmeasured.contains(folder) {
                break;
            }
            unmeasured.put(folder, true);
        }
    }
    set.subtract(&unmeasured);
}

/// The folders that hold more than was measured, where that may be told.
fn doubtful(view: &View) -> Vec<Id> {
    let index = view.index;
    let mut hiding: Vec<_> = view.denied.iter().map(|&id| index.parent(id)).collect();
    hiding.dedup();
    hiding.retain(|&folder| !index.children(folder).any(|id| view.visible.contains(id)));
    hiding.extend(view.excluded.iter().map(|&id| index.parent(id)));
    hiding.extend(unlisted(view, &view.visible).iter());
    let mounts = view.mounts.iter().filter(|(_, mount)| !doubtful(mount).is_empty());
    hiding.extend(mounts.map(|(point, _)| point));
    hiding
}
