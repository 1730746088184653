//! A list of `deny` or `exclude` rules, compiled for testing paths.

use std::cell::RefCell;

use super::matcher::{Matcher, Scratch};
use super::{Budget, PatternError};
use crate::{Field, PathRule, RawPath};

/// Compiled [`PathRule`]s.
#[derive(Debug, Default)]
pub struct Rules(Vec<(PathRule, Matcher)>);

impl Rules {
    /// Compiles the rules.
    pub fn new(rules: &[PathRule]) -> Result<Rules, PatternError> {
        let mut budget = Budget::default();
        let compile =
            |rule: &PathRule| Ok((rule.clone(), budget.compile(rule.field, &rule.pattern)?));
        rules.iter().map(compile).collect::<Result<_, _>>().map(Rules)
    }

    /// Whether there are no rules.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first rule that matches this very path, whose last component is `name`.
    pub fn matching(&self, path: &[u8], name: &[u8]) -> Option<&PathRule> {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        SCRATCH.with_borrow_mut(|scratch| {
            let found = self.0.iter().find(|(rule, matcher)| {
                matcher.is_match(if rule.field == Field::Path { path } else { name }, scratch)
            });
            found.map(|(rule, _)| rule)
        })
    }

    /// The first rule that matches `path` or a folder above it.
    pub fn covering(&self, path: &RawPath) -> Option<&PathRule> {
        let mut end = 0;
        path.as_bytes().split(|&byte| byte == RawPath::SEPARATOR).find_map(|name| {
            let prefix = &path.as_bytes()[..end + name.len()];
            end += name.len() + 1;
            if name.is_empty() { None } else { self.matching(prefix, name) }
        })
    }
}
