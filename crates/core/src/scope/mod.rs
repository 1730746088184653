//! Chooses the folders that a request searches.

mod content_guard;
pub mod links;
mod named;
mod nesting;
mod select;
pub mod unplugged;

pub use named::{MAX_SCOPES, named, scope_at};
pub use nesting::{exclusion, is_unlistable};
pub use select::{Selection, select};
