//! Records that are written together, and their encoding.
//!
//! A batch is a run of [`Stored`] in postcard. Each path shares a prefix with the one before it, and
//! each time is given as its distance from a nearby one.

use std::collections::HashMap;
use std::ops::Range;

use everfind_index::Id;
use everfind_query::{Flags, Identity, Meta, Micros, RawPath};
use serde::{Deserialize, Serialize};

use super::record::{Difference, Marks};

/// The updates that follow an entry's creation within this many microseconds are part of it.
const CREATION_TIME: u64 = 100_000;

/// The records that are yet to be written.
#[derive(Default)]
pub struct Batch {
    records: Vec<(Range<usize>, Difference)>,
    paths: Vec<u8>,
    /// Each entry's last record. Updates merge into it, so that a busy file does not fill the log.
    latest: HashMap<Id, usize>,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    shared_prefix: usize,
    suffix: &'a [u8],
    /// From that of the record before it.
    time: Micros,
    marks: u8,
    sides: [Option<StoredMeta>; 2],
}

#[derive(Serialize, Deserialize)]
struct StoredMeta {
    flags: u32,
    size: u64,
    /// From the record's time.
    changed: Micros,
    /// From the change time.
    modified: Micros,
    identity: [u8; 5],
    has_other_names: bool,
    blocks: u32,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// `id` is that of the entry, if it is in the index afterwards.
    pub fn push(&mut self, path: &RawPath, id: Option<Id>, difference: Difference) {
        if let Some(&at) = id.and_then(|id| self.latest.get(&id)) {
            let earlier = &mut self.records[at].1;
            if earlier.before.is_some() || difference.time.abs_diff(earlier.time) < CREATION_TIME {
                return earlier.extend(&difference);
            }
        }
        self.latest.extend(id.map(|id| (id, self.records.len())));
        let start = self.paths.len();
        self.paths.extend_from_slice(path.as_bytes());
        self.records.push((start..self.paths.len(), difference));
    }

    /// The ids have changed.
    pub fn forget_ids(&mut self) {
        self.latest.clear();
    }

    pub fn encode(&self) -> Vec<u8> {
        let (mut bytes, mut last_path, mut last_time) = (Vec::new(), &[][..], 0);
        for (path, Difference { before, after, time, marks }) in &self.records {
            let path = &self.paths[path.clone()];
            let shared_prefix = path.iter().zip(last_path).take_while(|(a, b)| a == b).count();
            let stored = Stored {
                shared_prefix,
                suffix: &path[shared_prefix..],
                time: time.wrapping_sub(last_time),
                marks: marks.bits(),
                sides: [before, after].map(|side| side.map(|meta| StoredMeta::new(meta, *time))),
            };
            bytes = postcard::to_extend(&stored, bytes).expect("a vector takes any length");
            (last_path, last_time) = (path, *time);
        }
        bytes
    }
}

/// Gives each record of an encoded batch to `each`; `None` if it is malformed.
pub fn decode(mut bytes: &[u8], each: &mut dyn FnMut(&RawPath, Difference)) -> Option<()> {
    let (mut path, mut time) = (RawPath::default(), 0_i64);
    while !bytes.is_empty() {
        let stored: Stored;
        (stored, bytes) = postcard::take_from_bytes(bytes).ok()?;
        path.0.truncate(stored.shared_prefix);
        path.0.extend_from_slice(stored.suffix);
        time = time.wrapping_add(stored.time);
        let [before, after] = stored.sides.map(|side| side.map(|meta| meta.restore(time)));
        let marks = Marks::from_bits(stored.marks).filter(|_| is_relative(&path))?;
        each(&path, Difference { before, after, time, marks });
    }
    Some(())
}

/// Whether it is the root's own path, or consists of names that an entry can have.
fn is_relative(path: &RawPath) -> bool {
    let mut names = path.0.split(|&byte| byte == RawPath::SEPARATOR);
    path.0.is_empty() || names.all(|name| !matches!(name, b"" | b"." | b".."))
}

impl StoredMeta {
    fn new(meta: Meta, time: Micros) -> StoredMeta {
        StoredMeta {
            flags: meta.flags.bits(),
            size: meta.size,
            changed: meta.changed.wrapping_sub(time),
            modified: meta.modified.wrapping_sub(meta.changed),
            identity: meta.identity.0,
            has_other_names: meta.has_other_names,
            blocks: meta.blocks,
        }
    }

    fn restore(self, time: Micros) -> Meta {
        let changed = self.changed.wrapping_add(time);
        Meta {
            flags: Flags::from_bits_retain(self.flags),
            size: self.size,
            changed,
            modified: self.modified.wrapping_add(changed),
            identity: Identity(self.identity),
            has_other_names: self.has_other_names,
            blocks: self.blocks,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_no_entry_can_have_is_malformed() {
        let reads = |path: &str| {
            let (mut batch, path) =
                (Batch::default(), path.replace('/', std::path::MAIN_SEPARATOR_STR));
            let difference = Difference { before: None, after: None, time: 0, marks: Marks::MOUNT };
            batch.push(&path.as_bytes().into(), None, difference);
            decode(&batch.encode(), &mut |_, _| {}).is_some()
        };
        assert_eq!(["", "a", "a/.b", "a/..."].map(reads), [true; 4]);
        assert_eq!(["/", "/a", "a/", "a//b", "a/.", "../a"].map(reads), [false; 6]);
    }
}
