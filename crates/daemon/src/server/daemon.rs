//! The running daemon: admits clients, executes their calls and tracks when it is idle.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{process, thread};

use everfind_live::Live;
use everfind_query::{CancelToken, Error, RawPath, Sink};
use parking_lot::{Condvar, Mutex};

use super::session;
use crate::protocol::{Call, DaemonInfo, Greeting, HEARTBEAT_INTERVAL, Response, frame};
use crate::sys::{self, ExitReason};

/// How long an exiting daemon goes on with the calls that it has begun.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);
/// On Windows a watch keeps the folders above it from being renamed, so one that is only a cache is
/// dropped this long after its last search, or up to twice as long.
const IDLE_WATCH_TIME: Option<Duration> =
    if cfg!(windows) { Some(Duration::from_secs(150)) } else { None };
/// The most connections at once. Any further client searches in its own process.
const MAX_CLIENTS: usize = 256;

pub struct Daemon {
    pub live: Live,
    greeting: Greeting,
    started: Instant,
    clients: AtomicUsize,
    /// The calls in progress, and when the last one ended.
    activity: Mutex<(usize, Instant)>,
    call_ended: Condvar,
    exit: mpsc::Sender<ExitReason>,
    exiting: AtomicBool,
    saved: Mutex<bool>,
    saving_ended: Condvar,
}

impl Daemon {
    pub fn new(live: Live, greeting: Greeting, exit: mpsc::Sender<ExitReason>) -> Daemon {
        Daemon {
            live,
            greeting,
            started: Instant::now(),
            clients: AtomicUsize::new(0),
            activity: Mutex::new((0, Instant::now())),
            call_ended: Condvar::new(),
            exit,
            exiting: AtomicBool::new(false),
            saved: Mutex::new(false),
            saving_ended: Condvar::new(),
        }
    }

    /// Blocks until the daemon must exit. From then on it refuses new calls.
    pub fn wait_for_exit(
        &self,
        requests: &mpsc::Receiver<ExitReason>,
        idle_timeout: Duration,
    ) -> ExitReason {
        let reason = loop {
            let (calls, last) = *self.activity.lock();
            let idle = if calls > 0 { Duration::ZERO } else { last.elapsed() };
            if idle >= idle_timeout {
                break ExitReason::Idle;
            }
            let wait = (idle_timeout - idle).min(IDLE_WATCH_TIME.unwrap_or(Duration::MAX));
            if let Ok(reason) = requests.recv_timeout(wait) {
                break reason;
            }
            IDLE_WATCH_TIME.into_iter().for_each(|time| self.live.close_idle(time));
        };
        self.exiting.store(true, Ordering::Relaxed);
        reason
    }

    /// Answers the clients that asked for the shutdown, and waits for the calls in progress.
    pub fn drain(&self) {
        *self.saved.lock() = true;
        self.saving_ended.notify_all();
        let is_busy = |(calls, _): &mut (usize, Instant)| *calls > 0;
        self.call_ended.wait_while_for(&mut self.activity.lock(), is_busy, DRAIN_TIMEOUT);
    }

    pub fn accept(self: &Arc<Daemon>, listener: &sys::Listener) {
        loop {
            match listener.accept().and_then(|stream| self.admit(stream)) {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    tracing::warn!(%error, "refused a client");
                }
                Err(error) => {
                    // Most likely out of descriptors or threads; retrying at once would only spin.
                    tracing::warn!(%error, "cannot accept a client");
                    thread::sleep(HEARTBEAT_INTERVAL);
                }
            }
        }
    }

    fn admit(self: &Arc<Daemon>, stream: sys::Stream) -> io::Result<()> {
        let has_room = self.clients.load(Ordering::Relaxed) < MAX_CLIENTS;
        // Sent from this thread, so that the client reads it while its session starts.
        if frame::send(&stream, &has_room.then_some(&self.greeting)).is_err() || !has_room {
            return Ok(());
        }
        self.clients.fetch_add(1, Ordering::Relaxed);
        let permit = ConnectionPermit(self.clone());
        let thread = thread::Builder::new().name("client".into()).stack_size(session::STACK_BYTES);
        thread.spawn(move || session::serve(&stream, &*permit.0)).map(drop)
    }

    fn info(&self) -> DaemonInfo {
        DaemonInfo {
            pid: process::id(),
            version: env!("CARGO_PKG_VERSION").into(),
            uptime_seconds: self.started.elapsed().as_secs(),
            clients: self.clients.load(Ordering::Relaxed),
        }
    }
}

impl session::Handler for Daemon {
    fn execute(
        &self,
        call: &Call,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Option<Result<Response, Error>> {
        if let Call::Shutdown = call {
            let _ = self.exit.send(ExitReason::Requested);
            self.saving_ended.wait_while(&mut self.saved.lock(), |saved| !*saved);
            return Some(Ok(Response::Done));
        }
        let exiting = || self.exiting.load(Ordering::Relaxed);
        if exiting() {
            return None;
        }
        let answer = match call {
            Call::Status => Ok(Response::Status(self.info(), self.live.status())),
            call => call.execute(&self.live, cancel, sink),
        };
        // If the index was closed under this call, the client had better ask the next daemon.
        (answer.is_ok() || !exiting()).then_some(answer)
    }

    fn unreadable(&self, call: &Call) -> Vec<RawPath> {
        call.unreadable(&self.live)
    }

    fn begin(&self) -> impl Sized {
        self.activity.lock().0 += 1;
        ActiveCall(self)
    }
}

/// Counts a connection towards [`MAX_CLIENTS`] until it is dropped.
struct ConnectionPermit(Arc<Daemon>);

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        self.0.clients.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Keeps the daemon from counting as idle, even if the call panics.
struct ActiveCall<'a>(&'a Daemon);

impl Drop for ActiveCall<'_> {
    fn drop(&mut self) {
        let mut activity = self.0.activity.lock();
        *activity = (activity.0 - 1, Instant::now());
        self.0.call_ended.notify_one();
    }
}
