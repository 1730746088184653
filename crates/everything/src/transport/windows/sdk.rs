//! Asks through the SDK's DLL, which a child process loads.
//!
//! The DLL has no timeout and does not check the offsets in a reply, so a hang or a crash must not
//! take this process with it. Each frame on the child's pipes is a length and that many bytes:
//! first the status, then a LIST2 for each QUERY2. A frame that starts with [`ERROR_TAG`] holds the
//! cause of an error.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use everfind_query::{CancelToken, Error, EverythingError};

use super::child::Child;
use super::wait::receive;
use crate::EverythingStatus;
use crate::transport::codec;
use crate::transport::message::{Client, MAX_REPLY_BYTES, Reply, Request};

/// Tells a process to serve the DLL at this path, and to do nothing else.
pub const HOST_VARIABLE: &str = "EVERFIND_SDK_HOST";
/// No version and no total has this value.
pub const ERROR_TAG: [u8; 4] = [0xFF; 4];
const START_TIMEOUT: Duration = Duration::from_secs(5);

struct Sdk(RefCell<Child>);

pub fn open(
    dll: &Path,
    host: &Path,
    cancel: &CancelToken,
) -> Result<(Box<dyn Client>, EverythingStatus), Error> {
    // Windows would look for any other name in folders that others may write to.
    if !dll.is_absolute() {
        return Err(unusable("the path of its DLL is not absolute".into()));
    }
    let spawned = Child::spawn(Command::new(host).env(HOST_VARIABLE, dll), |mut stdout, frames| {
        while read_frame(&mut stdout).is_ok_and(|frame| frames.send(frame).is_ok()) {}
    });
    let cannot_start = |error| unusable(format!("cannot start {}: {error}", host.display()));
    let sdk = Sdk(RefCell::new(spawned.map_err(cannot_start)?));

    let frame = sdk.reply(START_TIMEOUT, cancel).map_err(|error| match error {
        Error::Everything(EverythingError::Sdk(cause)) => unusable(cause),
        Error::Everything(EverythingError::ReplyTimeout(_)) => EverythingError::Unresponsive.into(),
        error => error,
    })?;
    let replies: Vec<_> =
        frame.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect();
    let replies = replies.try_into().map_err(|_| unusable("its status is malformed".into()))?;
    match EverythingStatus::from_replies(replies) {
        status if status.version.0 == [0; 4] => Err(EverythingError::NotRunning.into()),
        status => Ok((Box::new(sdk), status)),
    }
}

fn unusable(cause: String) -> Error {
    EverythingError::SdkUnusable(cause).into()
}

impl Client for Sdk {
    fn query(
        &self,
        request: &Request,
        timeout: Duration,
        cancel: &CancelToken,
    ) -> Result<Reply, Error> {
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
            // A late reply must not be taken for the next one.
            let _ = child.process.kill();
        })?;
        let frame = frame.ok_or_else(|| EverythingError::Sdk("its DLL crashed".into()))?;
        match frame.strip_prefix(&ERROR_TAG) {
            Some(cause) => Err(EverythingError::Sdk(String::from_utf8_lossy(cause).into()).into()),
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
