//! Reads and writes frames: a little-endian `u32` length, then that many bytes of postcard.

use std::io::{self, BufRead, ErrorKind, Write};

use serde::{Deserialize, Serialize};

/// The longest request, in bytes. The longest query with thousands of rules is far below it.
pub const MAX_REQUEST_BYTES: usize = 4 << 20;
/// The longest reply, in bytes: the counts for some millions of folders.
pub const MAX_REPLY_BYTES: usize = 1 << 30;

/// Appends a frame of at most `limit` bytes, or fails and leaves `frames` as it was.
pub fn push(frames: &mut Vec<u8>, message: &impl Serialize, limit: usize) -> io::Result<()> {
    let start = frames.len();
    frames.extend_from_slice(&[0; 4]);
    let encoded = postcard::to_io(message, &mut *frames).map(drop).map_err(malformed);
    let length = frames.len() - start - 4;
    frames[start..start + 4].copy_from_slice(&(length as u32).to_le_bytes());
    encoded.and(check_length(length, limit)).inspect_err(|_| frames.truncate(start))
}

/// Writes one short frame by itself.
pub fn send(mut stream: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = Vec::with_capacity(32);
    push(&mut frame, message, MAX_REQUEST_BYTES)?;
    stream.write_all(&frame)
}

/// Reads the next frame's bytes into `frame`, which grows only as they arrive.
pub fn read(stream: &mut impl BufRead, frame: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    check_length(length, limit)?;
    frame.clear();
    while frame.len() < length {
        let arrived = match stream.fill_buf() {
            Ok([]) => return Err(ErrorKind::UnexpectedEof.into()),
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            arrived => arrived?,
        };
        let taken = arrived.len().min(length - frame.len());
        frame.extend_from_slice(&arrived[..taken]);
        stream.consume(taken);
    }
    Ok(())
}

/// Decodes a frame's bytes.
pub fn decode<'a, T: Deserialize<'a>>(frame: &'a [u8]) -> io::Result<T> {
    postcard::from_bytes(frame).map_err(malformed)
}

fn check_length(length: usize, limit: usize) -> io::Result<()> {
    if length > limit {
        return Err(malformed(format!("{length} bytes are over the limit of {limit}")));
    }
    Ok(())
}

fn malformed(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}
