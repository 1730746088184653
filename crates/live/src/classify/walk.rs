//! Applies ignore rules to the folders of an index, without listing any.

use everfind_index::{Id, Index};
use everfind_query::RawPath;

use crate::entry::is_open_folder;
use everfind_fs::ignore::{Change, Extent, IgnoreStack};

/// Whether any change in the folder at an absolute path leads to a scan before a query runs.
pub fn is_scanned(index: &Index, folder: &RawPath) -> bool {
    let id = folder.below(index.root()).and_then(|relative| index.find(relative));
    id.is_some_and(|id| is_open_folder(index, id))
}

/// The folders at the absolute path `within` and below that a change affects, relative to the root.
pub fn stale_folders(index: &Index, within: &RawPath, change: &Change) -> Vec<(RawPath, Extent)> {
    let relative = |path: &RawPath| RawPath::from(path.below(index.root()).unwrap_or_default());
    let start = if change.top.below(within).is_some() { &change.top } else { within };
    let id = index.find(relative(start).as_bytes());
    let mut waiting: Vec<(Id, RawPath)> = Vec::from_iter(id.map(|id| (id, start.clone())));
    let mut stale = Vec::new();
    while let Some((id, path)) = waiting.pop() {
        let Some(extent) = change.extent(&path) else { continue };
        if extent == Extent::Entries {
            let folders = index.children(id).filter(|&child| index.is_folder(child));
            waiting.extend(folders.map(|child| (child, path.join(index.name(child)))));
        }
        stale.push((relative(&path), extent));
    }
    stale
}

/// The stack in the parent of `folder`, given `stack` in the parent of `from`, which is that folder
/// or lies above it. Both paths are relative to the root.
pub fn stack_above(
    index: &Index,
    stack: &IgnoreStack,
    from: &RawPath,
    folder: &RawPath,
) -> IgnoreStack {
    let (mut stack, mut absolute) = (stack.clone(), index.root().join(from.as_bytes()));
    let mut id = index.find(from.as_bytes());
    for (_, name) in everfind_fs::paths::steps(&folder.below(from).unwrap_or_default().into()) {
        let child = |name: &[u8]| index.child(id?, name);
        stack = stack.enter(index.root(), &absolute, |name| child(name).is_some());
        id = child(name);
        absolute.push(name);
    }
    stack
}
