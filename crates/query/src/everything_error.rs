//! Why a running Everything gave no answer, and the words for each case.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::RawPath;
use crate::escape::{clipped, printable};

/// An error in finding, trusting or querying a running Everything.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum EverythingError {
    /// No such instance is running.
    #[error("Everything is not running; start it, or set EVERYTHING_INSTANCE to its instance name")]
    NotRunning,
    /// Everything's window belongs to another program. Nothing was sent to it.
    #[error(
        "Everything's window belongs to {}, not to {}; \
         if that is your Everything, set EVERYTHING_EXE to its path",
        program(found, "an unidentified program"),
        program(expected, "Everything")
    )]
    Untrusted {
        /// The window's program, if it could be identified.
        found: Option<RawPath>,
        /// The first trusted program.
        expected: Option<RawPath>,
    },
    /// It has this version, which is older than 1.4.1.
    #[error("Everything {0} is too old; install 1.4.1 or later")]
    TooOld(String),
    /// Its database is not loaded yet.
    #[error("Everything is still loading its database; try again in a moment")]
    Loading,
    /// It did not report its status in time.
    #[error("Everything does not respond; wait until it does, or restart it")]
    Unresponsive,
    /// es.exe found no Everything with a loaded database.
    #[error("Everything has stopped, or is still loading its database; try again in a moment")]
    StoppedOrLoading,
    /// This es.exe cannot be run, for this reason.
    #[error(
        "cannot use {}: {}; set EVERYTHING_ES_EXE to an es.exe of version 1.1.0.37 or later",
        clipped(.0.as_bytes()),
        printable(.1.as_bytes())
    )]
    EsUnusable(RawPath, String),
    /// The SDK's DLL cannot be loaded, for this reason.
    #[error(
        "cannot use the Everything SDK: {}; \
         set EVERYTHING_SDK_DLL to the absolute path of the 1.4 SDK's DLL for {}",
        printable(.0.as_bytes()),
        std::env::consts::ARCH
    )]
    SdkUnusable(String),
    /// The SDK was asked for a named instance.
    #[error(
        "the Everything SDK cannot reach a named instance; \
         unset EVERYTHING_INSTANCE, or set EVERYTHING_MCP_BACKEND=native"
    )]
    SdkWithInstance,

    /// The query does not fit on a command line.
    #[error("the query is too long for es.exe; shorten it, or set EVERYTHING_MCP_BACKEND=native")]
    TooLongForEs,
    /// This scope's path is not valid Unicode.
    #[error(
        "Everything cannot search {}, because its name is not valid Unicode; \
         search its parent folder",
        clipped(.0.as_bytes())
    )]
    NotUnicode(RawPath),
    /// The running version has no equivalent of a `content:` term.
    #[error(
        "this version of Everything cannot match that `content:` pattern; \
         use plain text or `regex:content:`"
    )]
    ContentPattern,
    /// Too many entries are hidden to subtract them from folders' sizes and child counts.
    #[error(
        "`deny` and `exclude` rules hide too many entries here to correct Everything's folder \
         sizes and child counts; add `file:`, narrow the scope, or set EVERYTHING_MCP_BACKEND=index"
    )]
    TooManyHidden,

    /// Part of the search must be finished by everfind, over too many rows.
    #[error(
        "Everything cannot answer this search by itself, and its {found} candidates are more than \
         the {limit} that everfind will fetch; narrow the scope or the query, \
         or set EVERYTHING_MCP_BACKEND=index"
    )]
    TooManyCandidates {
        /// How many there are.
        found: u32,
        /// How many may be fetched.
        limit: u32,
    },
    /// No reply came within this time.
    #[error("Everything did not reply within {0:?}; narrow the query, or restart Everything")]
    ReplyTimeout(Duration),
    /// The query could not be delivered, for this reason.
    #[error("Everything did not reply ({}); restart it", printable(.0.as_bytes()))]
    Send(String),
    /// It exited during the query.
    #[error("Everything exited before it replied; start it again")]
    Exited,
    /// It rejected the query's message.
    #[error("Everything refused the query; install 1.4.1 or later")]
    Refused,
    /// Windows gave no window to receive the reply in.
    #[error("cannot create a window to receive Everything's reply; try again")]
    NoReplyWindow,
    /// The reply cannot be decoded, for this reason.
    #[error("Everything's reply is malformed ({0}); restart Everything")]
    MalformedReply(String),
    /// The output of es.exe cannot be parsed, for this reason.
    #[error("the output of es.exe is malformed ({0}); use version 1.1.0.37 or later")]
    MalformedEsOutput(String),
    /// es.exe exited with this status.
    #[error("es.exe failed with exit status {0}; try again")]
    EsStatus(i32),
    /// es.exe closed its output, but did not exit.
    #[error("es.exe did not exit in time; try again")]
    EsHung,
    /// The SDK's DLL failed a query, for this reason.
    #[error(
        "the Everything SDK failed: {}; \
         check that Everything is running, or set EVERYTHING_MCP_BACKEND=native",
        printable(.0.as_bytes())
    )]
    Sdk(String),
}

impl EverythingError {
    /// Whether Everything cannot answer any search now.
    pub(crate) fn is_unavailable(&self) -> bool {
        matches!(
            self,
            Self::NotRunning
                | Self::Untrusted { .. }
                | Self::TooOld(_)
                | Self::Loading
                | Self::Unresponsive
                | Self::StoppedOrLoading
                | Self::EsUnusable(..)
                | Self::SdkUnusable(_)
                | Self::SdkWithInstance
        )
    }

    /// Whether Everything cannot answer this search, but could answer another.
    pub(crate) fn is_unsupported(&self) -> bool {
        matches!(
            self,
            Self::TooLongForEs | Self::NotUnicode(_) | Self::ContentPattern | Self::TooManyHidden
        )
    }
}

fn program(path: &Option<RawPath>, otherwise: &str) -> String {
    path.as_ref()
        .map_or_else(|| otherwise.to_owned(), |path| printable(path.as_bytes()).to_string())
}
