//! Orders the matches, only as far as the page needs.

mod best;
pub mod page;
mod select;
mod top_k;
