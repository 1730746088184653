//! Resolves a path inside a network or FUSE mount, in a child process.
//!
//! A call into a hung mount may never return, and a thread that is stuck in one keeps its whole
//! process from exiting. A child can be left behind.

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use everfind_query::{CancelToken, Error, RawPath};

use super::{Kind, Place};
use crate::child;

/// The argument that makes this program the child.
const CHILD_FLAG: &str = "--internal-locate";

const PATIENCE: Duration = Duration::from_secs(3);

/// Where `path`, which lies in `mount`, leads.
pub fn locate(path: &Path, mount: &Path, cancel: &CancelToken) -> Result<Place, Error> {
    let prepare = |child: &mut Command| _ = child.arg(CHILD_FLAG).arg(path);
    let silent = || {
        Error::Unavailable(format!(
            "the mount at {} does not respond; search another folder, or try again later",
            mount.display()
        ))
    };
    match child::output(prepare, Vec::new(), &cancel.within(PATIENCE)) {
        Ok(reply) => {
            let (path, kind): (RawPath, Kind) =
                postcard::from_bytes(&reply).map_err(|_| silent())?;
            Ok(Place { path: path.to_path(), kind })
        }
        Err(Error::TimedOut) => Err(silent()),
        Err(error) => Err(error),
    }
}

/// If this process is the child, does its whole work: prints where a path leads.
pub fn run_if_child() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let path = arguments.next().filter(|flag| flag == CHILD_FLAG).and(arguments.next())?;
    let place = super::locate_anywhere(path.as_ref());
    let reply = postcard::to_stdvec(&(RawPath::from(place.path.as_path()), place.kind));
    let mut stdout = std::io::stdout();
    Some(match reply.map(|reply| stdout.write_all(&reply).and_then(|()| stdout.flush())) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    })
}
