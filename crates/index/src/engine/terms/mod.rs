//! The evaluation of each kind of term. Each narrows a set of entries to those that match.

mod emptiness;
pub mod flags;
pub mod fuzzy;
mod name_test;
pub mod names;
pub mod numbers;
pub mod paths;
mod postings;
mod prefilter;
pub mod relatives;
