//! The threads of one root, and the barrier at which a query waits for them.
//!
//! The listener, which all roots share, turns events into jobs. One worker takes the jobs
//! in batches, scans their folders on all cores, and commits the differences. A query waits until no
//! older job touches its scope, and then takes the index as it stands.

pub mod barrier;
pub mod listener;
mod moves;
mod reclassify;
mod saver;
pub mod shared;
mod verifier;
pub mod worker;
