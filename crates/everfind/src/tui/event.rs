//! What reaches the view's loop from other threads, and how the view ends.

use everfind_core::{Error, Filter, RawPath, Row, Summary};
use ratatui::crossterm::event;

use super::screen::Input;

pub enum Event {
    Input(event::Event),
    /// From the search that has this number.
    Reply(u64, Reply),
    /// A signal, or the loss of the terminal.
    Quit,
}

impl From<Input> for Event {
    fn from(input: Input) -> Event {
        match input {
            Input::Event(event) => Event::Input(event),
            Input::Quit => Event::Quit,
        }
    }
}

/// What a search reports.
pub enum Reply {
    /// It waits for an index, which has this many entries so far.
    Indexing(u64),
    Found(Box<Found>),
    Failed(Error),
}

/// One page of results.
pub struct Found {
    pub summary: Summary,
    pub rows: Vec<Row>,
    pub filter: Filter,
}

/// How the view closed.
pub enum End {
    Picked(RawPath),
    Cancelled,
    /// Not even the first search had an answer.
    Failed(Error),
}
