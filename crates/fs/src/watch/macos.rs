//! What `whole_tree` must know about FSEvents.

use std::collections::BTreeMap;

use everfind_query::RawPath;

use super::change::ChangeKind;
use crate::disk::firmlinks::through_firmlinks;

pub const NAME: &str = "FSEvents";

/// An event may name a path through the data volume, where the index has it through a firmlink.
pub fn relative(root: &RawPath, path: &RawPath) -> Option<RawPath> {
    let indexed = through_firmlinks(path);
    indexed.iter().chain([path]).find_map(|path| path.below(root)).map(RawPath::from)
}

/// A stream keeps no volume busy.
pub fn may_watch(_root: &RawPath) -> bool {
    true
}

pub fn reports_changes_in(_folder: &RawPath) -> bool {
    true
}

/// FSEvents spells paths as the disk does.
pub fn canonicalize(
    _root: &RawPath,
    reported: BTreeMap<RawPath, ChangeKind>,
) -> BTreeMap<RawPath, ChangeKind> {
    reported
}
