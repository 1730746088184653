//! Bounds the memory that the patterns of one query, or of one list of rules, take together.

use fancy_regex::Expr;

use super::cost::RegexCost;
use super::linear::MAX_SIZE;
use super::{Matcher, PatternError, perl};
use crate::{Field, Pattern};

/// Bytes that all the patterns may compile to.
const MAX_TOTAL_SIZE: usize = 32 << 20;
/// One pattern is built forwards and backwards. Past this, compiling it fails with a better
/// message.
const MAX_ONE_SIZE: usize = 2 * MAX_SIZE;
/// What a `?` compiles to, roughly.
const WILDCARD_SIZE: usize = 2 << 10;
/// Ignoring case, a class such as `[\s\S]` takes a pass over all of Unicode. That is as slow as
/// compiling this many bytes.
const WIDE_CLASS_SIZE: usize = 256 << 10;

/// The memory that the patterns compiled so far take.
#[derive(Debug, Default)]
pub struct PatternBudget {
    used: usize,
}

impl PatternBudget {
    /// Compiles `pattern`, and fails if that makes the patterns too large together.
    pub fn compile(&mut self, field: Field, pattern: &Pattern) -> Result<Matcher, PatternError> {
        let matcher = Matcher::new(field, pattern)?;
        self.charge(matcher.size()).map(|()| matcher)
    }

    /// Counts a regex without compiling it.
    pub(crate) fn estimate_regex(&mut self, regex: &str) -> Result<(), PatternError> {
        let bracketed = regex.split('[').skip(1).filter_map(|rest| rest.split(']').next());
        let is_wide = |class: &&str| {
            [r"\S", r"\D", r"\P", r"\x{", r"\U", "Any"].iter().any(|sign| class.contains(sign))
                || class.contains(|letter| letter > '\u{FFFF}')
        };
        self.charge(bracketed.filter(is_wide).count() * WIDE_CLASS_SIZE)?;
        let regex = perl::translate(regex);
        let cost = match regex_syntax::parse(&regex) {
            Ok(hir) => Some(RegexCost::of_hir(&hir)),
            Err(_) => Expr::parse_tree(&regex).ok().map(|tree| RegexCost::of_expr(&tree.expr)),
        };
        self.charge(cost.map_or(0, |cost| cost.size.min(MAX_ONE_SIZE)))
    }

    /// Counts a glob without compiling it.
    pub(crate) fn estimate_glob(&mut self, glob: &str) -> Result<(), PatternError> {
        self.charge((glob.matches(['?', '[']).count() * WILDCARD_SIZE).min(MAX_ONE_SIZE))
    }

    fn charge(&mut self, size: usize) -> Result<(), PatternError> {
        self.used = self.used.saturating_add(size);
        if self.used > MAX_TOTAL_SIZE {
            return Err(PatternError(format!(
                "the regexes and globs compile to over {} MB together; \
                 use fewer of them, or smaller repeat counts",
                MAX_TOTAL_SIZE >> 20
            )));
        }
        Ok(())
    }
}
