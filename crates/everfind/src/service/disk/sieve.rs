//! Takes candidates as the backend streams them, tests them in parallel, and keeps the matches.
//!
//! Each search has threads of its own for this, and leaves them behind if a read outlasts it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};

use everfind_query::{
    CancelToken, Error, Flags, Freshness, RawPath, Row, Search, Sink, Unread, Warning,
};
use parking_lot::Mutex;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Access;
use super::condition::Condition;
use super::judge::{Candidate, Judge, add_times};
use super::mounts::Mounts;
use crate::child;

/// Enough candidates to keep every core busy.
const BATCH: usize = 4096;
/// Unread files that a note names.
const EXAMPLES: usize = 3;

pub struct Sieve<'a> {
    work: Arc<Work>,
    threads: ThreadPool,
    mounts: Option<Mounts<'a>>,
    /// `None` if no file is opened.
    access: Option<&'a Access<'a>>,
    progress: &'a mut dyn Sink,
    waiting: Vec<Candidate>,
    pub has_begun: bool,
}

/// What a sieve shares with its threads.
struct Work {
    judge: Judge,
    budget: Option<u64>,
    is_on_disk: bool,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    kept: Vec<Row>,
    read: u64,
    /// For each reason, how many files, and the first few in path order.
    unread: BTreeMap<Unread, (u64, Vec<RawPath>)>,
    undated: u64,
    over_budget: bool,
    out_of_time: bool,
    failure: Option<Error>,
}

impl<'a> Sieve<'a> {
    /// Rows that are not on the disk are judged by the times that they come with.
    pub fn new(
        condition: Condition,
        search: &Search,
        access: Option<&'a Access<'a>>,
        cancel: &'a CancelToken,
        progress: &'a mut dyn Sink,
    ) -> Result<Sieve<'a>, Error> {
        let threads = ThreadPoolBuilder::new().panic_handler(drop).build();
        let threads =
            threads.map_err(|error| Error::Failed(format!("cannot start a thread: {error}")))?;
        let (is_on_disk, budget) = (access.is_some(), access.and_then(|access| access.budget));
        let private = access.and_then(|access| access.private.clone());
        let judge = Judge::new(condition, private, search, cancel, threads.current_num_threads());
        Ok(Sieve {
            work: Arc::new(Work { judge, budget, is_on_disk, tally: Mutex::default() }),
            threads,
            mounts: is_on_disk.then(|| Mounts::new(cancel)),
            access: access.filter(|_| search.filter.reads_contents()),
            progress,
            waiting: Vec::new(),
            has_begun: false,
        })
    }

    /// The matches, and what to say about the files behind them.
    pub fn close(mut self) -> Result<(Vec<Row>, Vec<Warning>), Error> {
        let _ = self.sift();
        if self.work.judge.cancel.check() == Err(Error::Cancelled) {
            return Err(Error::Cancelled);
        }
        let tally = std::mem::take(&mut *self.work.tally.lock());
        let mut warnings = tally.warnings();
        warnings.extend(self.mounts.into_iter().flat_map(Mounts::warnings));
        tally.failure.map_or(Ok((tally.kept, warnings)), Err)
    }

    fn sift(&mut self) -> ControlFlow<()> {
        if self.waiting.is_empty() {
            return ControlFlow::Continue(());
        }
        let (work, rows) = (self.work.clone(), std::mem::take(&mut self.waiting));
        let (send, done) = mpsc::channel();
        self.threads.spawn(move || {
            work.sift(rows);
            let _ = send.send(());
        });
        let outcome = child::wait_for(&done, &self.work.judge.cancel);
        let mut tally = self.work.tally.lock();
        match outcome {
            Ok(()) => {}
            Err(Error::TimedOut) => tally.out_of_time = true,
            Err(error) => tally.failure = Some(error),
        }
        match tally.over_budget || tally.out_of_time || tally.failure.is_some() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

impl Sink for Sieve<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.has_begun = true;
        if self.mounts.as_mut().is_none_or(|mounts| mounts.can_touch(&row.path)) {
            let access = self.access.filter(|_| row.flags.contains(Flags::LINK));
            let target = access.and_then(|access| (access.follow_link)(&row.path));
            self.waiting.push(Candidate { row: row.clone(), target });
        }
        if self.waiting.len() == BATCH { self.sift() } else { ControlFlow::Continue(()) }
    }

    fn indexing(&mut self, entries: u64) {
        self.progress.indexing(entries);
    }
}

impl Work {
    fn sift(&self, mut rows: Vec<Candidate>) {
        let judge = &self.judge;
        // Times come first, as reading a file may change when it was accessed.
        let undated = rows.par_iter_mut().map(|candidate| &mut candidate.row);
        let undated = undated.filter(|row| self.is_on_disk && judge.lacks_times(row));
        undated.filter(|_| judge.cancel.check().is_ok()).for_each(add_times);
        if let Some(budget) = self.budget {
            let mut tally = self.tally.lock();
            let private = tally.unread.get(&Unread::Private).map_or(0, |(count, _)| *count);
            let mut left = budget.saturating_sub(tally.read + tally.passed_over() - private);
            let is_enough = left >= rows.len() as u64;
            let beyond = rows.iter().position(|candidate| {
                let opens = !is_enough && judge.may_open(&candidate.row);
                left.checked_sub(opens.into()).map(|rest| left = rest).is_none()
            });
            tally.over_budget |= beyond.is_some();
            rows.truncate(beyond.unwrap_or(rows.len()));
        }
        // The files of one folder are opened quickest one after another.
        rows.par_sort_unstable_by(|a, b| a.row.path.cmp(&b.row.path));
        // Files differ so much in size that each is a task of its own.
        rows.into_par_iter().with_max_len(1).for_each(|candidate| {
            let verdict = judge.verdict(&candidate);
            let mut tally = self.tally.lock();
            tally.out_of_time |= verdict.stopped;
            match verdict.read {
                Some(Ok(())) => tally.read += 1,
                Some(Err(reason)) => tally.pass_over(reason, &candidate.row.path),
                None => {}
            }
            tally.undated += u64::from(verdict.undated);
            tally.kept.extend((verdict.matches == Some(true)).then_some(candidate.row));
        });
    }
}

impl Tally {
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
        let (read, passed_over, undated) = (self.read, self.passed_over(), self.undated);
        let files = if read == 1 { "file" } else { "files" };
        let sentences = [
            (
                read + passed_over > 0,
                Freshness::Live,
                format!("Read the contents of {read} {files} and passed over {passed_over}."),
            ),
            (
                undated > 0,
                Freshness::Live,
                format!(
                    "There is no created or accessed time for {undated} of the candidates; `dm:` always works."
                ),
            ),
            (
                self.over_budget,
                Freshness::Partial,
                "That used up the budget of files to read, so matches may be missing; \
                 narrow the search with `ext:`, `project:` or a deeper scope."
                    .to_owned(),
            ),
        ];
        let said = sentences.into_iter().filter(|(applies, ..)| *applies);
        let said = said.map(|(_, freshness, sentence)| Warning::Other(sentence, freshness));
        let unread = self.unread.clone().into_iter();
        let unread =
            unread.map(|(reason, (count, examples))| Warning::Unread { reason, count, examples });
        said.chain(self.out_of_time.then_some(Warning::OutOfTime)).chain(unread).collect()
    }
}
