//! Finding Everything, and making sure that it is fit to answer.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use everfind_query::{
    Backend, CancelToken, Capabilities, Columns, Error, Freshness, RawPath, Search, SearchSummary,
    Sink, Warning,
};

use crate::answer::Inquiry;
use crate::query::{self, Dialect};
use crate::transport::{self, Link, Request};
use crate::{EverythingConfig, EverythingStatus, Version};

/// The first version that takes the query that we send.
const OLDEST: Version = Version([1, 4, 1, 0]);
/// How long we go on believing that Everything indexes a folder.
const COVERAGE_LASTS: Duration = Duration::from_secs(60);
/// The pause between looks at a database that is loading.
const LOADING_PAUSE: Duration = Duration::from_millis(100);

/// A [`Backend`] that looks for Everything anew on each search, so that it may come and go.
#[derive(Debug)]
pub struct Everything {
    settings: EverythingConfig,
    covered: Mutex<HashMap<RawPath, Instant>>,
}

/// Why there is no [`Connection`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConnectError {
    /// No such instance runs.
    #[error("Everything is not running; start it, or name its instance in EVERYTHING_INSTANCE")]
    NotRunning,
    /// Some other program poses as Everything. Nothing was sent to it.
    #[error("{0}")]
    Untrusted(String),
    /// It is silent or too old, the transport is broken, or the caller gave up.
    #[error(transparent)]
    Other(#[from] Error),
}

impl From<ConnectError> for Error {
    fn from(reason: ConnectError) -> Error {
        match reason {
            ConnectError::Other(error) => error,
            reason => Error::Unavailable(reason.to_string()),
        }
    }
}

impl Everything {
    /// Touches nothing until the first call.
    pub fn new(settings: EverythingConfig) -> Everything {
        Everything { settings, covered: Mutex::default() }
    }

    /// What it was made with.
    pub fn settings(&self) -> &EverythingConfig {
        &self.settings
    }

    /// Finds Everything and checks who it is. A database that is loading is given `wait_limits`.
    pub fn connect(
        &self,
        wait_limits: Duration,
        cancel: &CancelToken,
    ) -> Result<Connection<'_>, ConnectError> {
        let started = Instant::now();
        loop {
            let (link, status) = transport::open(&self.settings, cancel)?;
            if status.version < OLDEST {
                return Err(ConnectError::Other(Error::Unavailable(format!(
                    "Everything {} is too old; install 1.4.1 or later",
                    status.version
                ))));
            }
            if status.loaded || started.elapsed() >= wait_limits {
                return Ok(Connection { everything: self, link, status });
            }
            thread::sleep(LOADING_PAUSE);
            cancel.check()?;
        }
    }
}

impl Backend for Everything {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            columns: Columns::all(),
            foreign_terms: true,
            whole_machine: true,
            on_disk: true,
        }
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        let wait_limits = search.wait_limits.indexing.unwrap_or_default();
        self.connect(wait_limits, cancel)?.search(search, cancel, sink)
    }
}

/// A running Everything that has passed the check of its owner.
pub struct Connection<'a> {
    everything: &'a Everything,
    link: Box<dyn Link>,
    status: EverythingStatus,
}

impl Connection<'_> {
    /// Its state when it was found.
    pub fn status(&self) -> &EverythingStatus {
        &self.status
    }

    /// Whether Everything's index holds this folder, and so what lies below it.
    pub fn covers(&self, folder: &RawPath, cancel: &CancelToken) -> Result<bool, Error> {
        self.ensure_loaded()?;
        let covered = || self.everything.covered.lock().unwrap_or_else(PoisonError::into_inner);
        covered().retain(|_, seen| seen.elapsed() < COVERAGE_LASTS);
        if covered().contains_key(folder) {
            return Ok(true);
        }
        let Ok(text) = query::the_folder(folder) else { return Ok(false) };
        let timeout = self.everything.settings.reply_timeout;
        let found = self.link.ask(&Request::count(text), timeout, cancel)?.total > 0;
        if found {
            covered().insert(folder.clone(), Instant::now());
        }
        Ok(found)
    }

    /// As [`Backend::search`]. A scope that Everything does not index makes the answer partial.
    pub fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        self.ensure_loaded()?;
        let mut warnings = Vec::new();
        for scope in &search.scopes {
            if !self.covers(&scope.path, cancel)? {
                let note = format!(
                    "Everything does not index {}; add it in Everything's options, \
                     or set EVERYTHING_MCP_BACKEND=index.",
                    scope.path
                );
                warnings.push(Warning::Other(note, Freshness::Partial));
            }
        }
        let dialect = Dialect::of(self.status.version);
        let settings = &self.everything.settings;
        let mut summary =
            Inquiry::new(&*self.link, settings, dialect, search, cancel)?.answer(sink)?;
        summary.freshness = summary.freshness.max(Freshness::Recent);
        warnings.into_iter().for_each(|warning| summary.add(warning));
        Ok(summary)
    }

    fn ensure_loaded(&self) -> Result<(), Error> {
        let loading = "Everything is still loading its database; try again in a moment";
        if self.status.loaded { Ok(()) } else { Err(Error::Unavailable(loading.into())) }
    }
}
