//! What one document may cost.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

const MIB: u64 = 1 << 20;

/// The bounds on extraction. All but the last are for one document.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// The time until the child process is killed.
    pub time: Duration,
    /// The size of the file.
    pub file_bytes: u64,
    /// The XML that a zipped document unpacks to.
    pub unpacked_bytes: u64,
    /// The child process's resident memory.
    pub memory_bytes: u64,
    /// The extracted text.
    pub text_bytes: u64,
    /// The whole cache on disk.
    pub cache_bytes: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            time: Duration::from_secs(30),
            file_bytes: 256 * MIB,
            unpacked_bytes: 512 * MIB,
            memory_bytes: 1024 * MIB,
            text_bytes: 64 * MIB,
            cache_bytes: 512 * MIB,
        }
    }
}

/// Which bound on size a document passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    /// [`Limits::file_bytes`].
    File,
    /// [`Limits::unpacked_bytes`].
    Unpacked,
    /// [`Limits::memory_bytes`].
    Memory,
    /// [`Limits::text_bytes`].
    Text,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Limit::File => "its size",
            Limit::Unpacked => "its unpacked size",
            Limit::Memory => "the memory needed to read it",
            Limit::Text => "its text",
        })
    }
}
