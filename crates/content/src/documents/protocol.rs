//! What passes between the parent and the child.
//!
//! The child first sends its [`VERSION`]. Then, for each document, the parent sends a [`Request`]
//! and the file's bytes, and the child sends a [`Response`]. A message is its length and postcard.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Format, Limits, Outcome};

/// The argument that makes the program the child.
pub const CHILD_FLAG: &str = "--internal-extract";

/// Names the protocol, the cache's format and the text that a file gives. Raise the last number
/// when any of them changes.
pub const VERSION: &str = concat!("everfind ", env!("CARGO_PKG_VERSION"), " documents 1\n");

/// The child's exit status when it passes its limit on memory.
pub const OUT_OF_MEMORY: i32 = 75;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Request {
    pub format: Format,
    /// How many bytes follow.
    pub size: u64,
    pub limits: Limits,
}

#[derive(Serialize, Deserialize)]
pub struct Response {
    pub outcome: Outcome,
    /// False when the child still holds memory that would count against the next document.
    pub reusable: bool,
}

pub fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    to.write_all(&(bytes.len() as u64).to_le_bytes())?;
    to.write_all(&bytes)?;
    to.flush()
}

/// Reads a message of at most `limit` bytes.
pub fn receive<T: DeserializeOwned>(mut from: impl Read, limit: u64) -> io::Result<T> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let mut bytes = Vec::new();
    from.take(u64::from_le_bytes(length).min(limit)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
