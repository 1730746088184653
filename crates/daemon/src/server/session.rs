//! Serves one connection.
//!
//! The thread that reads a call also executes it and writes the replies, since a thread switch
//! would add to a search that takes microseconds. A second thread sends heartbeats. Both belong to
//! this client alone, so a slow client delays nobody else.

use std::io::{self, BufReader, ErrorKind};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use everfind_query::{CancelToken, Error, RawPath, Row, Sink};

use super::heartbeat::Heartbeat;
use crate::protocol::{Call, Reply, Request, Response, RowRef, frame};
use crate::sys;

/// Enough to evaluate the deepest filter that can be decoded. Only the part in use takes memory.
pub const STACK_BYTES: usize = 16 << 20;
/// Rows are written once they fill this many bytes.
const BATCH_BYTES: usize = 60 << 10;

/// Executes the calls of a session.
pub trait Handler {
    /// `None` closes the connection, so that the client retries with a new daemon.
    fn execute(
        &self,
        call: &Call,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Option<Result<Response, Error>>;

    /// The folders that a call could not list. Asked just before its first row or its response.
    fn unreadable(&self, call: &Call) -> Vec<RawPath>;

    /// Says that a call has begun. The result is dropped once all of its answer is written.
    fn begin(&self) -> impl Sized {}
}

/// Answers calls until the client hangs up.
pub fn serve(stream: &sys::Stream, handler: &impl Handler) {
    let heartbeat = Heartbeat::default();
    let mut session = Session {
        stream,
        heartbeat: &heartbeat,
        requests: BufReader::new(stream),
        frame: Vec::new(),
        replies: Vec::new(),
        unanswered_batch: false,
        broken: false,
    };
    let served = thread::scope(|scope| {
        let builder = thread::Builder::new().name("heartbeat".into());
        builder.spawn_scoped(scope, || heartbeat.run(stream))?;
        let served = session.answer_calls(handler);
        heartbeat.close();
        served
    });
    if let Err(error) = served
        && error.kind() == ErrorKind::InvalidData
    {
        tracing::warn!(%error, "dropped a client whose request cannot be read");
        let refusal = Error::BadRequest(error.to_string());
        let _ = frame::send(stream, &Reply::End(Err(refusal)));
    }
}

struct Session<'a> {
    stream: &'a sys::Stream,
    heartbeat: &'a Heartbeat,
    requests: BufReader<&'a sys::Stream>,
    frame: Vec<u8>,
    /// Frames not yet written.
    replies: Vec<u8>,
    /// The client has yet to say whether it wants more after the last batch.
    unanswered_batch: bool,
    /// Rows were lost, so the answer must not end as if it were complete.
    broken: bool,
}

impl Session<'_> {
    fn answer_calls(&mut self, handler: &impl Handler) -> io::Result<()> {
        let mut reports_unreadable = false;
        loop {
            let request = self.read()?;
            reports_unreadable |= matches!(request, Request::ReportUnreadable);
            // A late `More`, for the last batch of the previous call, needs no reply.
            let Request::Call(call, time) = request else { continue };
            let cancel =
                time.map_or_else(CancelToken::default, |time| CancelToken::default().within(time));
            let _busy = handler.begin();
            self.unanswered_batch = false;
            self.heartbeat.begin_call(cancel.clone());
            let unreadable = reports_unreadable.then_some(|| handler.unreadable(&call));
            let answer = catch_unwind(AssertUnwindSafe(|| {
                let mut sink = ReplySink { session: self, unreadable };
                handler.execute(&call, &cancel, &mut sink).inspect(|_| sink.report_unreadable())
            }));
            self.heartbeat.end_call();
            let answer = answer.unwrap_or(Some(Err(Error::DaemonPanicked)));
            let Some(answer) = answer.filter(|_| !self.broken) else { return Ok(()) };
            if let Err(cause) = self.push(&Reply::End(answer)) {
                self.push(&Reply::End(Err(Error::ResponseTooLarge(cause.to_string()))))?;
            }
            self.flush()?;
        }
    }

    fn read(&mut self) -> io::Result<Request<'static>> {
        frame::read(&mut self.requests, &mut self.frame, frame::MAX_REQUEST_BYTES)?;
        frame::decode(&self.frame)
    }

    fn push(&mut self, reply: &Reply) -> io::Result<()> {
        frame::push(&mut self.replies, reply, frame::MAX_REPLY_BYTES)
    }

    fn flush(&mut self) -> io::Result<()> {
        let written = self.heartbeat.write_exclusively(self.stream, &self.replies);
        self.replies.clear();
        self.replies.shrink_to(2 * BATCH_BYTES);
        written
    }

    /// Says whether the client wants more rows. Its reply is read one batch late, so that both
    /// ends work at the same time.
    fn send_row(&mut self, row: &Row) -> io::Result<bool> {
        self.push(&Reply::Row(RowRef::of(row)))?;
        if self.replies.len() < BATCH_BYTES {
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

/// Sends one call's rows and progress to the client.
struct ReplySink<'a, 'b, F> {
    session: &'a mut Session<'b>,
    /// Finds the unreadable folders, if they are wanted and have yet to be reported.
    unreadable: Option<F>,
}

impl<F: FnOnce() -> Vec<RawPath>> ReplySink<'_, '_, F> {
    fn report_unreadable(&mut self) {
        if let Some(folders) = self.unreadable.take().map(|find| find())
            && !folders.is_empty()
        {
            self.session.broken |= self.session.push(&Reply::Unreadable(folders)).is_err();
        }
    }
}

impl<F: FnOnce() -> Vec<RawPath>> Sink for ReplySink<'_, '_, F> {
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
