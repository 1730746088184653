//! The saved indexes as a backend, for a command that must neither start a daemon nor wait.

use everfind_query::{Backend, Error, Hits, Search, Sink, Stop};

use super::Backends;

/// See [`everfind_live::Live::search_saved`].
pub struct Saved<'a>(pub &'a Backends);

impl Backend for Saved<'_> {
    fn search(&self, search: &Search, stop: &Stop, sink: &mut dyn Sink) -> Result<Hits, Error> {
        self.0.in_process()?.search_saved(search, stop, sink)
    }
}
