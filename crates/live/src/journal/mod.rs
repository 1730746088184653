//! A root's journal: a bounded log of what each commit did to which path.
//!
//! It has two uses. Folded from any position, it gives the net change since then. And replayed onto
//! the saved index, it restores the index that a killed process had, so that the rescan finds only
//! what changed since. A position is an instant, so it says nothing of how much has changed.

mod batch;
mod follower;
mod log;
mod net;
mod reader;
mod record;
mod replay;
mod writer;

pub use follower::Follower;
pub use net::{Net, Since};
pub use record::{Difference, Marks};
pub use writer::{Journal, Recorder};
