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
    listed: Vec<SegmentFile>,
    open: Vec<OpenSegment>,
    by_key: HashMap<u64, FileNumber>,
    versions: Vec<u64>,
    /// These are left out of `by_key`.
    rewritten: Vec<FileNumber>,
}

pub struct OpenSegment {
    pub file: SegmentFile,
    pub numbers: Range<FileNumber>,
    segment: Arc<Segment>,
}

impl Segments {
    /// Whether these are the segments of a listing. One whose file was altered must not be touched.
    pub fn are(&self, listed: &[SegmentFile]) -> bool {
        self.listed == listed
    }

    /// Whether none of `rewrites` is news to them.
    pub fn know_of(&self, rewrites: &[u64]) -> bool {
        self.rewritten_files(rewrites) == self.rewritten
    }

    /// The segments of a new listing. Those that are of no use are deleted.
    pub fn reopen(
        &self,
        listed: Vec<SegmentFile>,
        rules_digest: u64,
        rewrites: &[u64],
    ) -> Segments {
        let mut next = Segments::default();
        for file in listed {
            let known = self.open.iter().find(|it| it.file == file).map(|it| it.segment.clone());
            let open = || Ok(Arc::new(Segment::open(&File::open(&file.path)?)?));
            let is_deleted = match known.map_or_else(open, Ok) {
                Ok(segment) if file.rules_digest == rules_digest => {
                    next.push(file.clone(), segment);
                    false
                }
                Ok(_) | Err(SegmentError::Version) => fs::remove_file(&file.path).is_ok(),
                Err(error) => {
                    tracing::warn!("{}: {error}", file.path.display());
                    matches!(error, SegmentError::Damaged) && fs::remove_file(&file.path).is_ok()
                }
            };
            next.listed.extend((!is_deleted).then_some(file));
        }
        next.rewritten = next.rewritten_files(rewrites);
        next.by_key.reserve(next.versions.len());
        for OpenSegment { numbers, segment, .. } in &next.open {
            let files = segment.files().map(|file| file.key).zip(numbers.clone());
            next.by_key.extend(files.filter(|it| next.rewritten.binary_search(&it.1).is_err()));
        }
        next
    }

    /// The files that may have been written after they were read.
    fn rewritten_files(&self, rewrites: &[u64]) -> Vec<FileNumber> {
        let latest: HashMap<u64, u64> = rewrites.iter().copied().zip(0..).collect();
        let mut rewritten = Vec::new();
        for OpenSegment { file, numbers, .. } in &self.open {
            let position = |number| latest.get(&self.version(number)).copied();
            rewritten
                .extend(numbers.clone().filter(|&it| position(it) >= Some(file.rewrite_count)));
        }
        rewritten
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
