//! The one interface between the planner and an index, a file list or Everything.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Columns, Error, Filter, Row, Search, SearchSummary};

/// Something that can answer a [`Search`].
pub trait Backend {
    /// What it can do. The planner does the rest, or refuses the search.
    fn capabilities(&self) -> Capabilities;

    /// Gives the rows of the page to `sink`, in order, and returns the summary.
    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error>;
}

/// What a [`Backend`] can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The columns that it can filter and sort by. With [`Columns::CONTENTS`], it opens files
    /// itself.
    pub columns: Columns,
    /// It takes the functions and sort keys that only Everything has.
    pub foreign_terms: bool,
    /// Given no scope, it searches every drive, and not just the folders that it was given.
    pub whole_machine: bool,
    /// Its rows are files on this machine, so the columns that it lacks can be read from the disk.
    pub on_disk: bool,
}

impl Capabilities {
    /// Those of our own index of this machine's files.
    pub const INDEX: Capabilities = Capabilities {
        columns: Columns::all().difference(Columns::DISK),
        foreign_terms: false,
        whole_machine: false,
        on_disk: true,
    };

    /// Whether the backend has every column that `filter` tests.
    pub fn has_columns(&self, filter: &Filter) -> bool {
        self.columns.contains(filter.columns())
    }
}

/// Receives a search's rows as they come.
pub trait Sink {
    /// Takes the next row. After a `Break` no more rows come, but the summary is still returned.
    fn row(&mut self, row: &Row) -> ControlFlow<()>;

    /// Called while the search waits for an index, with the number of entries found so far.
    fn indexing(&mut self, _entries: u64) {}

    /// Called now and then while files are read, with how many have been.
    fn reading(&mut self, _files: u64) {}

    /// Called while `dupe:content` compares files, with the bytes done and those in all.
    fn comparing(&mut self, _done: u64, _all: u64) {}
}

impl Sink for Vec<Row> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.push(row.clone());
        ControlFlow::Continue(())
    }
}

/// A cancellation flag and an optional deadline. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct CancelToken {
    cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl CancelToken {
    /// A token with the same flag, whose deadline is at most `time` from now.
    #[must_use]
    pub fn within(&self, time: Duration) -> CancelToken {
        let deadline = Instant::now().checked_add(time).into_iter().chain(self.deadline).min();
        CancelToken { cancelled: self.cancelled.clone(), deadline }
    }

    /// Asks the work to end now.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// The time until the deadline, if there is one.
    pub fn remaining(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Fails once the work is cancelled or overdue.
    pub fn check(&self) -> Result<(), Error> {
        if self.cancelled.load(Ordering::Relaxed) {
            Err(Error::Cancelled)
        } else if self.remaining() == Some(Duration::ZERO) {
            Err(Error::TimedOut)
        } else {
            Ok(())
        }
    }
}
