//! Sends each search to a running Everything, or else to our index.

use std::path::Path;

use everfind_everything::Connection;
use everfind_query::{Backend, CancelToken, Capabilities, Error, Search, SearchSummary, Sink};

use super::everything::{BackendStatus, Transports};
use super::index::OwnIndex;
use crate::environment::Environment;
use crate::profile::EverythingOptions;

/// The backends of one process. Calls may come from several threads at once.
pub struct Backends {
    pub index: OwnIndex,
    /// Or the variable that is wrong.
    everything: Result<Transports, Error>,
}

/// The backend that answers one search.
pub enum Route<'a> {
    Everything(Connection<'a>),
    Index(&'a OwnIndex),
}

impl Route<'_> {
    pub fn backend(&self) -> &dyn Backend {
        match self {
            Route::Everything(connection) => connection,
            Route::Index(index) => *index,
        }
    }
}

impl Backends {
    /// Touches nothing until the first call.
    pub fn new(
        state: &Path,
        environment: &Environment,
        options: &EverythingOptions,
        in_process: bool,
        watch: bool,
    ) -> Backends {
        Backends {
            index: OwnIndex::new(state, environment, in_process, watch),
            everything: Transports::new(environment, options),
        }
    }

    /// Fails if a variable that chooses the backend is wrong.
    pub fn check_variables(&self) -> crate::error::Result<()> {
        self.everything().map(drop).map_err(crate::error::Error::Variable)
    }

    pub fn route(&self, search: &Search, cancel: &CancelToken) -> Result<Route<'_>, Error> {
        let connection = self.everything()?.connection_for(search, cancel)?;
        Ok(connection.map_or(Route::Index(&self.index), Route::Everything))
    }

    /// Whether our index, which alone has a journal, may answer. It does unless the user has ruled
    /// it out, or all that Everything has is asked for.
    pub fn has_journal(&self, search: &Search) -> Result<bool, Error> {
        Ok(self.everything()?.allows_index() && !search.scopes.is_empty())
    }

    /// Whether a search with no scopes would go to a running Everything.
    pub fn everything_runs(&self) -> bool {
        self.everything().is_ok_and(Transports::takes_unscoped)
    }

    /// See [`Transports::note_on_distrust`].
    pub fn note_on_distrust(&self) -> Option<String> {
        self.everything().ok()?.note_on_distrust()
    }

    /// Who would answer, and the state of Everything.
    pub fn describe(&self, cancel: &CancelToken) -> BackendStatus {
        self.everything().map_or_else(BackendStatus::misconfigured, |it| it.describe(cancel))
    }

    fn everything(&self) -> Result<&Transports, Error> {
        self.everything.as_ref().map_err(Error::clone)
    }
}

impl Backend for Backends {
    /// What every route can do.
    fn capabilities(&self) -> Capabilities {
        Capabilities::INDEX
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        self.route(search, cancel)?.backend().search(search, cancel, sink)
    }
}
