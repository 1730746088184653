//! Which folders wait to be scanned, and in what order.

pub mod queue;
pub mod scheduler;
