//! The position in a query's text, and the size of what has been read.

use std::ops::Range;

use super::query_size::QuerySize;
use crate::language::{Expr, QueryError, Term};

pub(super) struct Cursor<'a> {
    /// The query; inside parentheses, only up to the closing one.
    pub text: &'a str,
    pub at: usize,
    /// The dialect is everfind's own.
    pub is_everfind: bool,
    /// A `<` is open.
    pub in_group: bool,
    size: QuerySize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, is_everfind: bool) -> Cursor<'a> {
        Cursor { text, at: 0, is_everfind, in_group: false, size: QuerySize::default() }
    }

    /// Ends `term` here, and counts it against the limits.
    pub fn term(&mut self, mut term: Term) -> Result<Expr, QueryError> {
        term.span.end = self.at;
        term.verbatim &= term.function.is_some_and(|function| function.role.takes_lists());
        self.size.add(&term).map_err(|message| self.error(term.span.clone(), message))?;
        Ok(Expr::Term(term))
    }

    /// A `>` with text straight after it is text itself.
    pub fn at_end_of_group(&self) -> bool {
        let after = self.rest().strip_prefix('>').filter(|_| self.in_group);
        after.is_some_and(|after| {
            after.chars().next().is_none_or(|c| c.is_whitespace() || matches!(c, '|' | '<' | '>'))
        })
    }

    /// Skips spaces, and tells whether the query or the open group ends here.
    pub fn skip_spaces_to_end(&mut self) -> bool {
        self.at = self.text.len() - self.rest().trim_start().len();
        self.rest().is_empty() || self.at_end_of_group()
    }

    pub fn eat(&mut self, character: char) -> bool {
        let found = self.rest().starts_with(character);
        self.at += usize::from(found);
        found
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> QueryError {
        QueryError::new(self.text, span, message)
    }
}
