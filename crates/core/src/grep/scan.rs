//! Works through a list of files on all cores, and delivers the results in the order of the list.
//!
//! Threads that get too far ahead of the reader wait, so memory is bounded. Nobody joins them: one
//! that is stuck in a read is left behind.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error};
use parking_lot::{Condvar, Mutex};

use super::candidates::Candidates;

/// Results that may wait for the reader.
const MAX_WAITING_BYTES: usize = 8 << 20;
/// Neighbouring files share a folder, so one thread opens them more quickly.
const MAX_BATCH: usize = 64;
/// More threads only contend in the kernel. It is ripgrep's number.
const MAX_THREADS: usize = 12;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The reader's end. Dropping it stops the threads.
pub struct Scan<T>(Arc<Shared<T>>);

/// A thread's end: the batches that it is to work on.
pub struct Batches<T>(Arc<Shared<T>>);

/// A run of files. It is done when it is dropped.
pub struct Batch<T> {
    shared: Arc<Shared<T>>,
    number: usize,
    pub files: Range<usize>,
}

struct Shared<T> {
    files: usize,
    threads: usize,
    cancel: CancelToken,
    is_closed: AtomicBool,
    state: Mutex<State<T>>,
    has_result: Condvar,
    has_room: Condvar,
}

struct State<T> {
    next_file: usize,
    /// The number of the first of `batches`.
    first_batch: usize,
    batches: VecDeque<Results<T>>,
    waiting_bytes: usize,
    error: Option<Error>,
}

struct Results<T> {
    /// Each with its size.
    items: VecDeque<(T, usize)>,
    is_complete: bool,
}

impl<T: Send + 'static> Scan<T> {
    /// Runs `work` on as many threads as are of use for these files.
    pub fn start(
        candidates: &Candidates,
        cancel: &CancelToken,
        work: impl Fn(Batches<T>) + Send + Sync + 'static,
    ) -> Result<Scan<T>, Error> {
        // Asking reads several files.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        let files = candidates.files.len();
        // A few of the first files fill a page. More threads would only read ahead of it in vain.
        let is_short = candidates.is_cut || files <= 1;
        let threads = files.min(if is_short { 1 } else { CORES.min(MAX_THREADS) });
        let (batches, error) = (VecDeque::new(), None);
        let state = State { next_file: 0, first_batch: 0, batches, waiting_bytes: 0, error };
        let scan = Scan(Arc::new(Shared {
            files,
            threads,
            cancel: cancel.clone(),
            is_closed: AtomicBool::new(false),
            state: Mutex::new(state),
            has_result: Condvar::new(),
            has_room: Condvar::new(),
        }));
        let work = Arc::new(work);
        for started in 0..threads {
            let (work, batches) = (work.clone(), Batches(scan.0.clone()));
            match thread::Builder::new().name("everfind-grep".into()).spawn(move || work(batches)) {
                Ok(_) => {}
                Err(error) if started == 0 => return Err(Error::Thread(error.to_string())),
                Err(_) => break,
            }
        }
        Ok(scan)
    }

    /// The next result, or `None` after the last. It waits no longer than the token allows, nor
    /// past `deadline`.
    pub fn next_before(&self, deadline: Option<Instant>) -> Result<Option<T>, Error> {
        let shared = &*self.0;
        let mut state = shared.state.lock();
        loop {
            state.error.clone().map_or(Ok(()), Err)?;
            if let Some((item, bytes)) =
                state.batches.front_mut().and_then(|it| it.items.pop_front())
            {
                state.waiting_bytes -= bytes;
                state.drop_finished();
                shared.has_room.notify_all();
                return Ok(Some(item));
            } else if state.is_finished(shared.files) {
                return Ok(None);
            }
            shared.cancel.check()?;
            let now = Instant::now();
            if deadline.is_some_and(|deadline| deadline <= now) {
                return Err(Error::TimedOut);
            }
            let poll = now + POLL_INTERVAL;
            shared.has_result.wait_until(&mut state, deadline.map_or(poll, |it| it.min(poll)));
        }
    }
}

impl<T> Drop for Scan<T> {
    fn drop(&mut self) {
        let _state = self.0.state.lock();
        self.0.is_closed.store(true, Ordering::Relaxed);
        self.0.has_room.notify_all();
    }
}

impl<T> State<T> {
    fn drop_finished(&mut self) {
        while self.batches.pop_front_if(|it| it.is_complete && it.items.is_empty()).is_some() {
            self.first_batch += 1;
        }
    }

    fn is_finished(&self, files: usize) -> bool {
        self.next_file == files && self.batches.is_empty()
    }
}

impl<T> Shared<T> {
    fn is_stopped(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed) || self.cancel.check().is_err()
    }
}

impl<T> Iterator for Batches<T> {
    type Item = Batch<T>;

    fn next(&mut self) -> Option<Batch<T>> {
        let shared = &self.0;
        let mut state = shared.state.lock();
        let (start, left) = (state.next_file, shared.files - state.next_file);
        if left == 0 || shared.is_stopped() {
            return None;
        }
        // Small batches at the end let the threads finish together.
        state.next_file += (left / (shared.threads * 8)).clamp(1, MAX_BATCH);
        let number = state.first_batch + state.batches.len();
        state.batches.push_back(Results { items: VecDeque::new(), is_complete: false });
        Some(Batch { shared: shared.clone(), number, files: start..state.next_file })
    }
}

impl<T> Batch<T> {
    /// Whether no more results are wanted.
    pub fn is_stopped(&self) -> bool {
        self.shared.is_stopped()
    }

    /// Delivers a result that holds so many bytes on the heap.
    pub fn send(&self, item: T, bytes: usize) {
        let (shared, bytes) = (&*self.shared, bytes + size_of::<T>());
        let mut state = shared.state.lock();
        // The batch that the reader waits for must get through.
        while state.waiting_bytes > MAX_WAITING_BYTES
            && !(self.number == state.first_batch && state.batches[0].items.is_empty())
        {
            if shared.is_closed.load(Ordering::Relaxed) {
                return;
            }
            shared.has_room.wait(&mut state);
        }
        let at = self.number - state.first_batch;
        state.batches[at].items.push_back((item, bytes));
        state.waiting_bytes += bytes;
        if at == 0 {
            shared.has_result.notify_one();
        }
    }
}

impl<T> Drop for Batch<T> {
    fn drop(&mut self) {
        let shared = &*self.shared;
        let mut state = shared.state.lock();
        if thread::panicking() {
            state.error = Some(Error::ThreadPanicked);
        }
        // A batch that was cut short never completes, so the reader learns why.
        let at = self.number - state.first_batch;
        state.batches[at].is_complete = !shared.is_stopped();
        state.drop_finished();
        shared.has_room.notify_all();
        if state.is_finished(shared.files)
            || state.batches.front().is_some_and(|first| !first.items.is_empty())
        {
            shared.has_result.notify_one();
        }
    }
}
