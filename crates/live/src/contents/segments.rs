//! A root's segments as one list of files, numbered in order.

use std::fs::{self, File};
use std::ops::Range;
use std::sync::Arc;

use everfind_content::ngrams::{Lookup, Segment, SegmentError};
use everfind_query::ContentQuery;
use hashbrown::HashMap;

use crate::store::contents::SegmentFile;

/// A file's position among those of all segments.
pub type FileNumber = u32;

#[derive(Default)]
pub struct Segments {
    /// The digest of the rules that they were built under.
    rules: u64,
    listed: Vec<SegmentFile>,
    open: Vec<OpenSegment>,
    by_key: HashMap<u64, FileNumber>,
    versions: Vec<u64>,
}

pub struct OpenSegment {
    pub file: SegmentFile,
    pub numbers: Range<FileNumber>,
    segment: Arc<Segment>,
}

impl Segments {
    /// Whether these are the segments of a listing. One whose file was altered must not be touched.
    pub fn are(&self, listed: &[SegmentFile], rules: u64) -> bool {
        self.listed == listed && self.rules == rules
    }

    /// The segments of a new listing. Those that are of no use are deleted.
    pub fn reopen(&self, listed: Vec<SegmentFile>, rules: u64) -> Segments {
        let mut next = Segments { rules, ..Segments::default() };
        for file in listed {
            let known = self.open.iter().find(|it| it.file == file).map(|it| it.segment.clone());
            let open = || Ok(Arc::new(Segment::open(&File::open(&file.path)?)?));
            let is_deleted = match known.map_or_else(open, Ok) {
                Ok(segment) if segment.label() == Some(rules) => {
                    next.push(file.clone(), segment);
                    false
                }
                Ok(_) | Err(SegmentError::Version) => fs::remove_file(&file.path).is_ok(),
                Err(error) => {
                    tracing::warn!("{}: {error}", file.path.display());
                    fs::remove_file(&file.path).is_ok()
                }
            };
            next.listed.extend((!is_deleted).then_some(file));
        }
        next.by_key.reserve(next.versions.len());
        for OpenSegment { numbers, segment, .. } in &next.open {
            next.by_key.extend(segment.files().map(|file| file.key).zip(numbers.clone()));
        }
        next
    }

    fn push(&mut self, file: SegmentFile, segment: Arc<Segment>) {
        let start = self.files() as FileNumber;
        self.versions.extend(segment.files().map(|file| file.version));
        self.open.push(OpenSegment { file, numbers: start..self.files() as FileNumber, segment });
    }

    pub fn iter(&self) -> impl Iterator<Item = &OpenSegment> {
        self.open.iter()
    }

    pub fn files(&self) -> usize {
        self.versions.len()
    }

    pub fn number_of(&self, key: u64) -> Option<FileNumber> {
        self.by_key.get(&key).copied()
    }

    pub fn version(&self, file: FileNumber) -> u64 {
        self.versions[file as usize]
    }

    /// The files that the query may find something in.
    pub fn find(&self, query: &ContentQuery) -> Vec<FileNumber> {
        let (lookup, mut found) = (Lookup::new(query), Vec::new());
        for OpenSegment { numbers, segment, .. } in &self.open {
            segment.find(&lookup, |file| found.push(numbers.start + file as FileNumber));
        }
        found
    }
}
