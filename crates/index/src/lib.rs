//! everfind's columnar file index and its query engine.
//!
//! An [`Index`] is one tree: an immutable, memory-mapped [`Snapshot`] with an overlay of the
//! changes since. [`evaluate`] answers a search over any number of them. Nothing here looks at the
//! tree itself; keeping an index equal to the disk is the job of `everfind-live`.

mod bits;
mod compact;
mod edit;
mod engine;
mod entry;
mod fixed;
mod index;
mod lookalikes;
mod overlay;
mod snapshot;

pub use compact::Renumbering;
pub use engine::{Subtree, evaluate, supports};
pub use entry::{Id, Meta, ROOT, Stamp};
pub use fixed::FixedIndex;
pub use index::Index;
pub use lookalikes::SizeAndTime;
pub use snapshot::{Snapshot, SnapshotError};
