//! Finds the parts of a path that a query names, so that they can be shown.

use std::ops::Range;

use crate::model::stem;
use crate::text::Matcher;
use crate::{Field, Filter, Row};

/// Each term is compiled again on every keystroke.
const MAX_TERMS: usize = 32;

/// The name and path terms of a filter, other than the negated ones.
#[derive(Debug, Default)]
pub struct Highlighter {
    terms: Vec<(Field, Matcher)>,
}

impl Highlighter {
    /// A term that does not compile is not highlighted.
    pub fn new(filter: &Filter) -> Highlighter {
        let compiled = filter.wanted_names().into_iter().take(MAX_TERMS);
        let compiled =
            compiled.filter_map(|(field, it)| Some((field, Matcher::new(field, it).ok()?)));
        Highlighter { terms: compiled.collect() }
    }

    /// The bytes of the row's path to highlight, in no order. They may overlap.
    ///
    /// `name_start` says where the last component of a path starts, since a row of a file list may
    /// have another system's separators.
    pub fn spans(&self, row: &Row, name_start: impl Fn(&[u8]) -> usize) -> Vec<Range<usize>> {
        let path = row.path.as_bytes();
        let one_up = |start: usize, _| name_start(&path[..start.saturating_sub(1)]);
        let mut spans = Vec::new();
        for (field, matcher) in &self.terms {
            let start = match field {
                Field::Path => 0,
                Field::RelativePath => (0..row.depth).fold(path.len() + 1, one_up).min(path.len()),
                _ => name_start(path),
            };
            let text = match field {
                Field::Stem => stem(&path[start..], row.flags.is_folder()),
                _ => &path[start..],
            };
            spans.extend(matcher.spans(text).iter().map(|at| start + at.start..start + at.end));
        }
        spans
    }
}
