//! How large a query may be. Every bound is far above real use.

use super::keyword::{Role, Switch};
use super::{Modifiers, Term};
use crate::Budget;

/// The longest query, in bytes.
pub const MAX_QUERY_BYTES: usize = 64 * 1024;
/// The deepest nesting of groups.
pub const MAX_NESTING: usize = 32;
/// The most terms in a query, counting each alternative of a `{a,b}`, each item of a `;` list and
/// each extension of a type such as `doc:`.
pub const MAX_TERMS: usize = 2048;
/// The most regular expressions in a query.
pub const MAX_REGEXES: usize = 64;
/// The longest that they may be together. One class can take a pass over all of Unicode to compile.
const MAX_REGEX_BYTES: usize = 8 * 1024;
/// The most alternatives that the braces of one term expand to.
pub const MAX_ALTERNATIVES: usize = 256;

/// The size of a query so far, with everything in it expanded.
#[derive(Default)]
pub(super) struct Size {
    terms: usize,
    regexes: usize,
    regex_bytes: usize,
    bytes: usize,
    compiled: Budget,
}

impl Size {
    pub(super) fn add(&mut self, term: &Term) -> Result<(), String> {
        let terms = match term.function.map(|function| function.role) {
            Some(Role::Switch(Switch::Type(extensions))) => extensions.split(' ').count(),
            _ => term.items().count().max(1),
        };
        self.terms += terms;
        if term.on.contains(Modifiers::REGEX) {
            self.regexes += term.items().count();
            self.regex_bytes += term.value.len();
        }
        self.bytes += term.value.len();
        let bounds = [
            (self.terms, MAX_TERMS, "terms"),
            (self.regexes, MAX_REGEXES, "regexes"),
            (self.regex_bytes, MAX_REGEX_BYTES, "bytes of regex"),
            (self.bytes, MAX_QUERY_BYTES, "bytes"),
        ];
        match bounds.into_iter().find(|(count, most, _)| count > most) {
            Some((_, most, what)) => {
                Err(format!("the query expands to over {most} {what}; split it up"))
            }
            None => self.estimate(term).map_err(|error| error.to_string()),
        }
    }

    /// Refuses here what would take seconds to find too large by compiling it.
    fn estimate(&mut self, term: &Term) -> Result<(), crate::PatternError> {
        if term.on.contains(Modifiers::REGEX) {
            term.items().try_for_each(|regex| self.compiled.estimate_regex(regex))
        } else {
            self.compiled.estimate_glob(&term.value)
        }
    }
}
