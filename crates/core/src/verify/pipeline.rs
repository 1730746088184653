//! Takes candidates as the backend streams them, tests them in parallel, and keeps the matches.
//!
//! Each search has threads of its own for this, and leaves them behind if a read outlasts it.

use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};

use everfind_query::{CancelToken, Error, Evaluator, Row, Search, Sink, Unread, Warning};
use parking_lot::Mutex;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::content::Content;
use super::verifier::{Verifier, add_times};
use crate::child;
use crate::files::{Candidate, FileAccess, ReadTally};

/// Enough candidates to keep every core busy.
const BATCH: usize = 4096;

/// The files that a search may touch.
pub struct Disk<'a> {
    pub access: FileAccess<'a>,
    /// The most files to read; past that, the answer is marked as partial.
    pub budget: Option<u64>,
}

pub struct Pipeline<'a> {
    work: Arc<Work>,
    threads: ThreadPool,
    /// `None` if the rows are not on the disk.
    access: Option<FileAccess<'a>>,
    progress: &'a mut dyn Sink,
    waiting: Vec<Candidate>,
    pub has_begun: bool,
}

/// What a pipeline shares with its threads.
struct Work {
    verifier: Verifier,
    budget: Option<u64>,
    is_on_disk: bool,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    kept: Vec<Row>,
    files: ReadTally,
    undated: u64,
    over_budget: bool,
    out_of_time: bool,
    error: Option<Error>,
}

impl<'a> Pipeline<'a> {
    /// Rows that are not on the disk are tested by the times that they come with.
    pub fn new(
        residual: Evaluator<Content>,
        search: &Search,
        disk: Option<Disk<'a>>,
        cancel: &CancelToken,
        progress: &'a mut dyn Sink,
    ) -> Result<Pipeline<'a>, Error> {
        let threads = ThreadPoolBuilder::new().panic_handler(drop).build();
        let threads = threads.map_err(|error| Error::Thread(error.to_string()))?;
        let (is_on_disk, budget) = (disk.is_some(), disk.as_ref().and_then(|disk| disk.budget));
        let access = disk.map(|disk| disk.access);
        let reader = access.as_ref().map(FileAccess::reader);
        let verifier =
            Verifier::new(residual, reader, search, cancel, threads.current_num_threads());
        Ok(Pipeline {
            work: Arc::new(Work { verifier, budget, is_on_disk, counts: Mutex::default() }),
            threads,
            access,
            progress,
            waiting: Vec::new(),
            has_begun: false,
        })
    }

    /// The matches, and what to say about the files behind them, given what the `backend` said.
    pub fn close(mut self, backend: &[Warning]) -> Result<(Vec<Row>, Vec<Warning>), Error> {
        let _ = self.verify_batch();
        self.work.verifier.residual.check()?;
        if self.work.verifier.cancel.check() == Err(Error::Cancelled) {
            return Err(Error::Cancelled);
        }
        let counts = std::mem::take(&mut *self.work.counts.lock());
        let mut warnings = counts.warnings(backend);
        warnings.extend(self.access.into_iter().flat_map(FileAccess::warnings));
        counts.error.map_or(Ok((counts.kept, warnings)), Err)
    }

    fn verify_batch(&mut self) -> ControlFlow<()> {
        if self.waiting.is_empty() {
            return ControlFlow::Continue(());
        }
        let (work, rows) = (self.work.clone(), std::mem::take(&mut self.waiting));
        let (send, done) = mpsc::channel();
        self.threads.spawn(move || {
            work.verify_batch(rows);
            let _ = send.send(());
        });
        let outcome = child::wait_for(&done, &self.work.verifier.cancel);
        let mut counts = self.work.counts.lock();
        self.progress.reading(counts.files.read());
        match outcome {
            Ok(()) => {}
            Err(Error::TimedOut) => counts.out_of_time = true,
            Err(error) => counts.error = Some(error),
        }
        match counts.over_budget || counts.out_of_time || counts.error.is_some() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

impl Sink for Pipeline<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.has_begun = true;
        self.waiting.extend(match &mut self.access {
            Some(access) => access.candidate(row),
            None => Some(row.clone().into()),
        });
        if self.waiting.len() == BATCH { self.verify_batch() } else { ControlFlow::Continue(()) }
    }

    fn indexing(&mut self, entries: u64) {
        self.progress.indexing(entries);
    }
}

impl Work {
    fn verify_batch(&self, mut rows: Vec<Candidate>) {
        let verifier = &self.verifier;
        // Times come first, as reading a file may change when it was accessed.
        let undated = rows.par_iter_mut().map(|candidate| &mut candidate.row);
        let undated = undated.filter(|row| self.is_on_disk && verifier.lacks_times(row));
        undated.filter(|_| verifier.cancel.check().is_ok()).for_each(add_times);
        if let Some(budget) = self.budget {
            let mut counts = self.counts.lock();
            let files = &counts.files;
            let opened = files.read() + files.passed_over() - files.count(Unread::Private);
            let mut left = budget.saturating_sub(opened);
            let is_enough = left >= rows.len() as u64;
            let beyond = rows.iter().position(|candidate| {
                let opens = !is_enough && verifier.may_open(&candidate.row);
                left.checked_sub(opens.into()).map(|rest| left = rest).is_none()
            });
            counts.over_budget |= beyond.is_some();
            rows.truncate(beyond.unwrap_or(rows.len()));
        }
        // The files of one folder are opened quickest one after another.
        rows.par_sort_unstable_by(|a, b| a.row.path.cmp(&b.row.path));
        // Files differ so much in size that each is a task of its own.
        rows.into_par_iter().with_max_len(1).for_each(|candidate| {
            let verdict = verifier.verdict(&candidate);
            let mut counts = self.counts.lock();
            counts.out_of_time |= verdict.stopped;
            if let Some(outcome) = verdict.read {
                counts.files.record(&candidate.row.path, outcome);
            }
            counts.undated += u64::from(verdict.undated);
            counts.kept.extend((verdict.matches == Some(true)).then_some(candidate.row));
        });
    }
}

impl Counts {
    fn warnings(&self, backend: &[Warning]) -> Vec<Warning> {
        let (read, passed_over) = (self.files.read(), self.files.passed_over());
        let counts = [
            (read + passed_over > 0).then_some(Warning::FilesRead(read, passed_over)),
            (self.undated > 0).then_some(Warning::Undated(self.undated)),
            self.over_budget.then_some(Warning::OverBudget),
            self.out_of_time.then_some(Warning::OutOfTime),
        ];
        counts.into_iter().flatten().chain(self.files.warnings(backend)).collect()
    }
}
