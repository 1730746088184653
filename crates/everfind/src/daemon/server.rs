//! The daemon's life: win the lock, accept clients, and leave.
//!
//! Every thread here sleeps until something happens, so an idle daemon takes no CPU.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{process, thread};

use everfind_live::Live;
use everfind_query::{CancelToken, Error, RawPath, Sink};
use parking_lot::{Condvar, Mutex};

use super::succession::{self, Profile};
use super::{Call, Info, Outcome, Settings, launch, log, os, own_file, session, wire};
use crate::home::Home;

/// How the line begins that a new daemon prints once somebody listens.
pub(super) const READY: &str = "The daemon is running";
/// How long a new daemon waits for the one before it to finish saving.
pub(super) const LOCK_WAIT: Duration = Duration::from_secs(5);
/// How long a daemon that has made way goes on with the answers that it has begun.
const FINISHING: Duration = Duration::from_secs(5);
/// Connections at once. A client past this answers in its own process.
const MAX_CLIENTS: usize = 256;

/// Why the daemon leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Asked,
    Idle,
    /// Its socket is gone, so no client can find it.
    Homeless,
}

/// Serves in the foreground until it is stopped or idle. Returns at once if a daemon runs already
/// that is as good.
pub fn run(home: &Home) -> Result<(), Error> {
    let settings = Settings::from_env()?;
    serve(home, &settings).map_err(|error| {
        let folder = home.state().display();
        Error::Unavailable(format!("the daemon cannot run in {folder}: {error}"))
    })
}

fn serve(home: &Home, settings: &Settings) -> io::Result<()> {
    os::prepare_daemon();
    os::prepare_saving();
    home.create()?;
    let profile = Profile::own();
    let Some((lock, listener)) = claim(home)? else {
        let _ = writeln!(io::stdout(), "{READY} already.");
        return Ok(());
    };
    // A full disk is no reason not to answer.
    let _ = log::to_file(&home.log_file());
    tracing::info!(pid = process::id(), version = env!("CARGO_PKG_VERSION"), "started");

    let (leave, reasons) = mpsc::channel();
    let daemon = Arc::new(Daemon::new(settings.open(home), profile, leave.clone()));
    let listener = Arc::new(listener);
    listener.watch(move |reason| {
        let _ = leave.send(reason);
    })?;
    thread::Builder::new().name("accept".into()).spawn({
        let (daemon, listener) = (daemon.clone(), listener.clone());
        move || daemon.accept(&listener)
    })?;
    let _ = writeln!(io::stdout(), "{READY}, as process {}.", process::id());

    let reason = daemon.await_reason(&reasons, settings.idle);
    tracing::info!(?reason, "leaving");
    daemon.leaving.store(true, Ordering::Relaxed);
    listener.withdraw();
    // Saving would bring back the folder that the user has just deleted.
    if reason != Reason::Homeless {
        daemon.live.close();
    }
    // A thread stuck in a mount that hangs can delay the exit, but need not delay a successor.
    drop(lock);
    *daemon.saved.lock() = true;
    daemon.saving_ended.notify_all();
    daemon.call_ended.wait_while_for(
        &mut daemon.activity.lock(),
        |(calls, _)| *calls > 0,
        FINISHING,
    );
    Ok(())
}

/// Takes the lock and listens, or gives `None` if another daemon listens.
fn claim(home: &Home) -> io::Result<Option<(File, os::Listener)>> {
    if succession::end_older(home).has_newer {
        return Ok(None);
    }
    launch::dismiss_if(home, Profile::is_surpassed);
    let deadline = Instant::now() + LOCK_WAIT;
    // Starters take turns, so whoever holds the daemon's lock and does not listen is leaving.
    let _turn = lock(home, "start", deadline)?;
    match os::connect(home, wire::VERSION, wire::BEAT) {
        Ok(_) => return Ok(None),
        Err(error)
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {}
        Err(error) => return Err(error),
    }
    let lock = lock(home, "lock", deadline)?;
    Ok(Some((lock, os::Listener::bind(home)?)))
}

