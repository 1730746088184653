//! Turns files into text that can be searched.
//!
//! This crate is internal to everfind, and has no stable API. Use `everfind-core`.

pub mod documents;
pub mod encoding;
pub mod lines;
pub mod ngrams;
