//! Finds Everything, and checks that it is ready to answer.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use everfind_query::{
    Backend, CancelToken, Capabilities, Columns, Error, EverythingError, Freshness, RawPath,
    Search, SearchSummary, Sink, Warning,
};

use crate::execute::{self, Fetcher};
use crate::query::{self, Syntax};
use crate::transport;
use crate::transport::message::{Client, Request};
use crate::{EverythingConfig, EverythingStatus, Version};

/// The oldest version that accepts QUERY2 messages.
const MIN_VERSION: Version = Version([1, 4, 1, 0]);
/// How long we remember that Everything indexes a folder.
const COVERAGE_TTL: Duration = Duration::from_secs(60);
/// How often a database that is loading is polled.
const LOADING_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A [`Backend`] that finds Everything again for each search, so Everything may start and stop
/// meanwhile.
#[derive(Debug)]
pub struct Everything {
    config: EverythingConfig,
    covered: Mutex<HashMap<RawPath, Instant>>,
}

impl Everything {
    /// Does no I/O until the first search or connection.
    pub fn new(config: EverythingConfig) -> Everything {
        Everything { config, covered: Mutex::default() }
    }

    /// Its configuration.
    pub fn config(&self) -> &EverythingConfig {
        &self.config
    }

    /// Finds Everything and verifies its program. Waits up to `max_wait` for its database to load.
    pub fn connect(
        &self,
        max_wait: Duration,
        cancel: &CancelToken,
    ) -> Result<Connection<'_>, Error> {
        let started = Instant::now();
        loop {
            let (client, status) = transport::open(&self.config, cancel)?;
            if status.version < MIN_VERSION {
                return Err(EverythingError::TooOld(status.version.to_string()).into());
            }
            if status.loaded || started.elapsed() >= max_wait {
                return Ok(Connection { everything: self, client, status });
            }
            thread::sleep(LOADING_POLL_INTERVAL);
            cancel.check()?;
        }
    }
}

const CAPABILITIES: Capabilities = Capabilities {
    columns: Columns::all(),
    foreign_terms: true,
    whole_machine: true,
    on_disk: true,
};

impl Backend for Everything {
    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        let max_wait = search.wait_limits.indexing.unwrap_or_default();
        self.connect(max_wait, cancel)?.search(search, cancel, sink)
    }
}

/// A running Everything whose program has been verified.
pub struct Connection<'a> {
    everything: &'a Everything,
    client: Box<dyn Client>,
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
        covered().retain(|_, seen| seen.elapsed() < COVERAGE_TTL);
        if covered().contains_key(folder) {
            return Ok(true);
        }
        let Ok(text) = query::folder_query(folder) else { return Ok(false) };
        let timeout = self.everything.config.reply_timeout;
        let found = self.client.query(&Request::count(text), timeout, cancel)?.total > 0;
        if found {
            covered().insert(folder.clone(), Instant::now());
        }
        Ok(found)
    }

    fn ensure_loaded(&self) -> Result<(), Error> {
        if self.status.loaded { Ok(()) } else { Err(EverythingError::Loading.into()) }
    }
}

impl Backend for Connection<'_> {
    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }

    /// A scope that Everything does not index makes the answer partial.
    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        self.ensure_loaded()?;
        let mut warnings = Vec::new();
        for scope in &search.scopes {
            if !self.covers(&scope.path, cancel)? {
                warnings.push(Warning::NotInEverything(scope.path.clone()));
            }
        }
        let syntax = Syntax::of(self.status.version);
        let fetcher = Fetcher::new(&*self.client, &self.everything.config, syntax, search, cancel)?;
        let mut summary = execute::search(fetcher, sink)?;
        summary.freshness = summary.freshness.max(Freshness::Recent);
        warnings.into_iter().for_each(|warning| summary.add(warning));
        Ok(summary)
    }
}
