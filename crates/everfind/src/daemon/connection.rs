//! A client's end of a connection.
//!
//! It carries one call at a time and is kept for the next. To cancel a call, the client closes it;
//! the daemon notices at its next beat.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error, RawPath, Row, Sink};

use super::rights::Rights;
use super::succession::Profile;
use super::wire::{self, Reply, Request};
use super::{Call, Outcome, os};
use crate::child;

/// A daemon that misses this many beats in a row has stopped answering. Beats are counted, and not
/// seconds, because the client may have been suspended itself.
const MISSED_BEATS: u32 = 50;
/// The time past a deadline in which the daemon may still send what it has.
const GRACE: Duration = Duration::from_secs(1);
/// How long a network or FUSE mount may take to say whether its folders can be listed.
const REMOTE_WAIT: Duration = Duration::from_secs(1);

/// Why a connection is of no more use.
pub enum Broken {
    /// The caller gave up.
    Withdrawn(Error),
    /// The daemon is gone.
    Closed,
    /// The daemon cannot open a folder in the call's scope that this process can.
    Confined,
    /// The daemon is there, but silent, full or garbled.
    Unusable(String),
}

impl From<io::Error> for Broken {
    fn from(error: io::Error) -> Broken {
        match (error.kind(), error.downcast::<Error>()) {
            (_, Ok(withdrawn)) => Broken::Withdrawn(withdrawn),
            (ErrorKind::TimedOut | ErrorKind::WouldBlock, _) => {
                Broken::Unusable("it has stopped answering; run `everfind daemon stop`".into())
            }
            (ErrorKind::InvalidData, Err(cause)) => Broken::Unusable(format!(
                "its reply cannot be read ({cause}); run `everfind daemon stop`"
            )),
            _ => Broken::Closed,
        }
    }
}

pub struct Connection {
    replies: BufReader<Patient>,
    frame: Vec<u8>,
    /// The rows of the latest call that reached its sink.
    pub rows: u64,
}

impl Connection {
    pub fn new(stream: os::Stream) -> Connection {
        let patient = Patient { stream, cancel: CancelToken::default(), overdue: None };
        Connection { replies: BufReader::with_capacity(64 << 10, patient), frame: vec![], rows: 0 }
    }

    /// Reads the greeting, in which the daemon says what it is.
    pub fn open(stream: os::Stream, cancel: &CancelToken) -> Result<(Connection, Profile), Broken> {
        let (mut connection, rights) = (Connection::new(stream), Rights::own());
        let Connection { replies, frame, .. } = &mut connection;
        replies.get_mut().cancel = cancel.clone();
        wire::read(replies, frame, wire::MAX_REQUEST)?;
        let daemon: Option<Profile> = wire::decode(frame)?;
        let daemon = daemon.ok_or_else(|| Broken::Unusable("it has too many clients".into()))?;
        if !daemon.rights.open_all_of(rights) {
            wire::send(replies.get_mut(), &Request::ReportUnreadable)?;
        }
        Ok((connection, daemon))
    }

    pub fn call(
        &mut self,
        call: &Call,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Result<Outcome, Error>, Broken> {
        self.rows = 0;
        self.frame.clear();
        let request = Request::Call(call.clone(), cancel.remaining());
        if let Err(cause) = wire::push(&mut self.frame, &request, wire::MAX_REQUEST) {
            return Ok(Err(Error::Failed(format!("the search is too large: {cause}"))));
        }
        let patient = self.replies.get_mut();
        (patient.cancel, patient.overdue) = (cancel.clone(), None);
        patient.write_all(&self.frame)?;

        let (mut row, mut wanted) = (Row::default(), true);
        loop {
            wire::read(&mut self.replies, &mut self.frame, wire::MAX_REPLY)?;
            match wire::decode(&self.frame)? {
                Reply::Row(found) if wanted => {
                    found.copy_to(&mut row);
                    self.rows += 1;
                    wanted = sink.row(&row).is_continue();
                }
                Reply::Row(_) | Reply::Beat => {}
                Reply::BatchEnd => wire::send(self.replies.get_mut(), &Request::More(wanted))?,
                Reply::Indexing(entries) => sink.indexing(entries),
                Reply::End(answer) => return Ok(answer),
                Reply::Unreadable(folders) => {
                    if can_list_any(folders, cancel) {
                        return Err(Broken::Confined);
                    }
                }
            }
        }
    }
}

fn can_list_any(mut folders: Vec<RawPath>, cancel: &CancelToken) -> bool {
    let mounts = everfind_live::remote_mounts();
    let is_remote = |folder: &mut RawPath| mounts.iter().any(|it| folder.below(it).is_some());
    let remote: Vec<_> = folders.extract_if(.., is_remote).collect();
    if folders.iter().any(everfind_live::can_list) {
        return true;
    }
    let (send, receive) = mpsc::channel();
    !remote.is_empty()
        && thread::Builder::new()
            .spawn(move || send.send(remote.iter().any(everfind_live::can_list)))
            .is_ok()
        && child::wait_for(&receive, &cancel.within(REMOTE_WAIT)).unwrap_or(false)
}

/// A stream that waits for the daemon only while the daemon lives and the caller cares.
struct Patient {
    /// Gives up on a read or write after one [`wire::BEAT`].
    stream: os::Stream,
    cancel: CancelToken,
    overdue: Option<Instant>,
}

impl Patient {
    fn persist(
        &mut self,
        mut transfer: impl FnMut(&os::Stream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        for _ in 0..MISSED_BEATS {
            match self.cancel.check() {
                Err(Error::TimedOut)
                    if self.overdue.get_or_insert_with(Instant::now).elapsed() < GRACE => {}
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

impl Read for Patient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.persist(|mut stream| stream.read(buffer))
    }
}

impl Write for Patient {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