fn lock(home: &Home, extension: &str, deadline: Instant) -> io::Result<File> {
    let path = own_file(home, extension);
    let file = OpenOptions::new().write(true).create(true).truncate(false).open(&path)?;
    if file.try_lock().is_ok() {
        return Ok(file);
    }
    let (sender, locked) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(file.lock().map(|()| file)))?;
    let waited = locked.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    waited.map_err(|_| io::Error::other(format!("another process holds {}", path.display())))?
}

struct Daemon {
    live: Live,
    profile: Profile,
    started: Instant,
    clients: AtomicUsize,
    /// The calls in progress, and when the last one ended.
    activity: Mutex<(usize, Instant)>,
    call_ended: Condvar,
    leave: mpsc::Sender<Reason>,
    leaving: AtomicBool,
    saved: Mutex<bool>,
    saving_ended: Condvar,
}

impl Daemon {
    fn new(live: Live, profile: Profile, leave: mpsc::Sender<Reason>) -> Daemon {
        Daemon {
            live,
            profile,
            started: Instant::now(),
            clients: AtomicUsize::new(0),
            activity: Mutex::new((0, Instant::now())),
            call_ended: Condvar::new(),
            leave,
            leaving: AtomicBool::new(false),
            saved: Mutex::new(false),
            saving_ended: Condvar::new(),
        }
    }

    fn await_reason(&self, reasons: &mpsc::Receiver<Reason>, idle: Duration) -> Reason {
        loop {
            let (calls, last) = *self.activity.lock();
            let left = if calls > 0 { idle } else { idle.saturating_sub(last.elapsed()) };
            if left.is_zero() {
                return Reason::Idle;
            }
            if let Ok(reason) = reasons.recv_timeout(left) {
                return reason;
            }
        }
    }

    fn accept(self: &Arc<Daemon>, listener: &os::Listener) {
        loop {
            match listener.accept().and_then(|stream| self.admit(stream)) {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    tracing::warn!(%error, "refused a client");
                }
                Err(error) => {
                    // Out of descriptors or threads, most likely; trying at once would only spin.
                    tracing::warn!(%error, "cannot accept a client");
                    thread::sleep(wire::BEAT);
                }
            }
        }
    }

    fn admit(self: &Arc<Daemon>, stream: os::Stream) -> io::Result<()> {
        let has_room = self.clients.load(Ordering::Relaxed) < MAX_CLIENTS;
        // From this thread, so that the client reads it while its session starts.
        if wire::send(&stream, &has_room.then_some(&self.profile)).is_err() || !has_room {
            return Ok(());
        }
        self.clients.fetch_add(1, Ordering::Relaxed);
        let seat = Seat(self.clone());
        let thread = thread::Builder::new().name("client".into()).stack_size(session::STACK);
        thread.spawn(move || session::serve(&stream, &*seat.0)).map(drop)
    }

    fn info(&self) -> Info {
        Info {
            pid: process::id(),
            version: env!("CARGO_PKG_VERSION").into(),
            uptime_seconds: self.started.elapsed().as_secs(),
            clients: self.clients.load(Ordering::Relaxed),
        }
    }
}

impl session::Performer for Daemon {
    fn perform(
        &self,
        call: &Call,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Option<Result<Outcome, Error>> {
        if let Call::Leave = call {
            let _ = self.leave.send(Reason::Asked);
            self.saving_ended.wait_while(&mut self.saved.lock(), |saved| !*saved);
            return Some(Ok(Outcome::Done));
        }
        let leaving = || self.leaving.load(Ordering::Relaxed);
        if leaving() {
            return None;
        }
        let answer = match call {
            Call::Status => Ok(Outcome::Status(self.info(), self.live.status())),
            call => call.perform(&self.live, cancel, sink),
        };
        // If the index was closed under this call, the client does better to ask a successor.
        (answer.is_ok() || !leaving()).then_some(answer)
    }

    fn unreadable(&self, call: &Call) -> Vec<RawPath> {
        call.unreadable(&self.live)
    }

    fn begin(&self) -> impl Sized {
        self.activity.lock().0 += 1;
        Busy(self)
    }
}

/// One of the [`MAX_CLIENTS`] places.
struct Seat(Arc<Daemon>);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.clients.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Keeps the daemon from counting as idle, even if the call panics.
struct Busy<'a>(&'a Daemon);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        let mut activity = self.0.activity.lock();
        *activity = (activity.0 - 1, Instant::now());
        self.0.call_ended.notify_one();
    }
}
