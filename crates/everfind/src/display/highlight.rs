//! Finds the parts of a path that a query names, so that they can be shown.
//!
//! This only decorates rows that have already matched: a term that it cannot place is not marked.

use std::ops::Range;

use bstr::ByteSlice;
use everfind_query::{Anchor, Field, Filter, Folding, GlobToken, Pattern, PatternKind, Row};
use everfind_query::{fold, stem};
use regex::bytes::{Regex, RegexBuilder};

use crate::file_list::name_start;

/// Each term costs a compiled expression, on every keystroke.
const MAX_TERMS: usize = 32;

pub struct Highlighter(Vec<Term>);

struct Term {
    field: Field,
    regex: Regex,
    /// A glob sees folded text, and its groups are marked. A regex has its whole match marked.
    folding: Option<Folding>,
}

impl Highlighter {
    pub fn new(filter: &Filter) -> Highlighter {
        let mut terms = Vec::new();
        collect(filter, &mut terms);
        Highlighter(terms)
    }

    /// The bytes of the row's path to mark, in no order. They may overlap.
    pub fn marks(&self, row: &Row) -> Vec<Range<usize>> {
        let path = row.path.as_bytes();
        let name_start = name_start(path);
        let name = &path[name_start..];
        let mut marks = Vec::new();
        for term in &self.0 {
            let (start, text) = match term.field {
                Field::Path => (0, path),
                Field::RelativePath => {
                    let start = relative_start(row);
                    (start, &path[start..])
                }
                Field::Stem => (name_start, stem(name, row.flags.is_folder())),
                _ => (name_start, name),
            };
            marks.extend(term.find(text).iter().map(|at| start + at.start..start + at.end));
        }
        marks
    }
}

/// Where the part below the scope starts. A file list's row may have another system's separators.
fn relative_start(row: &Row) -> usize {
    let path = row.path.as_bytes();
    (0..row.depth)
        .fold(path.len() + 1, |start, _| name_start(&path[..start.saturating_sub(1)]))
        .min(path.len())
}

fn collect(filter: &Filter, terms: &mut Vec<Term>) {
    match filter {
        Filter::All(parts) | Filter::Any(parts) => parts.iter().for_each(|it| collect(it, terms)),
        Filter::Text(
            field @ (Field::Name | Field::Stem | Field::Path | Field::RelativePath),
            pattern,
        ) if terms.len() < MAX_TERMS => {
            terms.extend(Term::new(*field, pattern));
        }
        _ => {}
    }
}

impl Term {
    fn new(field: Field, pattern: &Pattern) -> Option<Term> {
        let (start, tokens, end) = match &pattern.shape {
            PatternKind::Glob { start, tokens, end, .. } => (start, tokens, end),
            PatternKind::Regex(source) => {
                let regex = RegexBuilder::new(source).case_insensitive(!pattern.case).build();
                return Some(Term { field, regex: regex.ok()?, folding: None });
            }
        };
        let folding = Folding { case: pattern.case, diacritics: pattern.diacritics };
        let mut source = format!("(?s){}", boundary(*start, "^"));
        for token in tokens {
            match token {
                GlobToken::Text(text) => {
                    let mut folded = Vec::new();
                    fold(text.as_bytes(), folding, &mut folded);
                    source += &format!("({})", regex::escape(&folded.to_str_lossy()));
                }
                GlobToken::One | GlobToken::Class { .. } => source += "[^/]",
                GlobToken::Run => source += "[^/]*?",
                GlobToken::Deep | GlobToken::Folders => source += ".*?",
            }
        }
        source += &boundary(*end, "$");
        Some(Term { field, regex: Regex::new(&source).ok()?, folding: Some(folding) })
    }

    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let Some(folding) = self.folding else {
            return self.regex.find(text).map(|found| found.range()).into_iter().collect();
        };
        // For each folded byte, the character on screen that it came from.
        let (mut folded, mut origins) = (Vec::new(), Vec::new());
        for (start, end, _) in text.grapheme_indices() {
            match &text[start..end] {
                b"\\" if self.field.is_path() => folded.push(b'/'),
                letter => fold(letter, folding, &mut folded),
            }
            origins.resize(folded.len(), start..end);
        }
        let Some(groups) = self.regex.captures(&folded) else { return Vec::new() };
        let groups = groups.iter().skip(1).flatten().filter(|group| !group.is_empty());
        groups.map(|group| origins[group.start()].start..origins[group.end() - 1].end).collect()
    }
}

fn boundary(anchor: Anchor, edge: &str) -> String {
    match anchor {
        Anchor::Free => String::new(),
        Anchor::Word => format!(r"(?:{edge}|[^\pL\pN])"),
        Anchor::Component => format!("(?:{edge}|/)"),
        Anchor::Edge => edge.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_term_is_marked_below_the_scope() {
        let pattern = Pattern::literal(Anchor::Free, "test", Anchor::Free);
        let highlighter = Highlighter::new(&Filter::Text(Field::RelativePath, pattern));
        for path in ["/a/latest/tests/x", r"C:\latest\tests\x"] {
            let row = Row { path: path.as_bytes().into(), depth: 2, ..Row::default() };
            assert_eq!(highlighter.marks(&row), vec![Range { start: 10, end: 14 }], "{path}");
        }
    }
}
