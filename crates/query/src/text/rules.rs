//! A list of `deny` or `exclude` rules, compiled for testing paths.

use regex_automata::util::pool::Pool;

use super::matcher::{Matcher, Scratch};
use super::{PatternBudget, PatternError};
use crate::{Field, PathRule, RawPath};

/// Compiled [`PathRule`]s.
#[derive(Debug)]
pub struct Rules {
    rules: Vec<(PathRule, Matcher)>,
    scratch: Pool<Scratch>,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules { rules: Vec::new(), scratch: Pool::new(Scratch::default) }
    }
}

impl Rules {
    /// Compiles the rules.
    pub fn new(rules: &[PathRule]) -> Result<Rules, PatternError> {
        let mut budget = PatternBudget::default();
        let compile =
            |rule: &PathRule| Ok((rule.clone(), budget.compile(rule.field, &rule.pattern)?));
        Ok(Rules {
            rules: rules.iter().map(compile).collect::<Result<_, PatternError>>()?,
            ..Rules::default()
        })
    }

    /// Whether there are no rules.
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// The first rule that matches this very path, whose last component is `name`.
    pub fn matching(&self, path: &[u8], name: &[u8]) -> Option<&PathRule> {
        if self.is_empty() {
            return None;
        }
        let mut scratch = self.scratch.get();
        let found = self.rules.iter().find(|(rule, matcher)| {
            matcher.is_match(if rule.field == Field::Path { path } else { name }, &mut scratch)
        });
        found.map(|(rule, _)| rule)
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
