//! Chooses who answers: a running Everything, the daemon, or the same engine in this process.
//!
//! The daemon is only the faster way. Whatever keeps it from answering, such as a sandbox, another
//! view of the disk or a hang, the caller still gets a right answer.

mod everything;
mod saved;

use std::borrow::Cow;
use std::env;
use std::sync::OnceLock;
use std::time::Duration;

use everfind_daemon::{
    Call, Client, ClientError, DaemonEnvironment, DaemonInfo, DaemonSettings, IfAbsent, Program,
    Response, StateDir,
};
use everfind_fs::watch::WatcherKind;
use everfind_live::Live;
use everfind_query::{
    Backend, CancelToken, Capabilities, Error, Freshness, Gap, PathRule, RawPath, Search,
    SearchSummary, Sink, Warning,
};

use crate::escape::clipped;
use crate::home::Home;
use everything::Choice;
pub use everything::Report;
pub use saved::Saved;

/// Nothing watches the disk between calls in process, so a scope is checked however long it takes,
/// short of the caller's own deadline.
const CHECKING_IN_PROCESS: Duration = Duration::from_secs(3600);

/// The way to the index, for one process. Calls may come from several threads at once.
pub struct Backends {
    home: Home,
    /// Or the variable that is wrong.
    choice: Result<Choice, String>,
    /// `None` under `EVERFIND_NO_DAEMON`.
    daemon: Option<Client>,
    in_process: OnceLock<Live>,
}

/// Who answers, and what they have indexed.
#[derive(Clone, Debug)]
pub struct Status {
    /// The daemon, if one runs and answers.
    pub daemon: Option<DaemonInfo>,
    /// The daemon's roots, or without it the saved ones.
    pub index: everfind_live::Status,
    /// Why the daemon cannot be used, if that is more than its not having been started.
    pub trouble: Option<String>,
}

impl Backends {
    /// Touches nothing until the first call. `under_mew` says that the settings are
    /// Everything_Mew's, under which Windows has no daemon.
    pub fn new(home: Home, under_mew: bool) -> Backends {
        let off = env::var_os("EVERFIND_NO_DAEMON").is_some_and(|value| {
            !["", "0", "false", "no", "off"].iter().any(|no| value.eq_ignore_ascii_case(no))
        });
        let daemon = (!(off || cfg!(windows) && under_mew)).then(|| {
            Client::new(StateDir::new(home.state()), Program::current_exe(), environment())
        });
        Backends {
            home,
            choice: Choice::from_environment(under_mew),
            daemon,
            in_process: OnceLock::new(),
        }
    }

    /// Whether a search with no scopes would go to a running Everything.
    pub fn everything_runs(&self) -> bool {
        self.choice().is_ok_and(Choice::takes_unscoped)
    }

    /// Whether this search would go to Everything.
    pub fn everything_answers(&self, search: &Search, cancel: &CancelToken) -> Result<bool, Error> {
        Ok(self.choice()?.route(search, cancel)?.is_some())
    }

    /// Who would answer, and the state of Everything.
    pub fn report(&self, cancel: &CancelToken) -> Report {
        self.choice
            .as_ref()
            .map_or_else(|fault| Report::unusable(fault), |choice| choice.report(cancel))
    }

    /// What is wrong with the variables that choose the backend.
    pub fn fault(&self) -> Option<&str> {
        self.choice.as_ref().err().map(String::as_str)
    }

    /// Makes a folder part of the default scope, or else indexes it `rebuild`. Returns when its
    /// index is saved.
    pub fn index(
        &self,
        root: &RawPath,
        excluded: &[PathRule],
        rebuild: bool,
        progress: &mut dyn Sink,
    ) -> Result<(), Error> {
        let call = Call::index(root, excluded, rebuild);
        self.call(&call, IfAbsent::Start, &CancelToken::default(), progress).map(drop)
    }

    /// Forgets a root and its index. Says whether there was one.
    pub fn remove(&self, root: &RawPath) -> Result<bool, Error> {
        let call = Call::Remove(root.clone());
        match self.call(&call, IfAbsent::Fail, &CancelToken::default(), &mut Vec::new())? {
            Response::Removed(existed) => Ok(existed),
            other => Err(other.unexpected()),
        }
    }

