//! everfind's columnar file index and its query engine.
//!
//! An [`Index`] is one tree: an immutable, memory-mapped [`Snapshot`] with an overlay of the
//! changes since. [`evaluate`] answers a search over any number of them. Nothing here looks at the
//! tree itself; keeping an index equal to the disk is the job of `everfind-live`.
//!
//! This crate is internal to everfind, and has no stable API. Use `everfind-core`.

pub mod bits;
mod compact;
mod deny_cache;
mod edit;
mod engine;
mod entry;
mod fixed;
mod hard_links;
mod index;
mod overlay;
mod simd;
mod snapshot;

pub use compact::Renumbering;
pub use engine::{Selection, Subtree, evaluate, evaluate_with, supports};
pub use entry::{Id, Meta, ROOT, Stamp};
pub use fixed::FixedIndex;
pub use index::Index;
pub use snapshot::{Snapshot, SnapshotError};
