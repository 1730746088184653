//! A search for lines as an iterator, and its pages.
//!
//! For a page, the threads only count. The few files that the page touches are then read again for
//! their lines, so memory does not depend on how much matches.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use everfind_content::lines::{Line, Window};
use everfind_query::{CancelToken, Error as BackendError, Flags, Micros, Unread, Warning};

use super::candidates::Candidates;
use super::lister::Needs;
use super::reader::{self, Outcome, Reader};
use super::request::{GrepRequest, Report};
use super::scan::{Batch, Scan};
use super::summary::GrepSummary;
use crate::error::{Error, Result};
use crate::files::ReadTally;
use crate::instance::Instance;
use crate::line_counts::{CountKey, Counts};

/// A file in which lines match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileMatches {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// Its attributes, and whether it is ignored or vendored.
    pub flags: Flags,
    /// How many of its lines match, on every page together.
    pub count: u64,
    /// Those on this page with their context, if [`Report::Lines`] is wanted.
    pub lines: Vec<Line>,
}

/// The matching files as they are found, from [`Everfind::grep`](crate::Everfind::grep).
///
/// Their order is fixed: the project's files first, then by scope, folder and name. If the search
/// fails on the way, its last item is the error. Dropping it ends the search.
pub struct Matches {
    /// `None` once the search has ended.
    scan: Option<Scan<Searched>>,
    candidates: Arc<Candidates>,
    request: Arc<GrepRequest>,
    reader: Reader,
    cancel: CancelToken,
    started: Instant,
    summary: GrepSummary,
    tally: ReadTally,
    error: Option<Error>,
}

/// A file that matched, or was not searched in full.
struct Searched {
    at: usize,
    count: u64,
    /// Empty if the thread only counted.
    lines: Vec<Line>,
    unread: Option<Unread>,
}

impl Matches {
    pub(crate) fn start(
        instance: &Arc<Instance>,
        request: GrepRequest,
        cancel: &CancelToken,
    ) -> Result<Matches> {
        Matches::start_with(instance, request, false, cancel)
    }

    /// With `first_files`, it may search only the first few of many files: see [`Matches::is_cut`].
    pub(super) fn start_with(
        instance: &Arc<Instance>,
        request: GrepRequest,
        first_files: bool,
        cancel: &CancelToken,
    ) -> Result<Matches> {
        let (started, cancel) = (Instant::now(), instance.deadline(cancel)?);
        let is_paged = request.limit.is_some() || request.offset > 0;
        let searcher = reader::searcher(&request, &instance.profile, true)?;
        let now = jiff::Timestamp::now().as_microsecond();
        let needs = Needs { details: is_paged, first_files, ..Needs::default() };
        let (candidates, summary) = Candidates::list(instance, &request, needs, &cancel)?;
        let counts =
            is_paged.then(|| instance.counts.counts(count_key(&request), request.offset == 0));
        let (candidates, request) = (Arc::new(candidates), Arc::new(request));
        let reader = Reader::new(&candidates, &request, &searcher);
        let work = Work { candidates: candidates.clone(), request: request.clone(), counts, now };
        let counter = if is_paged || request.report != Report::Lines {
            searcher.for_counting()
        } else {
            searcher
        };
        let counter = parking_lot::Mutex::new(counter);
        let scan = Scan::start(&candidates, &cancel, move |batches| {
            let mut reader = Reader::new(&work.candidates, &work.request, &counter.lock());
            batches.for_each(|batch| work.search(&batch, &mut reader));
        })?;
        let tally = ReadTally::default();
        Ok(Matches {
            scan: Some(scan),
            candidates,
            request,
            reader,
            cancel,
            started,
            summary,
            tally,
            error: None,
        })
    }

    /// Whether it leaves files out, so that it is of use only if it finds more than its page.
    pub(super) fn is_cut(&self) -> bool {
        self.candidates.is_cut
    }

    /// Skips the files that were not read, and returns the totals, the freshness and the notes.
    pub fn summary(mut self) -> Result<GrepSummary> {
        self.by_ref().for_each(drop);
        self.error.take().map_or(Ok(()), Err)?;
        let end = self.page().end;
        self.summary.next_offset = (self.total() > end).then_some(end);
        Ok(self.summary.finish(&self.tally))
    }

    /// The positions that are wanted, among the lines or among the files.
    fn page(&self) -> Range<u64> {
        let GrepRequest { offset, limit, .. } = *self.request;
        offset..offset.saturating_add(limit.unwrap_or(u64::MAX))
    }

    fn total(&self) -> u64 {
        if self.request.report == Report::Lines { self.summary.lines } else { self.summary.files }
    }

