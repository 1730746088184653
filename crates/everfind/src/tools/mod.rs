//! The tools, as MCP and `once` offer them: decode the arguments, call the library, render.

mod arguments;
mod budget;
mod catalog;
mod changes;
mod decoder;
mod grep;
mod listing;
mod reply;
mod standard;
mod status;
mod toolset;

pub use arguments::{Call, decode};
pub use catalog::{Tool, WORDING, Wording};
pub use decoder::{Arguments, Decoder};
pub use reply::{Reply, help, with_groups};
pub use standard::{StandardTools, Unconfigured};
pub use status::payload as status;
pub use toolset::Toolset;
