//! Asks through the SDK's DLL, which a child process loads.
//!
//! The DLL waits for Everything without a limit and believes every offset in a reply, so it is kept
//! where it can hang or crash alone. Each frame on the child's pipes is a length and that many
//! bytes: first the status, then a LIST2 for each QUERY2. A frame that starts with [`FAILURE`] holds
//! a sentence.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use everfind_query::{CancelToken, Error};

use super::child::Child;
use super::{receive, unavailable};
use crate::transport::{Link, List, MAX_REPLY_BYTES, Request, codec, malformed};
use crate::{ConnectError, EverythingStatus};

/// Tells a process to serve the DLL at this path, and to do nothing else.
pub const HOST_VARIABLE: &str = "EVERFIND_SDK_HOST";
/// No version and no total has this value.
pub const FAILURE: [u8; 4] = [0xFF; 4];
const START_TIMEOUT: Duration = Duration::from_secs(5);

struct Sdk(RefCell<Child>);

pub fn open(
    dll: &Path,
    host: &Path,
    cancel: &CancelToken,
) -> Result<(Box<dyn Link>, EverythingStatus), ConnectError> {
    // Windows would look for any other name in folders that others may write to.
    if !dll.is_absolute() {
        let reason = "EVERYTHING_SDK_DLL must be the absolute path of Everything64.dll or its kin";
        return Err(Error::Unavailable(reason.into()).into());
    }
    let spawned = Child::spawn(Command::new(host).env(HOST_VARIABLE, dll), |mut stdout, frames| {
        while read_frame(&mut stdout).is_ok_and(|frame| frames.send(frame).is_ok()) {}
    });
    let cannot_start =
        |error| Error::Unavailable(format!("cannot start {}: {error}", host.display()));
    let sdk = Sdk(RefCell::new(spawned.map_err(cannot_start)?));

    let frame = sdk.reply(START_TIMEOUT, cancel).map_err(unavailable)?;
    let answers: Vec<_> =
        frame.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect();
    let answers = answers.try_into().map_err(|_| unavailable(malformed("it is no status")))?;
    match EverythingStatus::from_answers(answers) {
        status if status.version.0 == [0; 4] => Err(ConnectError::NotRunning),
        status => Ok((Box::new(sdk), status)),
    }
}

impl Link for Sdk {
    fn ask(
        &self,
        request: &Request,
        timeout: Duration,
        cancel: &CancelToken,
    ) -> Result<List, Error> {
        if let Some(stdin) = &mut self.0.borrow_mut().process.stdin {
            // If the child is gone, the missing reply says so.
            let _ = write_frame(stdin, &codec::encode_query(request, 0, 0));
        }
        codec::decode_list(&self.reply(timeout, cancel)?)
    }
}

impl Sdk {
    fn reply(&self, timeout: Duration, cancel: &CancelToken) -> Result<Vec<u8>, Error> {
        let mut child = self.0.borrow_mut();
        let frame = receive(&child.output, timeout, cancel).inspect_err(|_| {
            // Its late reply must not answer the next question.
            let _ = child.process.kill();
        })?;
        let crashed = "the SDK's DLL crashed; try again, or set EVERYTHING_MCP_BACKEND=native";
        let frame = frame.ok_or_else(|| Error::Failed(crashed.into()))?;
        match frame.strip_prefix(&FAILURE) {
            Some(sentence) => Err(Error::Failed(String::from_utf8_lossy(sentence).into())),
            None => Ok(frame),
        }
    }
}

pub fn read_frame(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_REPLY_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut frame = vec![0; length];
    from.read_exact(&mut frame).map(|()| frame)
}

pub fn write_frame(to: &mut impl Write, frame: &[u8]) -> io::Result<()> {
    to.write_all(&[&(frame.len() as u32).to_le_bytes(), frame].concat())?;
    to.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_over_the_size_limit_is_refused_by_its_length_alone() {
        let length = (MAX_REPLY_BYTES as u32 + 1).to_le_bytes();
        assert_eq!(read_frame(&mut &length[..]).unwrap_err().kind(), io::ErrorKind::InvalidData);
    }
}
