//! The `exclude` rules that a root is indexed by.
//!
//! Each query brings the rules of its client's configuration. They usually are the current ones.
//! Other rules wait their turn: the worker switches once no query relies on the current ones, so no
//! query sees the rules change under it.

use std::collections::VecDeque;
use std::sync::Arc;

use everfind_query::{Error, PathRule, Rules};

pub struct ExcludeRules {
    pub rules: Vec<PathRule>,
    pub matcher: Rules,
    /// The rules as bytes, for the digest that is saved with the index.
    pub encoded: Vec<u8>,
}

/// The current rules, then those that queries wait for. Holding a clone of one is a lease on it.
pub struct Exclusions(VecDeque<Arc<ExcludeRules>>);

impl Exclusions {
    pub fn new(rules: &[PathRule]) -> Result<Exclusions, Error> {
        let mut exclusions = Exclusions(VecDeque::new());
        exclusions.request(rules)?;
        Ok(exclusions)
    }

    pub fn current(&self) -> &Arc<ExcludeRules> {
        &self.0[0]
    }

    pub fn has_requests(&self) -> bool {
        self.0.len() > 1
    }

    /// A lease on these rules. Once they are current, they stay so until it is dropped.
    pub fn request(&mut self, rules: &[PathRule]) -> Result<Arc<ExcludeRules>, Error> {
        // While others wait, the current rules get no new lease, or their turn might never come.
        let mut open = self.0.iter().skip(usize::from(self.has_requests()));
        if let Some(known) = open.find(|known| known.rules == rules) {
            return Ok(known.clone());
        }
        let new = Arc::new(ExcludeRules {
            rules: rules.to_vec(),
            matcher: Rules::new(rules)?,
            encoded: postcard::to_stdvec(rules).unwrap_or_default(),
        });
        self.0.push_back(new.clone());
        Ok(new)
    }

    /// Whether other rules are waiting, and the current ones have no lease left.
    pub fn can_advance(&self) -> bool {
        self.has_requests() && Arc::strong_count(self.current()) == 1
    }

    /// Switches to the next rules if it can, and says whether it did.
    pub fn advance(&mut self) -> bool {
        self.can_advance() && self.0.pop_front().is_some()
    }
}
