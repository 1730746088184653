//! Runs tool calls on the thread that reads the protocol, to save a thread switch each way.
//!
//! If a call is slow, a watchdog starts a new thread to drive the runtime, so that cancellations,
//! pings and other calls are still read.
//!
//! This and `unix.rs` each save about 17 µs of a warm search: together 35 µs, or 11% of the 250 to
//! 390 µs that it takes with `spawn_blocking` and Tokio's stdin. Those are medians of 2,000 calls,
//! interleaved between servers with and without them (release build, Linux, two cores, 29,000
//! entries). The minima differ by about as much.

use std::future::Future;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use parking_lot::{Condvar, Mutex};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, oneshot};

/// A slow call keeps the protocol from being read for at most two of these intervals.
const WATCHDOG_INTERVAL: Duration = Duration::from_millis(10);
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce() + Send>;

/// Lets an async task run blocking work.
#[derive(Clone)]
pub struct Jobs(mpsc::UnboundedSender<Job>);

impl Jobs {
    /// Runs `work`, and returns its result unless the server is shutting down.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (send, receive) = oneshot::channel();
        self.0.send(Box::new(move || _ = send.send(work()))).ok()?;
        receive.await.ok()
    }
}

struct Relay {
    runtime: Runtime,
    jobs: tokio::sync::Mutex<mpsc::UnboundedReceiver<Job>>,
    progress: Mutex<Progress>,
    changed: Condvar,
}

#[derive(Default)]
struct Progress {
    started: u64,
    /// The number of the job that is blocking the thread that drives the runtime.
    running: Option<u64>,
    watchdog_parked: bool,
    done: bool,
}

/// Runs `main` to completion. Jobs that are still running then are abandoned.
pub fn run<F>(main: impl FnOnce(Jobs) -> F) -> io::Result<()>
where
    F: Future<Output = ()> + Send + 'static,
{
    let (send, receive) = mpsc::unbounded_channel();
    let relay = Arc::new(Relay {
        runtime: Builder::new_current_thread().enable_all().build()?,
        jobs: receive.into(),
        progress: Mutex::default(),
        changed: Condvar::new(),
    });
    let (main, shared) = (relay.runtime.spawn(main(Jobs(send))), relay.clone());
    relay.runtime.spawn(async move {
        let _ = main.await;
        shared.progress.lock().done = true;
        shared.changed.notify_one();
    });
    let result = relay.run_watchdog();
    // Dropping a runtime would wait for its blocked read of a console.
    std::mem::forget(relay);
    result
}

impl Relay {
    fn run_watchdog(self: &Arc<Relay>) -> io::Result<()> {
        self.start_driver()?;
        let mut progress = self.progress.lock();
        let mut seen = 0;
        while !progress.done {
            if progress.running == Some(seen) {
                progress.running = None;
                self.start_driver()?;
            }
            progress.watchdog_parked = progress.started == seen;
            seen = progress.started;
            if progress.watchdog_parked {
                self.changed.wait(&mut progress);
            } else {
                self.changed.wait_for(&mut progress, WATCHDOG_INTERVAL);
            }
        }
        Ok(())
    }

    fn start_driver(self: &Arc<Relay>) -> io::Result<()> {
        let relay = self.clone();
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || relay.drive()).map(drop)
    }

    fn drive(&self) {
        let next_job = || async {
            // The last job's reply goes out before the next job starts.
            tokio::task::yield_now().await;
            match self.jobs.lock().await.recv().await {
                Some(job) => job,
                None => std::future::pending().await,
            }
        };
        loop {
            let job = self.runtime.block_on(next_job());
            let number = self.begin();
            job();
            let was_replaced = self.progress.lock().running.take_if(|now| *now == number).is_none();
            if was_replaced {
                return;
            }
        }
    }

    fn begin(&self) -> u64 {
        let mut progress = self.progress.lock();
        progress.started += 1;
        progress.running = Some(progress.started);
        if std::mem::take(&mut progress.watchdog_parked) {
            self.changed.notify_one();
        }
        progress.started
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    #[test]
    fn a_job_that_blocks_delays_no_other() {
        let (report, reported) = channel();
        super::run(|jobs| async move {
            let (release, released) = channel();
            let blocked = jobs.run(move || released.recv().unwrap());
            let (first, _) =
                tokio::join!(biased; blocked, jobs.run(move || release.send(7).unwrap()));
            report.send(first).unwrap();
        })
        .unwrap();
        assert_eq!(reported.recv(), Ok(Some(7)));
    }
}
