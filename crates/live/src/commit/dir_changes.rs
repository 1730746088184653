//! What a scan found in one folder.

use everfind_fs::disk::Listing;
use everfind_index::{Id, Meta, Stamp};

/// The edits to one folder and the entries directly in it.
#[derive(Default)]
pub struct DirChanges {
    pub folder: Id,
    pub removed: Vec<(Id, RemovalCause)>,
    pub updated: Vec<(Id, Meta)>,
    pub stamps: Vec<(Id, Stamp)>,
    pub added: Listing,
}

/// Why an entry leaves the index. Only `Gone` means that it left the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemovalCause {
    /// It was deleted, moved away, or replaced by an entry of another kind.
    Gone,
    /// Its folder can no longer be listed.
    Unreadable,
    /// An `exclude` rule or a mount began or ceased to keep it out of the index.
    Excluded,
}
