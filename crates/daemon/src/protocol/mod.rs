//! What passes between a client and the daemon.
//!
//! The daemon sends each new client a greeting, or `None` if it has too many clients. After that a
//! call is one [`Request`], answered by any number of [`Reply`] frames up to [`Reply::End`]. Frames
//! are buffered, so an ordinary search costs one write and one read in each direction.

mod call;
pub mod frame;
mod greeting;
mod message;

use std::time::Duration;

pub use call::{Call, DaemonInfo, Response};
pub(crate) use greeting::Greeting;
pub use message::{Reply, Request, RowRef};

/// Postcard is not self-describing: raise this when any type that crosses the wire changes.
pub(crate) const VERSION: u32 = 4;

/// How often a busy daemon sends a heartbeat. A failed one tells it that the client has gone.
pub(crate) const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(100);

/// How the line begins that `everfind daemon run` prints once a daemon is listening.
pub(crate) const READY_LINE: &str = "The daemon is running";

/// How long a new daemon waits for the previous one to finish saving.
pub(crate) const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
