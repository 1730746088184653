//! The one way to open a candidate under the caller's policy and get its text.
//!
//! [`FileAccess`] runs on the thread that takes the backend's rows, and a [`FileReader`] on the
//! workers. What could not be read goes into a [`ReadTally`], and is never taken for a miss.

mod access;
mod candidate;
mod mounts;
mod private;
mod reader;
mod tally;

pub use access::FileAccess;
pub use candidate::Candidate;
pub use mounts::RemoteMounts;
pub use private::{private_files, private_files_under};
pub use reader::{FileReader, Text};
pub use tally::ReadTally;
