//! Our own index: in the daemon, or else in this process.
//!
//! The daemon is only the faster way. Whatever keeps it from answering, such as a sandbox, another
//! view of the disk or a hang, the caller still gets a right answer.

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use everfind_daemon::{Call, Client, ClientError, DaemonError, DaemonInfo};
use everfind_daemon::{IfAbsent, Response, StateDir};
use everfind_fs::watch::WatcherKind;
use everfind_live::{ContentUpdate, History, HistoryQuery, Live};
use everfind_query::{Backend, CancelToken, Capabilities, Error, PathRule, RawPath, Search};
use everfind_query::{SearchSummary, Sink};

use crate::environment::Environment;

/// With no watcher, a scope is checked however long that takes, short of the caller's own deadline.
const CHECK_WAIT_IN_PROCESS: Duration = Duration::from_secs(3600);

pub struct OwnIndex {
    pub state: StateDir,
    environment: Environment,
    daemon: Option<Client>,
    in_process: OnceLock<Live>,
    /// Whether the index in this process watches the disk.
    watch: bool,
}

/// What is indexed, and by whom.
pub struct IndexStatus {
    /// The daemon, if one runs and answers.
    pub daemon: Option<DaemonInfo>,
    /// Why the daemon cannot be used, if that is more than its not having been started.
    pub daemon_error: Option<DaemonError>,
    /// The daemon's roots, or without it the saved ones.
    pub live: everfind_live::Status,
}

impl OwnIndex {
    pub fn new(state: &Path, environment: &Environment, in_process: bool, watch: bool) -> OwnIndex {
        let is_off = environment.variable("EVERFIND_NO_DAEMON").is_some_and(|value| {
            !["", "0", "false", "no", "off"].iter().any(|no| value.eq_ignore_ascii_case(no))
        });
        let state = StateDir::new(state);
        let program = environment.program.clone().filter(|_| !in_process && !is_off);
        OwnIndex {
            daemon: program.map(|it| Client::new(state.clone(), it, environment.for_daemon())),
            state,
            environment: environment.clone(),
            in_process: OnceLock::new(),
            watch,
        }
    }

    /// Adds a folder to the default scope, or rebuilds its index. Returns when that is saved.
    pub fn build(
        &self,
        root: &RawPath,
        excluded: &[PathRule],
        rebuild: bool,
        progress: &mut dyn Sink,
    ) -> Result<(), Error> {
        let call = Call::index(root, excluded, rebuild);
        self.call(&call, IfAbsent::Start, &CancelToken::default(), progress).map(drop)
    }

    /// Says what changed.
    pub fn history(
        &self,
        query: HistoryQuery,
        cancel: &CancelToken,
        progress: &mut dyn Sink,
    ) -> Result<History, Error> {
        match self.call(&Call::History(query.into()), IfAbsent::Start, cancel, progress)? {
            Response::History(history) => Ok(history),
            other => Err(other.unexpected()),
        }
    }

    /// Adds files to the content index. Says whether there was room for all.
    pub fn index_contents(
        &self,
        update: ContentUpdate,
        cancel: &CancelToken,
    ) -> Result<bool, Error> {
        let call = Call::IndexContents(update.into());
        match self.call(&call, IfAbsent::Start, cancel, &mut Vec::new())? {
            Response::HasRoom(has_room) => Ok(has_room),
            other => Err(other.unexpected()),
        }
    }

    /// Forgets a root and its index. Says whether there was one.
    pub fn remove(&self, root: &RawPath) -> Result<bool, Error> {
        let call = Call::Remove(root.clone());
        match self.call(&call, IfAbsent::Fail, &CancelToken::default(), &mut Vec::new())? {
            Response::Removed(existed) => Ok(existed),
            other => Err(other.unexpected()),
        }
    }

    /// The folders that were added.
    pub fn added_roots(&self) -> Vec<RawPath> {
        everfind_live::added_roots(&self.state.store())
    }

    /// Starts no daemon, except in place of an older program's.
    pub fn status(&self) -> Result<IndexStatus, Error> {
        let asked = self.ask_daemon(
            &Call::Status,
            IfAbsent::Fail,
            &CancelToken::default(),
            &mut Vec::new(),
        );
        let daemon_error = match asked {
            Ok(Response::Status(info, mut live)) => {
                // What the daemon could not do for this process, it knows less about.
                let own = self.in_process.get().into_iter().flat_map(|own| own.status().roots);
                for own in own.filter(|root| root.loaded) {
                    live.roots.retain(|root| root.path != own.path);
                    live.roots.insert(live.roots.partition_point(|root| root.path < own.path), own);
                }
                return Ok(IndexStatus { daemon: Some(info), daemon_error: None, live });
            }
            Ok(other) => return Err(other.unexpected()),
            Err(ClientError::Call(error)) => return Err(error),
            Err(ClientError::NotRunning | ClientError::Confined) => None,
            Err(ClientError::Unavailable(error)) => Some(error),
        };
        Ok(IndexStatus { daemon: None, daemon_error, live: self.in_process()?.status() })
    }

    /// Searches the saved indexes as they are, for a caller that must neither start a daemon nor wait.
    pub fn search_saved(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        self.in_process()?.search_saved(search, cancel, sink)
    }

    /// Saves what was indexed in this process, for the next one.
    pub fn close(&self) {
        self.in_process.get().into_iter().for_each(Live::close);
    }

    fn call(
        &self,
        call: &Call,
        absent: IfAbsent,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Response, Error> {
        match self.ask_daemon(call, absent, cancel, sink) {
            Ok(response) => return Ok(response),
            Err(ClientError::Call(Error::OtherTree) | ClientError::Confined) => {}
            Err(ClientError::NotRunning | ClientError::Unavailable(_)) => {}
            Err(ClientError::Call(error)) => return Err(error),
        }
        let mut call = call.clone();
        let search = match &mut call {
            Call::Search(search) => Some(search.to_mut()),
            Call::History(query) => Some(&mut query.search),
            _ => None,
        };
        if let Some(search) = search.filter(|_| !self.watch) {
            search.wait_limits.checking = CHECK_WAIT_IN_PROCESS;
        }
        call.execute(self.in_process()?, cancel, sink)
    }

    fn ask_daemon(
        &self,
        call: &Call,
        absent: IfAbsent,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Response, ClientError> {
        self.daemon.as_ref().ok_or(ClientError::NotRunning)?.call(call, absent, cancel, sink)
    }

    fn in_process(&self) -> Result<&Live, Error> {
        let mut settings = self.environment.for_daemon().settings()?;
        if !self.watch {
            settings.watcher = WatcherKind::Poll;
        }
        let program = self.environment.program.as_ref();
        let open = || settings.open(&self.state, self.environment.git(), program, self.watch);
        Ok(self.in_process.get_or_init(open))
    }
}

impl Drop for OwnIndex {
    fn drop(&mut self) {
        self.close();
    }
}

impl Backend for OwnIndex {
    fn capabilities(&self) -> Capabilities {
        Capabilities::INDEX
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        match self.call(&Call::Search(Cow::Borrowed(search)), IfAbsent::Start, cancel, sink)? {
            Response::Search(summary) => Ok(summary),
            other => Err(other.unexpected()),
        }
    }
}
