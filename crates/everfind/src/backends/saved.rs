//! The saved indexes as a backend, for a command that must neither start a daemon nor wait.

use everfind_query::{Backend, CancelToken, Capabilities, Error, Search, SearchSummary, Sink};

use super::Backends;

/// See [`everfind_live::Live::search_saved`].
pub struct Saved<'a>(pub &'a Backends);

impl Backend for Saved<'_> {
    fn capabilities(&self) -> Capabilities {
        Capabilities::INDEX
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        self.0.in_process()?.search_saved(search, cancel, sink)
    }
}
