//! Which entry of an index is which file of its segments.
//!
//! An entry is looked up when a search first selects it. After that only the overlay is gone through,
//! and only when the index has changed.

use std::sync::{Arc, Weak};

use everfind_content::ngrams::FileId;
use everfind_index::{Id, Index, Meta, Selection, Snapshot, bits};
use everfind_query::{Flags, Identity};
use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::segments::{FileNumber, Segments};
use crate::file_version::version_of;

const NO_ENTRY: Id = Id::MAX;

#[derive(Default)]
pub struct Mapping {
    pub segments: Arc<Segments>,
    /// What the ids are of, and the version that was last gone through.
    numbering: Weak<Snapshot>,
    version: Weak<Index>,
    /// A bitmap of the entries that were looked up.
    known: Vec<u64>,
    /// Of those, the ones that are in a segment as they are now.
    pub indexed: Vec<u64>,
    /// And the ones that an update would leave out.
    pub declined: Vec<u64>,
    /// For the entries that are `indexed`.
    files: Vec<FileNumber>,
    entries: Vec<Id>,
}

/// Whether a write to the entry is sure to change what the index holds of it. A write through
/// another hard link may make no event.
pub fn can_be_indexed(meta: &Meta) -> bool {
    !meta.flags.intersects(Flags::FOLDER | Flags::LINK | Flags::OFFLINE)
        && !meta.has_other_names
        && meta.changed != Meta::UNKNOWN_TIME
        && meta.identity != Identity::UNKNOWN
}

pub fn file_id(path: &[u8], meta: &Meta) -> FileId {
    let version = version_of(meta);
    FileId { key: xxh3_64_with_seed(path, version), version }
}

impl Mapping {
    /// One that knows no entry yet.
    pub fn new(segments: Arc<Segments>) -> Mapping {
        Mapping { entries: vec![NO_ENTRY; segments.files()], segments, ..Mapping::default() }
    }

    /// Makes it true of the selected entries of `index`. `declined` holds the keys of the files that
    /// earlier updates left out.
    pub fn extend(&mut self, index: &Arc<Index>, selection: &Selection, declined: &HashSet<u64>) {
        self.follow(index);
        let mut known = std::mem::take(&mut self.known);
        let (mut added, mut displaced) = (Vec::new(), Vec::new());
        selection.for_each_except(&known, |id, path| {
            let meta = index.meta(id);
            let key = can_be_indexed(&meta).then(|| file_id(path, &meta).key);
            if let Some(file) = key.and_then(|key| self.segments.number_of(key)) {
                let earlier = std::mem::replace(&mut self.entries[file as usize], id);
                displaced.extend((earlier != NO_ENTRY).then_some(earlier));
                self.files[id as usize] = file;
                bits::set(&mut self.indexed, id as usize);
            } else if key.is_none_or(|key| declined.contains(&key)) {
                bits::set(&mut self.declined, id as usize);
            }
            added.push(id);
        });
        added.into_iter().for_each(|id| bits::set(&mut known, id as usize));
        self.known = known;
        // A folder that is moved away and back has new ids, and a search may still hold the old.
        displaced.into_iter().for_each(|id| self.forget(id));
    }

    /// The entry that is this file, if one was looked up.
    pub fn entry(&self, file: FileNumber) -> Option<Id> {
        Some(self.entries[file as usize]).filter(|&id| id != NO_ENTRY)
    }

    /// Forgets what may not be true of this version of the index.
    fn follow(&mut self, index: &Arc<Index>) {
        let version = Arc::downgrade(index);
        if self.version.ptr_eq(&version) {
            return;
        } else if !self.numbering.ptr_eq(&index.numbering()) {
            *self = Mapping { numbering: index.numbering(), ..Mapping::new(self.segments.clone()) };
        }
        self.version = version;
        let ids = self.files.len().max(index.end() as usize);
        self.files.resize(ids, 0);
        for bitmap in [&mut self.known, &mut self.indexed, &mut self.declined] {
            bitmap.resize(ids.div_ceil(64), 0);
        }
        for id in index.edited() {
            let file = self.files[id as usize];
            if !bits::get(&self.indexed, id as usize) {
                self.forget(id);
            } else if self.segments.version(file) != version_of(&index.meta(id)) {
                self.entries[file as usize] = NO_ENTRY;
                self.forget(id);
            }
        }
    }

    fn forget(&mut self, id: Id) {
        for bitmap in [&mut self.known, &mut self.indexed, &mut self.declined] {
            bits::clear(bitmap, id as usize);
        }
    }
}
