//! Everything's journal, answered from everfind's.
//!
//! ES names a change by a journal ID and a change ID. Our positions are instants, which outlive any
//! one journal. So there is a single journal ID, and a change's ID is its time in microseconds.

mod actions;
mod listing;
mod selection;

pub use listing::{print_position, run};
pub use selection::Selection;

pub const JOURNAL_ID: u64 = 1;
