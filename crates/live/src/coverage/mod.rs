//! Where events can be relied on, and how old the rest of a root is.
//!
//! Each folder is either watched, or was verified at a known time.

pub mod check;
pub mod level;
pub mod mounts;
pub mod unwatched;
pub mod watched;
