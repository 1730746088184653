//! Takes candidates as the backend streams them, tests them in parallel, and keeps the matches.
//!
//! Each search has threads of its own for this, and leaves them behind if a read outlasts it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};

use everfind_query::{
    CancelToken, Columns, Error, Evaluator, Flags, RawPath, Row, Search, Sink, Unread, Warning,
};
use parking_lot::Mutex;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::content::Content;
use super::mounts::RemoteMounts;
use super::verifier::{Candidate, Verifier, add_times};
use crate::child;
use crate::environment::Environment;
use crate::policy::PrivateFiles;

/// Enough candidates to keep every core busy.
const BATCH: usize = 4096;
/// Unread files that a note names.
const EXAMPLES: usize = 3;

/// Which files the caller may have read.
pub struct FileAccess<'a> {
    /// The most files; past that, the answer is marked as partial.
    pub budget: Option<u64>,
    /// Those that must not be read.
    pub private: Option<Arc<PrivateFiles>>,
    /// Where a link leads, if that is a file which the caller may see: a folder that holds it, and
    /// its path.
    pub follow_link: &'a dyn Fn(&RawPath) -> Option<(RawPath, RawPath)>,
    pub environment: &'a Environment,
}

pub struct Pipeline<'a> {
    work: Arc<Work>,
    threads: ThreadPool,
    mounts: Option<RemoteMounts<'a>>,
    /// `None` if no file is opened.
    access: Option<&'a FileAccess<'a>>,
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
    read: u64,
    /// For each reason, how many files, and the first few in path order.
    unread: BTreeMap<Unread, (u64, Vec<RawPath>)>,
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
        access: Option<&'a FileAccess<'a>>,
        cancel: &'a CancelToken,
        progress: &'a mut dyn Sink,
    ) -> Result<Pipeline<'a>, Error> {
        let threads = ThreadPoolBuilder::new().panic_handler(drop).build();
        let threads = threads.map_err(|error| Error::Thread(error.to_string()))?;
        let (is_on_disk, budget) = (access.is_some(), access.and_then(|access| access.budget));
        let private = access.and_then(|access| access.private.clone());
        let verifier =
            Verifier::new(residual, private, search, cancel, threads.current_num_threads());
        Ok(Pipeline {
            work: Arc::new(Work { verifier, budget, is_on_disk, counts: Mutex::default() }),
            threads,
            mounts: access.map(|access| RemoteMounts::new(access.environment, cancel)),
            access: access.filter(|_| search.filter.columns().contains(Columns::CONTENTS)),
            progress,
            waiting: Vec::new(),
            has_begun: false,
        })
    }

    /// The matches, and what to say about the files behind them.
    pub fn close(mut self) -> Result<(Vec<Row>, Vec<Warning>), Error> {
        let _ = self.verify_batch();
        self.work.verifier.residual.check()?;
        if self.work.verifier.cancel.check() == Err(Error::Cancelled) {
            return Err(Error::Cancelled);
        }
        let counts = std::mem::take(&mut *self.work.counts.lock());
        let mut warnings = counts.warnings();
        warnings.extend(self.mounts.into_iter().flat_map(RemoteMounts::warnings));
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
        if self.mounts.as_mut().is_none_or(|mounts| mounts.responds_for(&row.path)) {
            let access = self.access.filter(|_| row.flags.contains(Flags::LINK));
            let target = access.and_then(|access| (access.follow_link)(&row.path));
            self.waiting.push(Candidate { row: row.clone(), target });
        }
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
            let private = counts.unread.get(&Unread::Private).map_or(0, |(count, _)| *count);
            let mut left = budget.saturating_sub(counts.read + counts.passed_over() - private);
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
            match verdict.read {
                Some(Ok(())) => counts.read += 1,
                Some(Err(reason)) => counts.pass_over(reason, &candidate.row.path),
                None => {}
            }
            counts.undated += u64::from(verdict.undated);
            counts.kept.extend((verdict.matches == Some(true)).then_some(candidate.row));
        });
    }
}

impl Counts {
    fn pass_over(&mut self, reason: Unread, path: &RawPath) {
        let (count, examples) = self.unread.entry(reason).or_default();
        *count += 1;
        let place = examples.partition_point(|example| example < path);
        if place < EXAMPLES {
            examples.insert(place, path.clone());
            examples.truncate(EXAMPLES);
        }
    }

    fn passed_over(&self) -> u64 {
        self.unread.values().map(|(count, _)| count).sum()
    }

    fn warnings(&self) -> Vec<Warning> {
        let (read, passed_over) = (self.read, self.passed_over());
        let counts = [
            (read + passed_over > 0).then_some(Warning::FilesRead(read, passed_over)),
            (self.undated > 0).then_some(Warning::Undated(self.undated)),
            self.over_budget.then_some(Warning::OverBudget),
            self.out_of_time.then_some(Warning::OutOfTime),
        ];
        let unread = self.unread.clone().into_iter();
        let unread =
            unread.map(|(reason, (count, examples))| Warning::Unread { reason, count, examples });
        counts.into_iter().flatten().chain(unread).collect()
    }
}
