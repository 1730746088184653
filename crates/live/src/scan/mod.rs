//! Reads folders and compares them with the index. Scans run in parallel, and change nothing.

pub mod batch;
pub mod diff;
pub mod folder;
pub mod hard_links;
pub mod job;
