//! The child process: parses one document after another, and keeps itself within its memory.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use super::protocol::{self, CHILD_FLAG, OUT_OF_MEMORY, Request, Response, VERSION};
use super::{ExtractError, Format, Outcome, package, pdf};

/// How often memory is measured. macOS enforces no limit on it, so the child does so itself, in
/// the same way on every system.
const MEMORY_CHECK: Duration = Duration::from_millis(5);

/// The parsers recurse into nested objects.
const STACK_BYTES: usize = 64 << 20;

const REQUEST_BYTES: u64 = 1024;

/// If `arguments`, which start with the program's name, are those that an
/// [`Extractor`](super::Extractor) starts its child with, does the child's whole work.
pub fn run_if_child(arguments: impl IntoIterator<Item = OsString>) -> Option<ExitCode> {
    arguments.into_iter().nth(1).filter(|flag| flag == CHILD_FLAG)?;
    Some(if serve().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Reads requests while another thread answers them. So the process ends with its parent, even in
/// the middle of a document.
fn serve() -> io::Result<()> {
    #[cfg(unix)]
    forbid_core_dumps();
    io::stdout().write_all(VERSION.as_bytes())?;
    io::stdout().flush()?;

    let (queue, documents) = mpsc::channel::<(Request, Vec<u8>)>();
    thread::Builder::new().spawn(move || {
        for (request, bytes) in documents {
            if answer(request, bytes).is_err() {
                process::exit(1);
            }
        }
    })?;

    let mut stdin = io::stdin().lock();
    while let Ok(request) = protocol::receive::<Request>(&mut stdin, REQUEST_BYTES) {
        let mut bytes = vec![0; usize::try_from(request.size).map_err(io::Error::other)?];
        stdin.read_exact(&mut bytes)?;
        queue.send((request, bytes)).map_err(io::Error::other)?;
    }
    Ok(())
}

fn answer(request: Request, bytes: Vec<u8>) -> io::Result<()> {
    let (done, result) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let outcome = panic::catch_unwind(|| parse(request, bytes));
        done.send(outcome.unwrap_or(Err(ExtractError::Broken))).ok();
    })?;
    let limit = request.limits.memory_bytes;
    let outcome = loop {
        match result.recv_timeout(MEMORY_CHECK) {
            Err(RecvTimeoutError::Timeout) if resident() > limit => process::exit(OUT_OF_MEMORY),
            Err(RecvTimeoutError::Timeout) => {}
            finished => break finished.map_err(io::Error::other)?,
        }
    };
    protocol::send(io::stdout().lock(), &Response { outcome, reusable: resident() < limit / 8 })
}

fn parse(request: Request, bytes: Vec<u8>) -> Outcome {
    match request.format {
        Format::Pdf => pdf::extract(bytes, &request.limits),
        Format::Package => package::extract(&bytes, &request.limits),
        Format::Unsupported => Err(ExtractError::Unsupported),
    }
}

fn resident() -> u64 {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64)
}

/// A crash would otherwise write the document into the user's working folder.
#[cfg(unix)]
fn forbid_core_dumps() {
    use rustix::process::{Resource, Rlimit, setrlimit};
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) }).ok();
}
