//! The calls, and how they are executed, which is the same in the daemon and in process.

use std::borrow::Cow;

use everfind_live::{ContentUpdate, History, HistoryQuery, Live, Status};
use everfind_query::{Backend, CancelToken, Error, PathRule, RawPath, Search, SearchSummary, Sink};
use serde::{Deserialize, Serialize};

/// An operation on the indexes, or on the daemon itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Call<'a> {
    /// Search, sending the rows to the sink.
    Search(Cow<'a, Search>),
    /// Say what changed.
    History(Box<HistoryQuery>),
    /// Add or rebuild a root.
    Index {
        /// The folder to index.
        root: RawPath,
        /// The caller's view of the folder, as in a search's scope.
        identity: Option<u64>,
        /// What to leave out of the index.
        excluded: Vec<PathRule>,
        /// Discard the existing index, instead of adding the root.
        rebuild: bool,
    },
    /// Delete a root's index.
    Remove(RawPath),
    /// Describe the daemon and its indexes.
    Status,
    /// Save and exit.
    Shutdown,
    /// Add files to the content index.
    IndexContents(Box<ContentUpdate>),
}

/// The result of a [`Call`].
#[derive(Debug, Serialize, Deserialize)]
pub enum Response {
    /// The summary of a search.
    Search(SearchSummary),
    /// What changed.
    History(History),
    /// Whether there was an index to remove.
    Removed(bool),
    /// The daemon and its indexes.
    Status(DaemonInfo, Status),
    /// The call has nothing to report.
    Done,
    /// Whether the content index had room for all the files.
    HasRoom(bool),
}

/// A running daemon.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DaemonInfo {
    /// Its process id.
    pub pid: u32,
    /// Its release, which may be newer than the client's.
    pub version: String,
    /// The time since it started.
    pub uptime_seconds: u64,
    /// Open connections, including the caller's.
    pub clients: usize,
}

impl Call<'_> {
    /// A [`Call::Index`] with this process's view of the folder.
    pub fn index(root: &RawPath, excluded: &[PathRule], rebuild: bool) -> Call<'static> {
        let identity = everfind_fs::mounts::identify(root);
        Call::Index { root: root.clone(), identity, excluded: excluded.to_vec(), rebuild }
    }

    /// Executes a call on the indexes. The server handles the calls about the daemon itself.
    pub fn execute(
        &self,
        live: &Live,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Response, Error> {
        match self {
            Call::Search(search) => {
                let mut summary = live.search(search, cancel, sink)?;
                everfind_live::mark_read_errors(&mut summary);
                live.mark_used(&search.scopes);
                Ok(Response::Search(summary))
            }
            Call::History(query) => {
                let mut history = live.history(query, cancel, sink)?;
                everfind_live::mark_read_errors(&mut history.summary);
                live.mark_used(&query.search.scopes);
                Ok(Response::History(history))
            }
            Call::Index { root, identity, excluded, rebuild } => {
                if everfind_fs::mounts::identify(root) != *identity {
                    return Err(Error::OtherTree);
                }
                let index = if *rebuild { Live::rebuild } else { Live::add };
                index(live, root, excluded, cancel, sink).map(|()| Response::Done)
            }
            Call::IndexContents(update) => {
                live.index_contents(update, cancel, sink).map(Response::HasRoom)
            }
            Call::Remove(root) => live.remove(root).map(Response::Removed),
            Call::Status | Call::Shutdown => Err(Error::NoDaemon),
        }
    }

    /// After the call is executed, the folders that it lacked permission to list.
    pub(crate) fn unreadable(&self, live: &Live) -> Vec<RawPath> {
        let in_scopes = |search: &Search| {
            let scopes: Vec<_> = search.scopes.iter().map(|it| it.path.clone()).collect();
            live.unreadable(&scopes, &search.denied)
        };
        match self {
            Call::Search(search) => in_scopes(search),
            Call::History(query) => in_scopes(&query.search),
            Call::Index { root, .. } => live.unreadable(std::slice::from_ref(root), &[]),
            Call::IndexContents(_) | Call::Remove(_) | Call::Status | Call::Shutdown => Vec::new(),
        }
    }
}

impl Response {
    /// The error for a response that belongs to another kind of call.
    pub fn unexpected(&self) -> Error {
        Error::UnexpectedResponse
    }
}
