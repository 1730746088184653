//! All of everfind that differs between operating systems: reading folders, opening files safely,
//! mounts, git's ignore rules and watchers. Nothing here writes, or knows of an index.
//!
//! This crate is internal to everfind, and has no stable API. Use `everfind-core`.

pub mod disk;
pub mod file_times;
pub mod ignore;
pub mod mounts;
pub mod paths;
pub mod skipped;
pub mod system;
pub mod watch;
