//! Reads and writes frames: a little-endian `u32` length, then that many bytes of postcard.

use std::io::{self, BufRead, ErrorKind, Write};

use everfind_query::Filter;
use postcard::de_flavors::{Flavor, Slice};
use serde::{Deserialize, Serialize};

use super::call::Call;
use super::message::Request;

/// The longest request, in bytes. The longest query with thousands of rules is far below it.
pub const MAX_REQUEST_BYTES: usize = 4 << 20;
/// The longest reply, in bytes: the tallies of some millions of folders.
pub const MAX_REPLY_BYTES: usize = 1 << 30;
/// How deep a filter may nest. The parser allows much less.
const MAX_NESTING: usize = 1024;
/// The stack that decoding a request may take. The thread that does it needs more than this.
pub const DECODING_STACK: usize = 4 << 20;

/// Appends a frame of at most `limit` bytes, or fails and leaves `frames` as it was.
pub fn push(frames: &mut Vec<u8>, message: &impl Serialize, limit: usize) -> io::Result<()> {
    let start = frames.len();
    frames.extend_from_slice(&[0; 4]);
    let encoded = postcard::to_io(message, &mut *frames).map(drop).map_err(malformed);
    let length = frames.len() - start - 4;
    frames[start..start + 4].copy_from_slice(&(length as u32).to_le_bytes());
    encoded.and(within(length, limit)).inspect_err(|_| frames.truncate(start))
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
    within(length, limit)?;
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

/// Decodes what the daemon sent.
pub fn decode<'a, T: Deserialize<'a>>(frame: &'a [u8]) -> io::Result<T> {
    postcard::from_bytes(frame).map_err(malformed)
}

/// Decodes what a client sent.
pub fn decode_request(frame: &[u8]) -> io::Result<Request<'static>> {
    let bytes = Shallow { bytes: Slice::new(frame), stack: stack_position() };
    let request = Request::deserialize(&mut postcard::Deserializer::from_flavor(bytes));
    match request.map_err(malformed)? {
        Request::Call(Call::Search(search), _) if nests_past(&search.filter, MAX_NESTING) => {
            Err(malformed(format!("the query nests more than {MAX_NESTING} deep")))
        }
        request => Ok(request),
    }
}

fn within(length: usize, limit: usize) -> io::Result<()> {
    if length > limit {
        return Err(malformed(format!("{length} bytes are over the limit of {limit}")));
    }
    Ok(())
}

fn malformed(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

fn nests_past(filter: &Filter, levels: usize) -> bool {
    let Some(levels) = levels.checked_sub(1) else { return true };
    match filter {
        Filter::All(parts) | Filter::Any(parts) => parts.iter().any(|p| nests_past(p, levels)),
        Filter::Not(inner) | Filter::Related(_, inner) => nests_past(inner, levels),
        _ => false,
    }
}

/// Bytes that run out once decoding has recursed too far. Postcard has no limit of its own, and a
/// stack overflow would end the daemon for everyone.
struct Shallow<'a> {
    bytes: Slice<'a>,
    stack: usize,
}

fn stack_position() -> usize {
    let local = 0u8;
    std::hint::black_box(&raw const local).addr()
}

impl<'a> Flavor<'a> for Shallow<'a> {
    type Remainder = &'a [u8];
    type Source = &'a [u8];

    fn pop(&mut self) -> postcard::Result<u8> {
        if self.stack.abs_diff(stack_position()) > DECODING_STACK {
            return Err(postcard::Error::DeserializeBadEncoding);
        }
        self.bytes.pop()
    }

    fn size_hint(&self) -> Option<usize> {
        self.bytes.size_hint()
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.bytes.try_take_n(count)
    }

    fn finalize(self) -> postcard::Result<&'a [u8]> {
        self.bytes.finalize()
    }
}
