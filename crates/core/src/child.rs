//! Work that may have to be abandoned: the everfind program as a child, or another thread.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use everfind_daemon::Program;
use everfind_query::{CancelToken, Error};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// What `program` prints when it is set up by `prepare` and given `input`. The child shares no
/// stream with our own caller, who would otherwise wait for one that hangs.
pub fn output(
    program: &Program,
    prepare: impl FnOnce(&mut Command),
    input: Vec<u8>,
    cancel: &CancelToken,
) -> Result<Vec<u8>, Error> {
    let failed = |error: io::Error| Error::ChildProcess(error.to_string());
    let mut command = Command::new(program.path().map_err(failed)?);
    prepare(&mut command);
    command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(failed)?;

    let (send, receive) = mpsc::channel();
    let (stdin, stdout) = (child.stdin.take(), child.stdout.take());
    std::thread::spawn(move || {
        let mut output = Vec::new();
        // A child that ends early is judged by what it printed.
        let _ = stdin.map(|mut stdin| stdin.write_all(&input));
        let _ = stdout.map(|mut stdout| stdout.read_to_end(&mut output));
        let _ = send.send(output);
    });
    let outcome = wait_for(&receive, cancel);
    let _ = child.kill();
    std::thread::spawn(move || child.wait());
    outcome
}

/// The result of another thread, unless `cancel` comes first.
pub fn wait_for<T>(result: &Receiver<T>, cancel: &CancelToken) -> Result<T, Error> {
    loop {
        let wait = cancel.remaining().unwrap_or(Duration::MAX).min(POLL_INTERVAL);
        match result.recv_timeout(wait) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => cancel.check()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::ThreadPanicked);
            }
        }
    }
}
