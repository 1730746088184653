//! The objects that `--json` prints and the tools return.

mod changes;
mod error;
mod item;
mod lines;
mod names;
mod objects;
mod usage;

pub use changes::{Changed, changes};
pub use error::ErrorObject;
pub use item::Field;
pub use lines::{FileItem, Grepped, LineItem, grep};
pub use names::Names;
pub use objects::{Counted, Found, count, describe_backend, search};
pub use usage::usage;
