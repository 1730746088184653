//! The parent's side of a child process.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error};

use super::cache::Key;
use super::protocol::{self, CHILD_FLAG, OUT_OF_MEMORY, Request, Response, VERSION};
use super::{ExtractError, Limit, Outcome};

const CANCEL_CHECK: Duration = Duration::from_millis(10);

/// A child that is waiting for a document.
pub struct Worker {
    process: Process,
    pipes: Pipes,
}

/// How one document went.
pub struct Reply {
    pub outcome: Outcome,
    /// The key of the bytes that the child was sent, if the outcome depends on nothing else.
    pub key: Option<Key>,
    /// The worker, if it can take another document.
    pub worker: Option<Worker>,
}

impl From<ExtractError> for Reply {
    fn from(error: ExtractError) -> Reply {
        Reply { outcome: Err(error), key: None, worker: None }
    }
}

impl Worker {
    pub fn start(program: &Path) -> Result<Worker, ExtractError> {
        let mut command = Command::new(program);
        command.arg(CHILD_FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        let mut child = command.spawn().map_err(|error| {
            ExtractError::Io(format!("cannot run {} to read it: {error}", program.display()))
        })?;
        let input = child.stdin.take().expect("stdin is piped");
        let output = child.stdout.take().expect("stdout is piped");
        Ok(Worker { process: Process(child), pipes: Pipes { input, output, greeted: false } })
    }

    pub fn if_running(mut self) -> Option<Worker> {
        matches!(self.process.0.try_wait(), Ok(None)).then_some(self)
    }

    /// Has the child extract `file`. Another thread does the talking, since the file and the pipes
    /// can all block.
    pub fn run(self, request: Request, file: File, cancel: &CancelToken) -> Result<Reply, Error> {
        let Worker { mut process, mut pipes } = self;
        let (done, result) = mpsc::channel();
        let talk = move || done.send((pipes.exchange(&request, &file), pipes)).ok();
        if let Err(error) = thread::Builder::new().spawn(talk) {
            return Ok(
                ExtractError::Io(format!("cannot start a thread to read it: {error}")).into()
            );
        }

        let started = Instant::now();
        let in_time = || cancel.check().map(|()| started.elapsed() < request.limits.time);
        while in_time()? {
            let (key, pipes) = match result.recv_timeout(CANCEL_CHECK) {
                Ok((Ok((key, Some(Response { outcome, reusable }))), pipes)) => {
                    let worker = reusable.then_some(Worker { process, pipes });
                    return Ok(Reply { outcome, key: Some(key), worker });
                }
                Ok((Ok((key, None)), pipes)) => (key, pipes),
                Ok((Err(error), _)) => return Ok(ExtractError::Io(error.to_string()).into()),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Ok(ended_early().into()),
            };
            // Its output closes a moment before it has a status.
            while in_time()? && matches!(process.0.try_wait(), Ok(None)) {
                thread::sleep(Duration::from_millis(1));
            }
            drop(pipes);
            let status = process.0.try_wait().ok().flatten();
            if status.and_then(|status| status.code()) != Some(OUT_OF_MEMORY) {
                return Ok(ended_early().into());
            }
            let error = ExtractError::TooLarge(Limit::Memory, request.limits.memory_bytes);
            return Ok(Reply { key: Some(key), ..error.into() });
        }
        Ok(ExtractError::TimedOut(request.limits.time).into())
    }
}

/// The file may be to blame, or whoever killed the child, so this is not cached.
fn ended_early() -> ExtractError {
    ExtractError::Io("the process that read it crashed or was killed; it may be damaged".into())
}

/// Kills the child when dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It opens no file, so it cannot be stuck where a kill does not reach.
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

struct Pipes {
    input: ChildStdin,
    output: ChildStdout,
    greeted: bool,
}

impl Pipes {
    /// The key of what was sent, and the response unless the child ended first.
    fn exchange(&mut self, request: &Request, file: &File) -> io::Result<(Key, Option<Response>)> {
        if !std::mem::replace(&mut self.greeted, true) {
            let mut version = [0; VERSION.len()];
            if self.output.read_exact(&mut version).is_err() || version != VERSION.as_bytes() {
                return Err(io::Error::other(
                    "the program that reads documents is not this version of everfind; \
                     after an upgrade, start everfind again",
                ));
            }
        }
        protocol::send(&mut self.input, request)?;
        // Hashed anew, as the file may have changed since the cache was asked.
        let key = Key::of(request, file, |chunk| self.input.write_all(chunk))?;
        Ok((key, protocol::receive(&mut self.output, request.limits.memory_bytes).ok()))
    }
}
