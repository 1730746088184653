//! A client's end of a connection.
//!
//! It carries one call at a time and is kept for the next. To cancel a call, the client closes it;
//! the daemon notices at its next heartbeat.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error, RawPath, Row, Sink};

use crate::error::DaemonError;
use crate::protocol::{Call, Greeting, Reply, Request, Response, frame};
use crate::sys;

/// A daemon that misses this many heartbeats in a row is unresponsive. Heartbeats are counted
/// instead of seconds because the client itself may have been suspended.
const MAX_MISSED_HEARTBEATS: u32 = 50;
/// The time past a deadline in which the daemon may still send what it has.
const GRACE_PERIOD: Duration = Duration::from_secs(1);
/// How long a network or FUSE mount may take to say whether its folders can be listed.
const REMOTE_TIMEOUT: Duration = Duration::from_secs(1);

/// Why a connection can no longer be used.
pub enum ConnectionError {
    /// The caller cancelled the call, or its deadline passed.
    Cancelled(Error),
    /// The daemon is gone.
    Closed,
    /// The daemon cannot open a folder in the call's scope that this process can.
    Confined,
    /// The daemon is running, but is unresponsive, has too many clients or sent a bad reply.
    Unavailable(DaemonError),
}

impl From<io::Error> for ConnectionError {
    fn from(error: io::Error) -> ConnectionError {
        match (error.kind(), error.downcast::<Error>()) {
            (_, Ok(cancelled)) => ConnectionError::Cancelled(cancelled),
            (ErrorKind::TimedOut | ErrorKind::WouldBlock, _) => {
                ConnectionError::Unavailable(DaemonError::Unresponsive)
            }
            (ErrorKind::InvalidData, Err(cause)) => {
                ConnectionError::Unavailable(DaemonError::BadReply(cause.into()))
            }
            _ => ConnectionError::Closed,
        }
    }
}

pub struct Connection {
    replies: BufReader<PollingStream>,
    frame: Vec<u8>,
    /// The rows of the latest call that reached its sink.
    pub rows_delivered: u64,
}

impl Connection {
    pub fn new(stream: sys::Stream) -> Connection {
        let stream = PollingStream { stream, cancel: CancelToken::default(), overdue_since: None };
        Connection {
            replies: BufReader::with_capacity(64 << 10, stream),
            frame: vec![],
            rows_delivered: 0,
        }
    }

    /// Reads the daemon's greeting.
    pub fn open(
        stream: sys::Stream,
        cancel: &CancelToken,
    ) -> Result<(Connection, Greeting), ConnectionError> {
        let (mut connection, rights) = (Connection::new(stream), sys::rights());
        let Connection { replies, frame, .. } = &mut connection;
        replies.get_mut().cancel = cancel.clone();
        frame::read(replies, frame, frame::MAX_REQUEST_BYTES)?;
        let daemon: Option<Greeting> = frame::decode(frame)?;
        let daemon = daemon.ok_or(ConnectionError::Unavailable(DaemonError::TooManyClients))?;
        if !daemon.rights.can_open_all_of(rights) {
            frame::send(replies.get_mut(), &Request::ReportUnreadable)?;
        }
        Ok((connection, daemon))
    }

    /// Returns when the daemon has saved its indexes, so that a new one may start.
    pub fn shut_down_daemon(mut self) -> Result<(), ConnectionError> {
        self.call(&Call::Shutdown, &CancelToken::default(), &mut Vec::new()).map(drop)
    }

    pub fn call(
        &mut self,
        call: &Call,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Result<Response, Error>, ConnectionError> {
        self.rows_delivered = 0;
        self.frame.clear();
        let request = Request::Call(call.clone(), cancel.remaining());
        if let Err(cause) = frame::push(&mut self.frame, &request, frame::MAX_REQUEST_BYTES) {
            return Ok(Err(Error::RequestTooLarge(cause.to_string())));
        }
        let stream = self.replies.get_mut();
        (stream.cancel, stream.overdue_since) = (cancel.clone(), None);
        stream.write_all(&self.frame)?;

        let (mut row, mut wanted) = (Row::default(), true);
        loop {
            frame::read(&mut self.replies, &mut self.frame, frame::MAX_REPLY_BYTES)?;
            match frame::decode(&self.frame)? {
                Reply::Row(found) if wanted => {
                    found.copy_to(&mut row);
                    self.rows_delivered += 1;
                    wanted = sink.row(&row).is_continue();
                }
                Reply::Row(_) | Reply::Heartbeat => {}
                Reply::BatchEnd => frame::send(self.replies.get_mut(), &Request::More(wanted))?,
                Reply::Indexing(entries) => sink.indexing(entries),
                Reply::End(answer) => return Ok(answer),
                Reply::Unreadable(folders) => {
                    if can_list_any(folders, cancel) {
                        return Err(ConnectionError::Confined);
                    }
                }
            }
        }
    }
}

fn can_list_any(mut folders: Vec<RawPath>, cancel: &CancelToken) -> bool {
    let mounts = everfind_fs::mounts::remote_mounts();
    let is_remote = |folder: &mut RawPath| mounts.iter().any(|it| folder.below(it).is_some());
    let remote: Vec<_> = folders.extract_if(.., is_remote).collect();
    if folders.iter().any(everfind_fs::disk::can_list) {
        return true;
    }
    let timeout = cancel.within(REMOTE_TIMEOUT).remaining().unwrap_or_default();
    let (send, receive) = mpsc::channel();
    !remote.is_empty()
        && thread::Builder::new()
            .spawn(move || send.send(remote.iter().any(everfind_fs::disk::can_list)))
            .is_ok()
        && receive.recv_timeout(timeout).unwrap_or(false)
}

/// A stream that waits for the daemon only while heartbeats arrive and the call is not cancelled.
struct PollingStream {
    /// A read or write times out after one heartbeat interval.
    stream: sys::Stream,
    cancel: CancelToken,
    overdue_since: Option<Instant>,
}

impl PollingStream {
    fn retry(
        &mut self,
        mut transfer: impl FnMut(&sys::Stream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        for _ in 0..MAX_MISSED_HEARTBEATS {
            match self.cancel.check() {
                Err(Error::TimedOut)
                    if self.overdue_since.get_or_insert_with(Instant::now).elapsed()
                        < GRACE_PERIOD => {}
                checked => checked.map_err(io::Error::other)?,
            }
            match transfer(&self.stream) {
                Err(e) if matches!(e.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                done => return done,
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

impl Read for PollingStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(|mut stream| stream.read(buffer))
    }
}

impl Write for PollingStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
