//! What can be asked of an index, and how it is done: the same in the daemon and in process.

use std::borrow::Cow;

use everfind_live::{Live, Status};
use everfind_query::{Backend, CancelToken, Error, PathRule, RawPath, Search, SearchSummary, Sink};
use serde::{Deserialize, Serialize};

/// One thing to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Call<'a> {
    Search(Cow<'a, Search>),
    /// Add or rebuild a root. `identity` is the caller's view of it, as in a search's scope.
    Index {
        root: RawPath,
        identity: Option<u64>,
        excluded: Vec<PathRule>,
        rebuild: bool,
    },
    Remove(RawPath),
    Status,
    /// Save and exit.
    Leave,
}

/// What came of a [`Call`].
#[derive(Debug, Serialize, Deserialize)]
pub enum Outcome {
    SearchSummary(SearchSummary),
    Removed(bool),
    Status(Info, Status),
    Done,
}

/// A running daemon.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Info {
    pub pid: u32,
    /// Its release, which may be newer than the client's.
    pub version: String,
    pub uptime_seconds: u64,
    /// Open connections, the asking one included.
    pub clients: usize,
}

impl Call<'_> {
    pub fn index(root: &RawPath, excluded: &[PathRule], rebuild: bool) -> Call<'static> {
        let identity = everfind_live::identify(root);
        Call::Index { root: root.clone(), identity, excluded: excluded.to_vec(), rebuild }
    }

    /// Does a call that concerns the index. The daemon answers those about itself.
    pub fn perform(
        &self,
        live: &Live,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Outcome, Error> {
        match self {
            Call::Search(search) => {
                let mut summary = live.search(search, cancel, sink)?;
                everfind_live::mark_read_errors(&mut summary);
                live.mark_used(&search.scopes);
                Ok(Outcome::SearchSummary(summary))
            }
            Call::Index { root, identity, excluded, rebuild } => {
                if everfind_live::identify(root) != *identity {
                    return Err(Error::OtherTree);
                }
                let index = if *rebuild { Live::rebuild } else { Live::add };
                index(live, root, excluded, cancel, sink).map(|()| Outcome::Done)
            }
            Call::Remove(root) => live.remove(root).map(Outcome::Removed),
            Call::Status | Call::Leave => Err(Error::Unsupported("no daemon is running".into())),
        }
    }

    /// The folders that this call, once performed, has not looked into for want of rights.
    pub fn unreadable(&self, live: &Live) -> Vec<RawPath> {
        match self {
            Call::Search(search) => {
                let scopes: Vec<_> = search.scopes.iter().map(|it| it.path.clone()).collect();
                live.unreadable(&scopes, &search.denied)
            }
            Call::Index { root, .. } => live.unreadable(std::slice::from_ref(root), &[]),
            Call::Remove(_) | Call::Status | Call::Leave => Vec::new(),
        }
    }
}

impl Outcome {
    /// The error for an outcome that belongs to another kind of call.
    pub fn misplaced(&self) -> Error {
        Error::Failed("the daemon answered another question; run `everfind daemon stop`".into())
    }
}
