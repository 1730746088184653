//! Text to syntax tree and back. Nothing here depends on the clock, the home folder or the scope.

pub(super) mod braces;
mod continuation;
mod cursor;
pub(super) mod escapes;
pub(super) mod extglob;
mod operators;
pub(super) mod parser;
mod printer;
mod query_size;
pub(super) mod tree;
mod value;
