//! Finds the lines of one text that match a pattern, with ripgrep's matcher, searcher and printer.

mod collect;
mod pattern;
mod print;
mod searcher;
mod writer;

pub use collect::{Line, Window};
pub use pattern::{Case, Pattern, PatternError};
pub use print::{Chunk, Format, Layout, Printer, Totals};
pub use searcher::{Binary, Haystack, LineSearcher, SearchOptions};
