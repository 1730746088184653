//! Counts a query's terms against the limits, as they are parsed.

use crate::PatternBudget;
use crate::language::functions::keyword::{Role, Switch};
use crate::language::limits::{MAX_QUERY_BYTES, MAX_REGEX_BYTES, MAX_REGEXES, MAX_TERMS};
use crate::language::{Modifiers, Term};

/// The size of a query so far, with everything in it expanded.
#[derive(Default)]
pub(super) struct QuerySize {
    terms: usize,
    regexes: usize,
    regex_bytes: usize,
    bytes: usize,
    compiled: PatternBudget,
}

impl QuerySize {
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
        match bounds.into_iter().find(|(count, limit, _)| count > limit) {
            Some((_, limit, what)) => {
                Err(format!("the query expands to over {limit} {what}; split it up"))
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
