//! Serves one connection.
//!
//! The thread that reads a call also performs it and writes the answer, since each hand-over would
//! add to a search that takes microseconds. A second thread beats while calls last. Both belong to
//! this client alone, so however slow it is, it holds up nobody else.

use std::io::{self, BufReader, ErrorKind, Write};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use everfind_query::{CancelToken, Error, RawPath, Row, Sink};
use parking_lot::{Condvar, Mutex};

use super::wire::{self, Reply, Request, RowRef};
use super::{Call, Outcome, os};

/// The stack that [`serve`] needs. Only what is touched takes memory.
pub const STACK: usize = 4 * wire::DECODING_STACK;
/// Rows are written once they fill this many bytes.
const BATCH: usize = 60 << 10;

/// Whatever does the calls.
pub trait Performer {
    /// `None` hangs up, which sends the client to a new daemon.
    fn perform(
        &self,
        call: &Call,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Option<Result<Outcome, Error>>;

    /// The folders that a call, which has got as far as its answer, could not look into.
    fn unreadable(&self, call: &Call) -> Vec<RawPath>;

    /// Says that a call has begun. The result is dropped once all of its answer is written.
    fn begin(&self) -> impl Sized {}
}

/// Answers calls until the client hangs up.
pub fn serve(stream: &os::Stream, performer: &impl Performer) {
    let pulse = Pulse::default();
    let mut session = Session {
        stream,
        pulse: &pulse,
        requests: BufReader::new(stream),
        frame: Vec::new(),
        replies: Vec::new(),
        unanswered_batch: false,
        broken: false,
    };
    let served = thread::scope(|scope| {
        let beating = thread::Builder::new().name("pulse".into());
        beating.spawn_scoped(scope, || pulse.beat(stream))?;
        let served = session.answer_calls(performer);
        pulse.state.lock().ended = true;
        pulse.changed.notify_one();
        served
    });
    if let Err(error) = served
        && error.kind() == ErrorKind::InvalidData
    {
        tracing::warn!(%error, "dropped a client whose request cannot be read");
        let refusal = Error::Failed(format!("the daemon cannot read the request: {error}"));
        let _ = wire::send(stream, &Reply::End(Err(refusal)));
    }
}

struct Session<'a> {
    stream: &'a os::Stream,
    pulse: &'a Pulse,
    requests: BufReader<&'a os::Stream>,
    frame: Vec<u8>,
    /// Frames not yet written.
    replies: Vec<u8>,
    /// The client has yet to say whether it wants more after the last batch.
    unanswered_batch: bool,
    /// Rows were lost, so the answer must not end as if it were whole.
    broken: bool,
}

impl Session<'_> {
    fn answer_calls(&mut self, performer: &impl Performer) -> io::Result<()> {
        let mut reports_unreadable = false;
        loop {
            let request = self.read()?;
            reports_unreadable |= matches!(request, Request::ReportUnreadable);
            // What else comes is the word on the last batch of an answer that has ended since.
            let Request::Call(call, time) = request else { continue };
            let cancel =
                time.map_or_else(CancelToken::default, |time| CancelToken::default().within(time));
            let _busy = performer.begin();
            self.unanswered_batch = false;
            self.pulse.begin(cancel.clone());
            let unreadable = reports_unreadable.then_some(|| performer.unreadable(&call));
            let answer = catch_unwind(AssertUnwindSafe(|| {
                let mut sink = Answer { session: self, unreadable };
                performer.perform(&call, &cancel, &mut sink).inspect(|_| sink.report_unreadable())
            }));
            self.pulse.state.lock().call = None;
            let answer = answer.unwrap_or_else(|_| {
                let bug = "everfind has hit a bug; please report it with the end of daemon.log";
                Some(Err(Error::Failed(bug.into())))
            });
            let Some(answer) = answer.filter(|_| !self.broken) else { return Ok(()) };
            if let Err(cause) = self.push(&Reply::End(answer)) {
                let error = format!("the answer is too large ({cause}); narrow the search");
                self.push(&Reply::End(Err(Error::Failed(error))))?;
            }
            self.flush()?;
        }
    }

    fn read(&mut self) -> io::Result<Request<'static>> {
        wire::read(&mut self.requests, &mut self.frame, wire::MAX_REQUEST)?;
        wire::decode_request(&self.frame)
    }

    fn push(&mut self, reply: &Reply) -> io::Result<()> {
        wire::push(&mut self.replies, reply, wire::MAX_REPLY)
    }

    fn flush(&mut self) -> io::Result<()> {
        let _no_beat_meanwhile = self.pulse.state.lock();
        let written = self.stream.write_all(&self.replies);
        self.replies.clear();
        self.replies.shrink_to(2 * BATCH);
        written
    }

    /// Says whether the client wants more rows. It is asked one batch behind, so that both ends
    /// work at the same time.
    fn send_row(&mut self, row: &Row) -> io::Result<bool> {
        self.push(&Reply::Row(RowRef::of(row)))?;
        if self.replies.len() < BATCH {
            return Ok(true);
        }
        self.push(&Reply::BatchEnd)?;
        self.flush()?;
        if !std::mem::replace(&mut self.unanswered_batch, true) {
            return Ok(true);
        }
        match self.read()? {
            Request::More(wanted) => Ok(wanted),
            Request::Call(..) | Request::ReportUnreadable => Err(ErrorKind::InvalidData.into()),
        }
    }
}

/// The answer to one call.
struct Answer<'a, 'b, F> {
    session: &'a mut Session<'b>,
    /// Finds the unreadable folders, if they are wanted and have yet to be reported.
    unreadable: Option<F>,
}

impl<F: FnOnce() -> Vec<RawPath>> Answer<'_, '_, F> {
    fn report_unreadable(&mut self) {
        if let Some(folders) = self.unreadable.take().map(|find| find())
            && !folders.is_empty()
        {
            self.session.broken |= self.session.push(&Reply::Unreadable(folders)).is_err();
        }
    }
}

impl<F: FnOnce() -> Vec<RawPath>> Sink for Answer<'_, '_, F> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.report_unreadable();
        let sent = self.session.send_row(row);
        self.session.broken |= sent.is_err();
        if sent.unwrap_or(false) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn indexing(&mut self, entries: u64) {
        let session = &mut *self.session;
        let sent = session.push(&Reply::Indexing(entries)).and_then(|()| session.flush());
        session.broken |= sent.is_err();
    }
}

/// Tells the client that its call is being worked on, and cancels the call when the client is gone.
#[derive(Default)]
struct Pulse {
    /// Held for every write to the stream.
    state: Mutex<PulseState>,
    changed: Condvar,
}

#[derive(Default)]
struct PulseState {
    call: Option<CancelToken>,
    /// No call has begun for a whole beat, so the thread waits to be woken. In a run of quick
    /// calls it stays awake, and they do not pay for waking it.
    asleep: bool,
    begun: bool,
    ended: bool,
}

impl Pulse {
    fn begin(&self, call: CancelToken) {
        let mut state = self.state.lock();
        (state.call, state.begun) = (Some(call), true);
        if std::mem::take(&mut state.asleep) {
            self.changed.notify_one();
        }
    }

    fn beat(&self, stream: &os::Stream) {
        let mut state = self.state.lock();
        while !state.ended {
            self.changed.wait_for(&mut state, wire::BEAT);
            if let Some(call) = &state.call {
                if wire::send(stream, &Reply::Beat).is_err() {
                    return call.cancel();
                }
            } else if !std::mem::take(&mut state.begun) {
                state.asleep = true;
                self.changed.wait_while(&mut state, |state| state.asleep && !state.ended);
            }
        }
    }
}
