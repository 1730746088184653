//! Why the daemon gave no response, or could not be started or stopped.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use everfind_query::Error;

/// Why a call has no response. Except with `Call`, no row has reached the sink, so the caller can
/// execute the call in its own process instead.
#[derive(Debug)]
pub enum ClientError {
    /// The call itself failed.
    Call(Error),
    /// No daemon is running, and none was to be started.
    NotRunning,
    /// The daemon cannot open a folder that this process can, and may not be replaced.
    Confined,
    /// The daemon cannot be started or reached, or does not respond.
    Unavailable(DaemonError),
}

impl From<DaemonError> for ClientError {
    fn from(error: DaemonError) -> ClientError {
        ClientError::Unavailable(error)
    }
}

/// Why the daemon cannot be used, run or stopped.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum DaemonError {
    #[error(transparent)]
    Call(#[from] Error),
    #[error("the daemon cannot be started: {0}")]
    Spawn(Arc<io::Error>),
    #[error("the daemon did not start: {output}")]
    Startup { output: String },
    #[error("the daemon cannot run in {}: {cause}", folder.display())]
    Serve { folder: PathBuf, cause: Arc<io::Error> },
    #[error("the daemon cannot be reached: {0}")]
    Connect(Arc<io::Error>),
    #[error("the daemon is from a newer release than this program")]
    NewerProtocol,
    #[error("the everfind program is from an older release than this library; upgrade it")]
    OlderProtocol,
    #[error(
        "a daemon started from this elevated shell would shut out your other programs; use an ordinary \
         shell"
    )]
    Elevated,
    #[error("the daemon has too many clients")]
    TooManyClients,
    #[error("the daemon has stopped answering; run `everfind daemon stop`")]
    Unresponsive,
    #[error("the daemon's reply cannot be read ({0}); run `everfind daemon stop`")]
    BadReply(Arc<io::Error>),
    #[error("the daemon keeps exiting; see {}", log.display())]
    KeepsExiting { log: PathBuf },
    #[error("the daemon does not answer and cannot be killed: {0}")]
    Kill(Arc<io::Error>),
    #[error("the daemon was killed but has not exited; it may be waiting for a mount that hangs")]
    Stuck,
}
