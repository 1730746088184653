//! `everything_grep`: the lines that match a pattern.

mod arguments;
mod reply;
mod schema;
mod text;

pub use arguments::decode;
pub use reply::answer;
pub use schema::{ALIASES, DESCRIPTION, PARAMETERS, parameter};
