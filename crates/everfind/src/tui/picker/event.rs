//! What reaches the picker's loop from other threads, and how the picker ends.

use std::sync::Arc;

use everfind_core::{Error, PreparedSearch, Preview, RawPath, Shortlist};

use crate::tui::screen::Input;

pub enum Event {
    Input(Input),
    /// From the search that has this number.
    Reply(u64, Reply),
    Preview(u64, Result<Preview, Error>),
}

impl From<Input> for Event {
    fn from(input: Input) -> Event {
        Event::Input(input)
    }
}

/// What a search reports.
pub enum Reply {
    /// It has begun, in these folders.
    Scopes(Vec<RawPath>),
    Progress(Progress),
    Found(Arc<PreparedSearch>, Box<Shortlist>),
    Failed(Error),
}

/// How far a slow search has come.
#[derive(Clone, Copy)]
pub enum Progress {
    /// It waits for an index, which has this many entries so far.
    Indexing(u64),
    /// It has read this many files.
    Reading(u64),
    /// It has compared so many bytes, of so many.
    Comparing(u64, u64),
}

/// How the picker closed.
pub enum End {
    Picked(Vec<RawPath>),
    /// These are to be printed, and not opened.
    Print(Vec<RawPath>),
    /// These are to be edited, the first at that line.
    Edit(Vec<RawPath>, Option<u64>),
    Cancelled,
    /// Not even the first search had an answer.
    Failed(Error),
}
