//! The one interface between the service and whatever knows the files.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, Row, Search, SearchSummary};

/// Something that can answer a [`Search`].
pub trait Backend: Send + Sync {
    /// Gives the rows of the page to `sink`, in order, and returns the totals.
    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error>;
}

/// Receives a search's rows as they come.
pub trait Sink {
    /// Takes the next row. Breaking ends the rows; the search still returns its totals.
    fn row(&mut self, row: &Row) -> ControlFlow<()>;

    /// Hears, while the search waits for an index, how many entries have been found so far.
    fn indexing(&mut self, _entries: u64) {}
}

impl Sink for Vec<Row> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.push(row.clone());
        ControlFlow::Continue(())
    }
}

/// Tells work when to give up. Clones share their cancellation.
#[derive(Clone, Debug, Default)]
pub struct CancelToken {
    cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl CancelToken {
    /// The same signal, due after `time` at the latest.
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
