//! Comparing names: folding, matching and natural order.

mod backtracking;
mod budget;
mod collate;
mod content;
mod cost;
mod fold;
mod glob;
mod linear;
mod literals;
mod matcher;
mod perl;
mod required_text;
mod rules;
mod set;
mod steps;

pub use budget::PatternBudget;
pub use collate::Collator;
pub use content::ContentMatcher;
pub use fold::{Folding, fold};
pub use literals::RequiredLiterals;
pub use matcher::{Matcher, Scratch};
pub use rules::Rules;
pub(crate) use set::MatcherSet;

/// Why a pattern cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PatternError(String);

impl From<PatternError> for crate::Error {
    fn from(error: PatternError) -> crate::Error {
        crate::Error::Pattern(error.0)
    }
}