    /// The roots added with `index add`.
    pub fn added_roots(&self) -> Vec<RawPath> {
        everfind_live::added_roots(&self.home.store())
    }

    /// Starts no daemon, except in place of an older program's.
    pub fn status(&self) -> Result<Status, Error> {
        let mut status = self.reported_status()?;
        if let Some(live) = self.in_process.get().filter(|_| status.daemon.is_some()) {
            // What the daemon could not do for this process, it knows less about.
            let roots = &mut status.index.roots;
            for own in live.status().roots.into_iter().filter(|root| root.loaded) {
                roots.retain(|root| root.path != own.path);
                roots.insert(roots.partition_point(|root| root.path < own.path), own);
            }
        }
        status.index.roots.iter_mut().flat_map(|root| &mut root.warnings).for_each(correct);
        Ok(status)
    }

    fn reported_status(&self) -> Result<Status, Error> {
        let asked = self.ask_daemon(
            &Call::Status,
            IfAbsent::Fail,
            &CancelToken::default(),
            &mut Vec::new(),
        );
        let trouble = match asked {
            Ok(Response::Status(info, index)) => {
                return Ok(Status { daemon: Some(info), index, trouble: None });
            }
            Ok(other) => return Err(other.unexpected()),
            Err(ClientError::Call(error)) => return Err(error),
            Err(ClientError::NotRunning | ClientError::Confined) => None,
            Err(ClientError::Unavailable(reason)) => Some(reason.to_string()),
        };
        Ok(Status { daemon: None, index: self.in_process()?.status(), trouble })
    }

    /// Saves what was indexed in this process, for the next one. The daemon goes on running.
    pub fn close(&self) {
        if let Some(live) = self.in_process.get() {
            live.close();
        }
    }

    fn choice(&self) -> Result<&Choice, Error> {
        self.choice.as_ref().map_err(|fault| Error::Unavailable(fault.clone()))
    }

    fn call(
        &self,
        call: &Call,
        absent: IfAbsent,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Response, Error> {
        match self.ask_daemon(call, absent, cancel, sink) {
            Ok(outcome) => return Ok(outcome),
            Err(ClientError::Call(Error::OtherTree) | ClientError::Confined) => {}
            Err(ClientError::NotRunning | ClientError::Unavailable(_)) => {}
            Err(ClientError::Call(error)) => return Err(error),
        }
        let mut call = call.clone();
        if let Call::Search(search) = &mut call {
            search.to_mut().wait_limits.checking = CHECKING_IN_PROCESS;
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
        let settings = DaemonSettings { watcher: WatcherKind::Poll, ..environment().settings()? };
        Ok(self.in_process.get_or_init(|| {
            everfind_fs::system::bound_idle_memory();
            settings.open(
                &StateDir::new(self.home.state()),
                everfind_fs::ignore::git_environment(|name| std::env::var_os(name)),
            )
        }))
    }
}

fn environment() -> DaemonEnvironment {
    DaemonEnvironment::capture(|name| env::var_os(name))
}

/// Keeps a status from calling a folder unreadable that only the index's maker could not read.
fn correct(warning: &mut Warning) {
    let is_readable = |folder: &&RawPath| {
        everfind_fs::mounts::remote_mount(&folder.to_path()).is_none()
            && everfind_fs::disk::can_list(folder)
    };
    if let Warning::Gap { kind: Gap::Unreadable, examples, .. } = warning
        && let Some(folder) = examples.iter().find(is_readable)
    {
        let note = format!(
            "{} was closed to the process that indexed it, but is open to you; your next search \
             there looks into it.",
            clipped(folder.as_bytes())
        );
        *warning = Warning::Other(note, Freshness::Live);
    }
}

impl Backend for Backends {
    fn capabilities(&self) -> Capabilities {
        Capabilities::INDEX
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        if let Some(everything) = self.choice()?.route(search, cancel)? {
            return everything.search(search, cancel, sink);
        }
        match self.call(&Call::Search(Cow::Borrowed(search)), IfAbsent::Start, cancel, sink)? {
            Response::Search(summary) => Ok(summary),
            other => Err(other.unexpected()),
        }
    }
}