    fn next_file(&mut self) -> Result<Option<FileMatches>, BackendError> {
        while let Some(scan) = &self.scan {
            let has_more = self.total() > self.page().end;
            let until = self.request.counting_time.filter(|_| has_more);
            if until.is_some() && self.candidates.is_common {
                self.scan = None;
                break;
            }
            match scan.next_before(until.and_then(|time| self.started.checked_add(time))) {
                Ok(Some(searched)) => match self.add(searched) {
                    Some(file) => return Ok(Some(file)),
                    None => continue,
                },
                Ok(None) => self.summary.total_is_exact = true,
                Err(BackendError::TimedOut) if until.is_some() => {}
                Err(BackendError::TimedOut) => self.summary.warnings.push(Warning::OutOfTime),
                Err(error) => return Err(error),
            }
            self.scan = None;
        }
        Ok(None)
    }

    /// Adds a file to the totals, and returns its part of the page.
    fn add(
        &mut self,
        Searched { at, count, mut lines, mut unread }: Searched,
    ) -> Option<FileMatches> {
        let (page, start) = (self.page(), self.total());
        self.summary.lines += count;
        self.summary.files += u64::from(count > 0);
        let wanted =
            page.start.max(start) - start..page.end.min(self.total()).saturating_sub(start);
        let needs_lines = self.request.report == Report::Lines && !wanted.is_empty();
        if needs_lines && lines.is_empty() {
            let window =
                Window { matches: wanted.clone(), max_line_bytes: self.request.max_line_bytes };
            // What was counted in time is shown, though the deadline has passed.
            let is_stopped = || self.cancel.check() == Err(BackendError::Cancelled);
            let again =
                self.reader.read(at, &is_stopped, |searcher, text| searcher.lines(text, &window));
            (lines, unread) = (again.0, unread.or(again.1));
        }
        let row = &self.candidates.files[at].1.row;
        unread.inspect(|&reason| self.tally.record(&row.path, Err(reason)));
        let is_shown = if needs_lines { !lines.is_empty() } else { !wanted.is_empty() };
        is_shown.then(|| FileMatches { path: row.path.to_path(), flags: row.flags, count, lines })
    }
}

impl Iterator for Matches {
    type Item = Result<FileMatches>;

    fn next(&mut self) -> Option<Result<FileMatches>> {
        let next = self.next_file().map_err(Error::from);
        if let Err(error) = &next {
            (self.scan, self.error) = (None, Some(error.clone()));
        }
        next.transpose()
    }
}

fn count_key(request: &GrepRequest) -> CountKey {
    let GrepRequest { documents, binary, max_count, .. } = *request;
    let (pattern, stops_at_first) = (request.pattern.clone(), request.report == Report::Files);
    CountKey { pattern, documents, binary, max_count, stops_at_first }
}

/// What the threads share.
struct Work {
    candidates: Arc<Candidates>,
    request: Arc<GrepRequest>,
    /// `None` unless a page is wanted.
    counts: Option<Arc<Counts>>,
    /// An instant before the files were listed.
    now: Micros,
}

impl Work {
    fn search(&self, batch: &Batch<Searched>, reader: &mut Reader) {
        let is_stopped = &|| batch.is_stopped();
        let window = Window { matches: 0..u64::MAX, max_line_bytes: self.request.max_line_bytes };
        for at in batch.files.clone() {
            let mut lines = Vec::new();
            let (count, unread) = if self.counts.is_some() || self.request.report != Report::Lines {
                self.count(at, reader, is_stopped)
            } else {
                let found =
                    reader.read(at, is_stopped, |searcher, text| searcher.lines(text, &window));
                lines = found.0;
                (lines.iter().filter(|line| !line.is_context).count() as u64, found.1)
            };
            if is_stopped() {
                return;
            } else if count > 0 || unread.is_some() {
                let bytes = lines.iter().map(|line| size_of::<Line>() + line.text.len()).sum();
                batch.send(Searched { at, count, lines, unread }, bytes);
            }
        }
    }

    fn count(&self, at: usize, reader: &mut Reader, is_stopped: &dyn Fn() -> bool) -> Outcome<u64> {
        let (row, files) = (&self.candidates.files[at].1.row, &self.candidates.reader);
        let entry =
            self.counts.as_ref().and_then(|counts| Some((counts, counts.key(row, self.now)?)));
        // A file may have become private since it was counted.
        let known = entry.and_then(|(counts, key)| counts.get(key));
        if let Some(count) = known.filter(|_| !files.is_private(&row.path)) {
            return (count, None);
        }
        let enough = if self.request.report == Report::Files { 1 } else { u64::MAX };
        let (count, unread) = reader
            .read(at, is_stopped, |searcher, text| Ok(searcher.count(text, enough)?.min(enough)));
        if let (Some((counts, key)), None) = (entry, unread) {
            counts.insert(key, count);
        }
        (count, unread)
    }
}
