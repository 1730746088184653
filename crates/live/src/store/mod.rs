//! Saved indexes: their files, and how a snapshot is written.

pub mod compact;
pub mod contents;
pub mod files;
pub mod journals;
pub mod state;
