//! Turns the edits of a commit into records: which are changes of the disk, and when they were made.

use everfind_fs::disk::Listing;
use everfind_fs::system;
use everfind_index::{Id, Index};
use everfind_query::{Flags, Identity, Meta, Micros, RawPath};

use super::dir_changes::{DirChanges, RemovalCause};
use crate::entry::{HIDING, NOT_ENTERED};
use crate::journal::{Difference, Marks, Recorder};
use crate::scan::job::{Causes, Job};

/// Records what the scan of one folder found.
pub struct ScanRecorder<'a> {
    /// `None` during the first crawl.
    journal: Option<&'a mut Recorder>,
    folder: &'a RawPath,
    folder_id: Id,
    /// The folder's new metadata, if that has changed.
    folder_meta: Option<&'a Meta>,
    job: &'a Job,
    /// That of the entry being recorded.
    path: RawPath,
    now: Micros,
}

impl<'a> ScanRecorder<'a> {
    pub fn new(
        journal: Option<&'a mut Recorder>,
        folder: &'a RawPath,
        job: &'a Job,
        changes: &'a DirChanges,
    ) -> Self {
        let folder_id = changes.folder;
        let folder_meta = changes.updated.iter().find(|it| it.0 == folder_id).map(|it| &it.1);
        ScanRecorder {
            journal,
            folder,
            folder_id,
            folder_meta,
            job,
            path: RawPath::default(),
            now: system::now(),
        }
    }

    /// Call it before the entry is removed.
    pub fn removal(&mut self, index: &Index, id: Id, cause: RemovalCause) {
        if self.journal.is_none() || !index.holds(id) {
            return;
        }
        let causes = self.visit(index, id);
        // It left no later than when its folder last changed.
        let folder = self.folder_meta.filter(|_| id != self.folder_id);
        let (time, marks) = match cause {
            RemovalCause::Gone => self.date(causes, folder),
            _ => (self.now, Marks::APPROXIMATE),
        };
        let gone = |meta| Difference { before: Some(meta), after: None, time, marks };
        self.journal.iter_mut().for_each(|it| subtree(it, index, id, &mut self.path, gone));
    }

    /// Call it before the entry is updated.
    pub fn update(&mut self, index: &Index, id: Id, now: Meta) {
        if self.journal.is_none() {
            return;
        }
        let (causes, was) = (self.visit(index, id), index.meta(id));
        if let Some(kind) = kind_of_update(&was, &now, causes) {
            let is_access = (was.flags ^ now.flags).intersects(HIDING);
            let (time, marks) = self.date(causes, Some(&now).filter(|_| !is_access));
            self.record(
                id,
                Difference { before: Some(was), after: Some(now), time, marks: marks | kind },
            );
        }
    }

    /// Their ids count up from `first`.
    pub fn additions(&mut self, first: Id, added: &Listing) {
        if self.journal.is_none() {
            return;
        }
        for (id, (name, meta)) in (first..).zip(added.iter()) {
            let causes = self.visit_name(name);
            let (time, marks) =
                self.date(causes, Some(&meta).filter(|_| !meta.flags.intersects(NOT_ENTERED)));
            self.record(id, Difference { before: None, after: Some(meta), time, marks });
        }
    }

    fn record(&mut self, id: Id, difference: Difference) {
        self.journal.iter_mut().for_each(|it| it.record(&self.path, Some(id), difference));
    }

    /// Turns to the folder or to an entry in it, and says why that was scanned.
    fn visit(&mut self, index: &Index, id: Id) -> Causes {
        self.visit_name(if id == self.folder_id { b"" } else { index.name(id) })
    }

    fn visit_name(&mut self, name: &[u8]) -> Causes {
        self.path.0.clear();
        self.path.push(self.folder.as_bytes());
        self.path.push(name);
        self.job.causes(name)
    }

    /// An event dates a change to now. Otherwise the change time of `evidence` is the best estimate.
    fn date(&self, causes: Causes, evidence: Option<&Meta>) -> (Micros, Marks) {
        if self.job.is_reported || !causes.is_empty() {
            return (self.now, Marks::empty());
        }
        let own = evidence.map(|meta| meta.changed).filter(|&time| time != Meta::UNKNOWN_TIME);
        (own.max(self.job.arrived).map_or(self.now, |time| time.min(self.now)), Marks::APPROXIMATE)
    }
}

/// The marks of an update, or `None` if the journal has no use for it.
fn kind_of_update(was: &Meta, now: &Meta, causes: Causes) -> Option<Marks> {
    let is_other = was.identity != now.identity;
    if now.flags.is_folder() {
        let is_access = (was.flags ^ now.flags).intersects(HIDING);
        // An index in format 1 has no identities, and a new folder gets its own only when it is listed.
        let is_first = was.identity == Identity::UNKNOWN && !is_access;
        return (is_other || is_access).then_some(if is_first {
            Marks::REPLAY_ONLY
        } else {
            Marks::empty()
        });
    }
    let keeps_size_and_date = (was.size, was.modified) == (now.size, now.modified);
    let is_relinked = causes == Causes::LINK_COUNT
        || (causes.is_empty() && was.has_other_names != now.has_other_names);
    if now.flags.contains(Flags::EXCLUDED) {
        None
    } else if causes.contains(Causes::WRITE) || (is_other && causes.contains(Causes::EVENT)) {
        Some(Marks::WRITTEN)
    } else if keeps_size_and_date && was.changed == Meta::UNKNOWN_TIME {
        None
    } else if keeps_size_and_date && (is_relinked || was.changed == now.changed) {
        (is_other || was.changed != now.changed).then_some(Marks::REPLAY_ONLY)
    } else {
        Some(Marks::empty())
    }
}

/// Records that a folder is about to be moved, with all below it.
pub fn departure(journal: &mut Recorder, index: &Index, folder: Id) {
    let time = system::now();
    let gone = |meta| Difference { before: Some(meta), after: None, time, marks: Marks::empty() };
    subtree(journal, index, folder, &mut index.relative_path(folder), gone);
}

/// Records that it has been.
pub fn arrival(journal: &mut Recorder, index: &Index, folder: Id) {
    let time = system::now();
    let new = |meta| Difference { before: None, after: Some(meta), time, marks: Marks::empty() };
    subtree(journal, index, folder, &mut index.relative_path(folder), new);
}

pub fn mount(journal: &mut Recorder, index: &Index, point: &RawPath) {
    let (meta, marks) =
        (index.find(point.as_bytes()).map(|id| index.meta(id)), Marks::MOUNT | Marks::REPLAY_ONLY);
    journal.record(
        point,
        None,
        Difference { before: meta, after: meta, time: system::now(), marks },
    );
}

fn subtree(
    journal: &mut Recorder,
    index: &Index,
    top: Id,
    path: &mut RawPath,
    difference: impl Fn(Meta) -> Difference,
) {
    journal.record(path, None, difference(index.meta(top)));
    index.walk(top, path, |id, path| {
        journal.record(path, None, difference(index.meta(id)));
        true
    });
}
