//! An everfind index that is kept equal to the disk.
//!
//! There is one mechanism: scan a folder, and commit the difference to the index. The first crawl,
//! an event, an overflow, a restart and a check only decide which folders to scan. An event is never
//! replayed as a fact.
//!
//! This crate is internal to everfind, and has no stable API. Use `everfind-core`.

mod change_times;
mod classify;
mod commit;
mod content_search;
mod contents;
mod coverage;
mod entry;
mod file_version;
mod history;
mod journal;
mod live;
mod priority;
mod registry;
mod root;
mod router;
mod rows;
mod scan;
mod schedule;
mod search;
mod settings;
mod status;
mod store;
mod sync;
mod unreadable;

pub use contents::ContentUpdate;
pub use entry::HIDING;
pub use history::{History, HistoryQuery, Moment};
pub use journal::{Difference, Marks};
pub use live::Live;
pub use settings::Settings;
pub use status::{RootStatus, Status};
pub use store::files::{added_roots, create_private_folder};
pub use unreadable::mark_read_errors;
