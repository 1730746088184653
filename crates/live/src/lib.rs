//! An everfind index that is kept equal to the disk.
//!
//! There is one mechanism: look at a folder, and apply the difference to the index. The first
//! crawl, an event, an overflow, a restart and a check only decide where to look. An event is never
//! replayed as a fact.

mod disk;
mod ignore;
mod live;
mod mounts;
mod paths;
mod registry;
mod root;
mod saved;
mod search;
mod settings;
mod status;
mod store;
mod system;
mod unreadable;
mod watch;

pub use disk::{Opener, resolve};
pub use ignore::{GIT_VARIABLES, IgnoreStack, Repositories, git_environment, mark, mark_listed};
pub use live::Live;
pub use mounts::{identify, remote_mount, remote_mounts};
pub use settings::{Settings, WatcherKind};
pub use status::{RootStatus, Status};
pub use store::added_roots;
pub use system::bound_idle_memory;
pub use unreadable::{can_list, mark_read_errors};
