//! An everfind index that is kept equal to the disk.
//!
//! There is one mechanism: look at a folder, and apply the difference to the index. The first
//! crawl, an event, an overflow, a restart and a check only decide where to look. An event is never
//! replayed as a fact.

mod live;
mod registry;
mod root;
mod saved;
mod search;
mod settings;
mod status;
mod store;
mod unreadable;

pub use live::Live;
pub use settings::Settings;
pub use status::{RootStatus, Status};
pub use store::added_roots;
pub use unreadable::mark_read_errors;
