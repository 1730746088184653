//! Who answers a search: a running Everything, the daemon, the same index in this process, or a
//! file list.

mod everything;
mod file_list;
mod index;
mod router;

pub use everything::BackendStatus;
pub use file_list::{FileList, name_start};
pub use index::IndexStatus;
pub use router::{Backends, Route};
