//! What is wrong with a query, where, and what would work.

use std::ops::Range;

/// A query that cannot be answered as written. Its text quotes the query unescaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{excerpt}` at column {column}: {message}")]
pub struct QueryError {
    /// The bytes of the query that cause the error.
    pub span: Range<usize>,
    /// The cause, and a form that works.
    pub message: String,
    excerpt: String,
    column: usize,
}

impl QueryError {
    pub(super) fn new(query: &str, span: Range<usize>, message: impl Into<String>) -> QueryError {
        QueryError {
            excerpt: excerpt(query.get(span.clone()).unwrap_or_default()),
            column: query.get(..span.start).unwrap_or_default().chars().count() + 1,
            span,
            message: message.into(),
        }
    }
}

/// The start of `text`, short enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text.to_owned(),
    }
}
