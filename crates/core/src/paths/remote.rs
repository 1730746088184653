//! Resolves a path inside a network or FUSE mount, in a child process.
//!
//! A call into a hung mount may never return, and a thread that is stuck in one keeps its whole
//! process from exiting. A child can be left behind. With no program to run, a thread has to do.

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::mpsc;
use std::time::Duration;

use everfind_daemon::Program;
use everfind_query::{CancelToken, Error, RawPath};

use super::locate::{Place, PlaceKind, locate_anywhere};
use crate::child;

/// The argument that makes this program the child.
const CHILD_FLAG: &str = "--internal-locate";

const TIMEOUT: Duration = Duration::from_secs(3);

/// Where `path`, which lies in `mount`, leads.
pub fn locate(
    path: &Path,
    mount: &Path,
    program: Option<&Program>,
    cancel: &CancelToken,
) -> Result<Place, Error> {
    let cancel = &cancel.within(TIMEOUT);
    let found = match program {
        Some(program) => in_child(program, path, cancel),
        None => in_thread(path, cancel),
    };
    found.map_err(
        |error| if error == Error::TimedOut { Error::Unresponsive(mount.into()) } else { error },
    )
}

fn in_child(program: &Program, path: &Path, cancel: &CancelToken) -> Result<Place, Error> {
    let prepare = |child: &mut Command| _ = child.arg(CHILD_FLAG).arg(path);
    let reply = child::output(program, prepare, Vec::new(), cancel)?;
    // A child that died in the mount has said nothing, like one that is stuck there.
    let (path, kind): (RawPath, PlaceKind) =
        postcard::from_bytes(&reply).map_err(|_| Error::TimedOut)?;
    Ok(Place { path: path.to_path(), kind })
}

fn in_thread(path: &Path, cancel: &CancelToken) -> Result<Place, Error> {
    let ((send, receive), path) = (mpsc::channel(), path.to_owned());
    std::thread::spawn(move || send.send(locate_anywhere(&path)));
    child::wait_for(&receive, cancel)
}

/// If this process is the child, does its whole work: prints where a path leads.
pub fn run_if_child() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let path = arguments.next().filter(|flag| flag == CHILD_FLAG).and(arguments.next())?;
    let place = locate_anywhere(path.as_ref());
    let reply = postcard::to_stdvec(&(RawPath::from(place.path.as_path()), place.kind));
    let mut stdout = std::io::stdout();
    Some(match reply.map(|reply| stdout.write_all(&reply).and_then(|()| stdout.flush())) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    })
}
