//! The daemon's lifecycle: take the lock, accept clients, save and exit.
//!
//! Every thread here sleeps until something happens, so an idle daemon uses no CPU.

mod daemon;
mod heartbeat;
mod log;
pub(crate) mod session;

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::sync::{Arc, mpsc};
use std::time::Instant;
use std::{process, thread};

use everfind_query::GitEnvironment;

use crate::client::shutdown;
use crate::error::DaemonError;
use crate::program::Build;
use crate::protocol::{Greeting, LOCK_TIMEOUT, READY_LINE, VERSION};
use crate::settings::DaemonSettings;
use crate::state::StateDir;
use crate::sys::{self, ExitReason};
use daemon::Daemon;

/// Makes this process the daemon, until it is stopped or idle. Returns at once if a daemon that is
/// as good is already running.
///
/// Only the everfind program may call this: it takes over the process's signals, umask, resource
/// limits, panic hook and `tracing` subscriber.
pub fn serve(
    state: &StateDir,
    settings: &DaemonSettings,
    git: GitEnvironment,
) -> Result<(), DaemonError> {
    run(state, settings, git)
        .map_err(|cause| DaemonError::Serve { folder: state.path().into(), cause: cause.into() })
}

fn run(state: &StateDir, settings: &DaemonSettings, git: GitEnvironment) -> io::Result<()> {
    sys::reset_inherited_limits();
    sys::ignore_file_size_signal();
    state.create()?;
    let greeting = Greeting { build: Build::current().clone(), rights: sys::rights().clone() };
    let Some((lock, listener)) = lock_and_listen(state)? else {
        let _ = writeln!(io::stdout(), "{READY_LINE} already.");
        return Ok(());
    };
    // The daemon still answers if the disk is too full for a log.
    let _ = log::to_file(&state.log_file());
    tracing::info!(pid = process::id(), version = env!("CARGO_PKG_VERSION"), "started");

    let (exit, exit_requests) = mpsc::channel();
    let live = settings.open(state, git, Some(&crate::Program::current_exe()), true);
    let daemon = Arc::new(Daemon::new(live, greeting, exit.clone()));
    let listener = Arc::new(listener);
    listener.watch(move |reason| {
        let _ = exit.send(reason);
    })?;
    thread::Builder::new().name("accept".into()).spawn({
        let (daemon, listener) = (daemon.clone(), listener.clone());
        move || daemon.accept(&listener)
    })?;
    let _ = writeln!(io::stdout(), "{READY_LINE}, as process {}.", process::id());

    let reason = daemon.wait_for_exit(&exit_requests, settings.idle_timeout);
    tracing::info!(?reason, "exiting");
    listener.unpublish();
    // Saving would bring back the folder that the user has just deleted.
    if reason != ExitReason::EndpointRemoved {
        daemon.live.close();
    }
    // A thread that is stuck in a hung mount can delay the exit, but not the next daemon.
    drop(lock);
    daemon.drain();
    Ok(())
}

/// Returns `None` if another daemon is listening.
fn lock_and_listen(state: &StateDir) -> io::Result<Option<(File, sys::Listener)>> {
    shutdown::stop_older(state);
    if shutdown::running(state, |&version| version > VERSION).next().is_some() {
        return Ok(None);
    }
    shutdown::stop_if(state, |running| running.is_worse_than(Build::current()));
    let deadline = Instant::now() + LOCK_TIMEOUT;
    // Daemons start one at a time, so one that holds the main lock but is not listening is exiting.
    let _starting = lock(state, "start", deadline)?;
    if shutdown::connect(state, VERSION).map_err(io::Error::other)?.is_some() {
        return Ok(None);
    }
    let lock = lock(state, "lock", deadline)?;
    Ok(Some((lock, sys::Listener::bind(state.endpoint(VERSION))?)))
}

fn lock(state: &StateDir, extension: &str, deadline: Instant) -> io::Result<File> {
    let path = state.daemon_file(VERSION, extension);
    let file = OpenOptions::new().write(true).create(true).truncate(false).open(&path)?;
    if file.try_lock().is_ok() {
        return Ok(file);
    }
    let (sender, locked) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(file.lock().map(|()| file)))?;
    let waited = locked.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    waited.map_err(|_| io::Error::other(format!("another process holds {}", path.display())))?
}
