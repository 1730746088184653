//! Turns the text of a term, or of a rule, into patterns for names and paths.

pub(super) mod builder;
mod classes;
mod glob;
mod paths;
mod rule;
