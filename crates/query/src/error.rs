//! Why a search failed, and the one place where that is put into words.
//!
//! Every message names the cause and the way out. Paths and causes are untrusted, so they go
//! through [`clipped`] or [`printable`].

use serde::{Deserialize, Serialize};

use crate::RawPath;
use crate::escape::{clipped, printable};

/// Why a search has no answer. Its text is one line, and is safe to show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    // Any search.
    /// The backend sees other files under a scope's path than the caller does.
    #[error("the folder was replaced or remounted during the search; try again")]
    OtherTree,
    /// The caller cancelled the search.
    #[error("the search was cancelled")]
    Cancelled,
    /// The deadline passed.
    #[error("the search ran out of time; narrow the scope or the query")]
    TimedOut,
    /// The system refused to start a thread, for this reason.
    #[error("cannot start a thread: {}", printable(.0.as_bytes()))]
    Thread(String),
    /// A pattern does not compile, for this reason.
    #[error("a pattern cannot be used: {}", printable(.0.as_bytes()))]
    Pattern(String),
    /// A regex passed its limit on backtracking.
    #[error(
        "the regex backtracked too much on one text; \
         avoid nested repeats such as `(a+)+`, or remove its look-around"
    )]
    Backtracking,
    /// A mount or a folder on it does not respond.
    #[error("{} does not respond; check its server, or search elsewhere", clipped(.0.as_bytes()))]
    Unresponsive(RawPath),

    // Terms and sort keys that a backend lacks.
    /// Only Everything has this function.
    #[error(
        "only a running Everything can answer `{}`; \
         leave it out, or use `folder:`, `ext:` or `dm:`",
        clipped(.0.as_bytes())
    )]
    ForeignTerm(String),
    /// Only Everything has this sort key.
    #[error(
        "only a running Everything can sort by `{}`; sort by name, path, size or date",
        clipped(.0.as_bytes())
    )]
    ForeignSort(String),
    /// The index was asked for a column that it does not hold.
    #[error("the index holds no contents, and no created or accessed times")]
    NotIndexed,
    /// `rc:` was asked of entries that have no journal.
    #[error("`rc:` needs the journal of a live index, and a file list has none; use `dm:`")]
    NoJournal,
    /// A term about an entry's relatives needs the disk.
    #[error("`child:`, `descendant:` and `sibling:` cannot contain `content:`, `dc:` or `da:`")]
    RelatedOnDisk,

    // The live index.
    /// The index of this folder was removed or shut down while a call was waiting for it.
    #[error("the index of {} was closed; try again", clipped(.0.as_bytes()))]
    IndexClosed(RawPath),
    /// The folder of saved indexes cannot be written.
    #[error("cannot save the index in {}: {}", printable(folder.as_bytes()), printable(cause.as_bytes()))]
    StoreWrite {
        /// The folder.
        folder: RawPath,
        /// The reason.
        cause: String,
    },
    /// An added folder cannot be indexed again, because its drive is not mounted.
    #[error(
        "the drive of {} is not mounted, so its saved index was kept; \
         mount it, or discard the index with `everfind index remove`",
        clipped(.0.as_bytes())
    )]
    Unplugged(RawPath),
    /// More paths than this differ between two moments.
    #[error("over {0} paths have changed; name a later start or a smaller scope")]
    TooManyChanges(usize),

    // The daemon.
    /// An environment variable has a value that cannot be used.
    #[error("{name} is `{}`; set it to {expected}, or unset it", crate::escape::clipped(.value.as_bytes()))]
    InvalidVariable {
        /// The variable.
        name: String,
        /// Its value.
        value: String,
        /// The values that are valid.
        expected: String,
    },
    /// A call about the daemon itself was made without one.
    #[error("no daemon is running")]
    NoDaemon,
    /// The daemon exited after it had sent some of the rows.
    #[error(
        "the daemon stopped in the middle of the answer; search again (log: {})",
        printable(log.as_bytes())
    )]
    DaemonExited {
        /// The daemon's log.
        log: RawPath,
    },
    /// The call panicked in the daemon.
    #[error("everfind has hit a bug; please report it with the end of daemon.log")]
    DaemonPanicked,
    /// The daemon could not decode the request, for this reason.
    #[error("the daemon cannot read the request: {}", printable(.0.as_bytes()))]
    BadRequest(String),
    /// The daemon's response belongs to another kind of call.
    #[error("the daemon sent an unexpected response; run `everfind daemon stop`")]
    UnexpectedResponse,
    /// The request is over this limit.
    #[error("the search is too large: {0}")]
    RequestTooLarge(String),
    /// The response is over this limit.
    #[error("the answer is too large ({0}); narrow the search")]
    ResponseTooLarge(String),

    // Everything.
    /// A running Everything could not be found, trusted or queried.
    #[error(transparent)]
    Everything(#[from] crate::EverythingError),

    // Child processes, and the choice of backend.
    /// A child process could not be started, for this reason.
    #[error("cannot run a child process: {}", printable(.0.as_bytes()))]
    ChildProcess(String),
    /// A thread of the search panicked.
    #[error("a thread of everfind failed; please report this")]
    ThreadPanicked,
    /// Everything was chosen on another system than Windows.
    #[error("Everything runs only on Windows; unset EVERYTHING_MCP_BACKEND")]
    EverythingNeedsWindows,
    /// The chosen transport needs the file that this variable names.
    #[error("EVERYTHING_MCP_BACKEND asks for a file that was not found; set {0} to its path")]
    TransportNotFound(String),
}

/// The classes of [`Error`] that call for different handling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The backend is absent, loading, silent or not trusted. Another backend may answer.
    Unavailable,
    /// The search needs something that the backend lacks. Another query may work.
    Unsupported,
    /// The search was cancelled, or ran out of time.
    Interrupted,
    /// Anything else went wrong.
    Failed,
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Error::EverythingNeedsWindows
            | Error::TransportNotFound(_)
            | Error::InvalidVariable { .. }
            | Error::Unresponsive(_) => ErrorKind::Unavailable,
            Error::ForeignTerm(_)
            | Error::ForeignSort(_)
            | Error::NotIndexed
            | Error::NoJournal
            | Error::RelatedOnDisk => ErrorKind::Unsupported,
            Error::Everything(error) if error.is_unavailable() => ErrorKind::Unavailable,
            Error::Everything(error) if error.is_unsupported() => ErrorKind::Unsupported,
            Error::Cancelled | Error::TimedOut => ErrorKind::Interrupted,
            _ => ErrorKind::Failed,
        }
    }
}
