//! The messages that frames carry.

use std::time::Duration;

use bstr::BStr;
use everfind_query::{Error, Flags, Micros, RawPath, Row};
use serde::{Deserialize, Serialize};

use super::call::{Call, Response};

/// A message from the client.
#[expect(clippy::large_enum_variant, reason = "there is only ever one, and a box would allocate")]
#[derive(Debug, Serialize, Deserialize)]
pub enum Request<'a> {
    /// A call, and the time left for it.
    Call(Call<'a>, Option<Duration>),
    /// The answer to [`Reply::BatchEnd`]: whether more rows are wanted.
    More(bool),
    /// The client may have rights that the daemon lacks, and wants [`Reply::Unreadable`] from now
    /// on.
    ReportUnreadable,
}

/// A message from the daemon.
#[derive(Debug, Serialize, Deserialize)]
pub enum Reply<'a> {
    /// One row of a search.
    #[serde(borrow)]
    Row(RowRef<'a>),
    /// More rows follow, unless the client declines them.
    BatchEnd,
    /// The entries found so far by the crawl that the call waits for.
    Indexing(u64),
    /// The call is still running.
    Heartbeat,
    /// The last reply to a call.
    End(Result<Response, Error>),
    /// The folders in the call's scope that the daemon cannot list. It comes before any row.
    Unreadable(Vec<RawPath>),
}

/// A [`Row`] that borrows its path, so that neither end allocates for it.
#[derive(Debug, Serialize, Deserialize)]
pub struct RowRef<'a> {
    #[serde(borrow)]
    path: &'a BStr,
    flags: Flags,
    depth: u32,
    size: Option<u64>,
    times: [Option<Micros>; 3],
}

impl<'a> RowRef<'a> {
    /// Borrows a row.
    pub fn of(row: &'a Row) -> RowRef<'a> {
        let Row { ref path, flags, depth, size, modified, created, accessed, .. } = *row;
        let times = [modified, created, accessed];
        RowRef { path: path.as_bytes().into(), flags, depth, size, times }
    }

    /// Overwrites `row`, reusing its buffer.
    pub fn copy_to(&self, row: &mut Row) {
        row.path.0.clear();
        row.path.0.extend_from_slice(self.path);
        (row.flags, row.depth, row.size) = (self.flags, self.depth, self.size);
        [row.modified, row.created, row.accessed] = self.times;
    }
}
