//! What a caller asks about changes.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use everfind_query::{Micros, language};
use jiff::ZonedDateTime;

use super::change::ChangeKind;
use super::cursor::Cursor;
use crate::error::Error;
use crate::request::Request;

/// A time that lies further ahead than this many microseconds is taken for a mistake.
const CLOCK_SKEW: Micros = 60_000_000;

/// A question about changes. The default is about the last hour in the default scope.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChangesRequest {
    /// The query and the scopes. An item matches if its entry does, or did at the start.
    pub entries: Request,
    /// Where the answer begins.
    pub since: Since,
    /// What happened from this instant on is left out, so the items lead up to how things were then.
    pub before: Option<Micros>,
    /// The kinds wanted. Empty means all.
    pub kinds: Vec<ChangeKind>,
    /// The most items to return. The cursor goes on from the cut.
    pub limit: Option<u64>,
    /// A deleted folder that held more entries than this is one item.
    pub sum_up_over: Option<u64>,
}

/// Where an answer begins. Text parses as `now`, a cursor, or a date or age as in `dm:`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Since {
    /// Only a cursor is wanted.
    Now,
    /// As far back as the journal goes.
    First,
    /// Where an earlier answer ended.
    Cursor(Cursor),
    /// That instant.
    Time(Micros),
    /// That long ago.
    Age(Duration),
}

impl ChangesRequest {
    /// A request for all changes since then.
    pub fn since(since: impl Into<Since>) -> ChangesRequest {
        ChangesRequest { since: since.into(), ..ChangesRequest::default() }
    }

    /// Adds a folder to look below.
    #[must_use]
    pub fn scope(self, folder: impl Into<PathBuf>) -> ChangesRequest {
        ChangesRequest { entries: self.entries.scope(folder), ..self }
    }

    /// Keeps the changes of entries that match a query.
    #[must_use]
    pub fn query(mut self, query: impl Into<String>) -> ChangesRequest {
        self.entries.query = query.into();
        self
    }
}

impl Default for Since {
    fn default() -> Since {
        Since::Age(Duration::from_secs(60 * 60))
    }
}

impl From<Cursor> for Since {
    fn from(cursor: Cursor) -> Since {
        Since::Cursor(cursor)
    }
}

impl FromStr for Since {
    type Err = Error;

    fn from_str(text: &str) -> Result<Since, Error> {
        let text = text.trim().trim_matches(['"', '\'', '`']);
        if text.eq_ignore_ascii_case("now") {
            return Ok(Since::Now);
        } else if Cursor::is_meant(text) {
            return text.parse().map(Since::Cursor);
        }
        let now = ZonedDateTime::now();
        match language::instant(text, &now) {
            Ok(time) if time <= now.timestamp().as_microsecond() + CLOCK_SKEW => {
                Ok(Since::Time(time))
            }
            Ok(_) => Err(Error::FutureTime(text.into())),
            Err(Some(readings)) => Err(Error::AmbiguousDate(readings)),
            Err(None) => Err(Error::NotATime(text.into())),
        }
    }
}
