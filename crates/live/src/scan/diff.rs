//! The result of scanning one folder.

use everfind_fs::disk::ScanError;
use everfind_fs::ignore::IgnoreStack;
use everfind_index::{Id, Index, Meta, ROOT, Stamp};
use everfind_query::{Flags, Micros, RawPath};

use super::hard_links::LinkChanges;
use super::job::ScanFlags;
use crate::commit::{DirChanges, RemovalCause};

/// How a folder differs from the index, and what else its scan found.
#[derive(Default)]
pub struct DirDiff {
    pub changes: DirChanges,
    /// Folders to scan next, and the ignore rules that apply where they lie.
    pub next: Vec<FollowUp>,
    pub stack: Option<IgnoreStack>,
    /// Subtrees that need no watch any more: names in the folder, or the empty name for itself.
    pub unwatch: Vec<RawPath>,
    /// Whether events cover the folder, if the scan found out.
    pub is_watched: Option<bool>,
    /// Set if the folder got no watch.
    pub listed: Listed,
    /// The folder was gone or replaced before an event said so.
    pub has_raced: bool,
    /// The folder in which ignore rules or vendor tags changed.
    pub changed_rules: Option<RawPath>,
    pub links: LinkChanges,
    /// The files that may have been written, though their sizes and times are as they were.
    pub rewritten: Vec<Meta>,
}

/// What later checks of an unwatched folder need to know of its listing.
#[derive(Clone, Copy, Default)]
pub struct Listed {
    pub stamp: Stamp,
    pub entries: usize,
    /// It holds a name that affects what is ignored.
    pub has_rules: bool,
}

pub struct FollowUp {
    pub path: RawPath,
    pub target: Target,
    pub flags: ScanFlags,
    /// As in a [`Job`](super::job::Job).
    pub is_reported: bool,
    pub arrived: Option<Micros>,
}

impl FollowUp {
    pub fn new(path: RawPath, target: Target, flags: ScanFlags) -> FollowUp {
        FollowUp { path, target, flags, is_reported: false, arrived: None }
    }
}

pub enum Target {
    Known(Id),
    /// A position in [`DirChanges::added`].
    Added(usize),
}

impl DirDiff {
    pub fn new(folder: Id) -> DirDiff {
        DirDiff { changes: DirChanges { folder, ..DirChanges::default() }, ..DirDiff::default() }
    }

    /// The result for a folder that could not be read.
    pub fn failed(index: &Index, folder: Id, error: ScanError) -> DirDiff {
        let mut diff = DirDiff::new(folder);
        if error == ScanError::Gone && folder != ROOT {
            diff.changes.removed.push((folder, RemovalCause::Gone));
        } else {
            let is_gone = error == ScanError::Gone;
            diff.clear(index, if is_gone { RemovalCause::Gone } else { RemovalCause::Unreadable });
            diff.changes.stamps.push((folder, Stamp::default()));
        }
        // The parent's watch reports a new folder or new permissions. But no event says that a read
        // error has passed, and the root's parent is not watched.
        diff.is_watched = Some(error != ScanError::Failed && folder != ROOT);
        diff.unwatch.push(RawPath::default());
        diff
    }

    /// Removes all entries of the folder, and flags it with the cause.
    pub fn clear(&mut self, index: &Index, cause: RemovalCause) {
        let DirChanges { folder, removed, updated, .. } = &mut self.changes;
        let mut meta = index.meta(*folder);
        meta.flags.set(Flags::UNREADABLE, cause == RemovalCause::Unreadable);
        if cause == RemovalCause::Excluded {
            meta.flags |= Flags::SKIPPED;
        }
        removed.extend(index.children(*folder).map(|id| (id, cause)));
        updated.push((*folder, meta));
    }
}
