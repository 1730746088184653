//! Reads the globs of `config.toml`.

use super::glob::{self, lexemes};
use super::paths::{expand_home, is_absolute};
use crate::language::syntax::braces;
use crate::language::{Context, QueryError, Term};
use crate::{Anchor, Field, PathRule, PatternKind, Skipped};

impl PathRule {
    /// Reads a `deny` or `exclude` glob. Without a separator it matches whole names; otherwise
    /// the end of a path, or all of it if the glob is absolute or starts with `~/`. Case and
    /// accents are ignored, so that no spelling gets past a rule.
    pub fn parse(glob: &str, context: &Context) -> Result<PathRule, QueryError> {
        let error = |message: String| QueryError::new(glob, 0..glob.len(), message);
        let letters: Vec<_> = glob.chars().map(|letter| (letter, true)).collect();
        if braces::expand(&letters).map_err(error)?.len() > 1 {
            return Err(error(
                "a rule cannot contain braces; write one rule for each alternative".into(),
            ));
        }
        // A rule covers what lies below its matches, so these prefixes and suffixes add nothing.
        let text = glob.replace('\\', "/");
        let text = text.trim_end_matches('/').trim_end_matches("/**");
        let text = text.trim_start_matches("./").trim_start_matches("**/");
        if text.trim().is_empty() {
            return Err(error("this rule is empty; write a glob like `*.pem`".into()));
        }
        let mut lexemes = lexemes(&format!("{text}/"), true);
        let is_from_home = expand_home(&mut lexemes, context).map_err(error)?;
        lexemes.pop();
        let (field, start) = match () {
            () if is_from_home || is_absolute(&lexemes) => (Field::Path, Anchor::Edge),
            () if text.contains('/') => (Field::Path, Anchor::Component),
            () => (Field::Name, Anchor::Edge),
        };
        let tokens = glob::tokens(&lexemes, field == Field::Path);
        let shape =
            PatternKind::Glob { start, tokens, end: Anchor::Edge, skipped: Skipped::NOTHING };
        let pattern = glob::pattern(&Term::default(), shape);
        Ok(PathRule { written: glob.to_owned(), field, pattern })
    }
}
