//! The tools, as MCP and `once` offer them: decode the arguments, call the library, render.

mod arguments;
mod catalog;
mod listing;
mod reply;
mod standard;
mod status;
mod toolset;

pub use arguments::{Arguments, Call, decode};
pub use catalog::{INSTRUCTIONS, Tool, Wording};
pub use reply::{Reply, help, with_groups};
pub use standard::StandardTools;
pub use status::payload as status;
pub use toolset::Toolset;
