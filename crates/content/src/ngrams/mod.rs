//! The n-grams of files' text, in immutable segments that say which files may hold a literal.
//!
//! Text is folded first, so one index serves searches with and without case or accents. Each
//! trigram has a list of the files that hold it. Source code shares most of its trigrams, so each
//! file also has a Bloom filter of the 5-grams of its words, which is tested for the files that the
//! lists leave.

mod bloom;
mod format;
mod grams;
mod postings;
mod reader;
mod segment;
mod writer;

pub use format::{FileId, Kind};
pub use grams::Grams;
pub use reader::GramReader;
pub use segment::{Lookup, Segment, SegmentError};
pub use writer::SegmentWriter;
