//! A root's content index: which files a search of contents need not read.
//!
//! It only ever rules files out, and only one whose path, identity, size and times are what they
//! were when it was read. So an index that lags, is half built or is damaged costs time and nothing
//! else, and a write is seen as soon as the index of names sees it.
//!
//! Nothing happens between searches. A search that finds enough files missing says so, and its
//! client asks for a [`ContentUpdate`], with the rules on what may be read.

mod build;
mod index;
mod mapping;
mod request;
mod segments;
mod update;

pub use index::ContentIndex;
pub use request::ContentUpdate;
pub use update::Updater;
