//! Where events can be relied on, and how old the rest of a root is.

pub mod mounts;
pub mod watched;
