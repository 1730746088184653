//! Builds a pattern from a term's characters, wildcards and modifiers.

use crate::language::{Modifiers as M, Term};
use crate::{Anchor, Field, Filter, GlobToken, Pattern, PatternKind, Skipped};

pub(super) const SEPARATORS: [char; 2] = ['/', '\\'];

/// One character of a glob, or the wildcard that stands there.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Lexeme {
    Char(char),
    /// A character that a backslash made plain.
    Escaped(char),
    Star,
    Question,
    Class(GlobToken),
}

impl Lexeme {
    /// The character that it is, unless it is a wildcard.
    pub fn literal(&self) -> Option<char> {
        match self {
            Lexeme::Char(character) | Lexeme::Escaped(character) => Some(*character),
            _ => None,
        }
    }

    /// The character that was typed for it.
    pub fn written(&self) -> char {
        self.literal().unwrap_or(if *self == Lexeme::Star { '*' } else { '?' })
    }

    pub fn is_separator(&self) -> bool {
        matches!(self, Lexeme::Char('/' | '\\'))
    }
}

/// The lexemes of `text`, whose `*` and `?` are wildcards if it is `wild`.
pub(super) fn lexemes(text: &str, wild: bool) -> Vec<Lexeme> {
    let lexeme = |character| match character {
        '*' if wild => Lexeme::Star,
        '?' if wild => Lexeme::Question,
        _ => Lexeme::Char(character),
    };
    text.chars().map(lexeme).collect()
}

pub(super) fn has_wildcard(lexemes: &[Lexeme]) -> bool {
    lexemes.iter().any(|lexeme| lexeme.literal().is_none())
}

/// Whether the term is a pattern for the whole text.
pub(super) fn is_anchored(term: &Term, lexemes: &[Lexeme]) -> bool {
    (term.on.contains(M::WILDCARDS) || has_wildcard(lexemes)) && !term.off.contains(M::WHOLE)
}

/// Where a match of `lexemes` may start and end, under the term's modifiers.
pub(super) fn anchors(term: &Term, lexemes: &[Lexeme]) -> (Anchor, Anchor) {
    let anchored = is_anchored(term, lexemes);
    let anchor = |edge: M, word: M, outermost: Option<&Lexeme>| {
        // Punctuation at the end of plain text is its own boundary, but not in a function's value.
        let needs_boundary = term.function.is_some()
            || outermost.and_then(Lexeme::literal).is_some_and(char::is_alphanumeric);
        if anchored || term.on.intersects(edge | M::WHOLE) {
            Anchor::Edge
        } else if term.on.intersects(word | M::WHOLE_WORD) && needs_boundary {
            Anchor::Word
        } else {
            Anchor::Free
        }
    };
    (anchor(M::START, M::PREFIX, lexemes.first()), anchor(M::END, M::SUFFIX, lexemes.last()))
}

/// Matches `lexemes` against a field that is not a path.
pub(super) fn text(field: Field, term: &Term, lexemes: &[Lexeme]) -> Filter {
    let (start, end) = anchors(term, lexemes);
    filter(field, term, start, tokens(lexemes, false), end)
}

pub(super) fn filter(
    field: Field,
    term: &Term,
    start: Anchor,
    mut tokens: Vec<GlobToken>,
    end: Anchor,
) -> Filter {
    let mut skipped = Skipped::NOTHING;
    skipped.set(Skipped::PUNCTUATION, term.on.contains(M::IGNORE_PUNCTUATION));
    skipped.set(Skipped::WHITESPACE, term.on.contains(M::IGNORE_WHITESPACE));
    // The query's own are skipped too, unless they are all that it has.
    let counts = |it: char| !skipped.covers(it) || (it == '/' && field.is_path());
    for token in &mut tokens {
        match token {
            GlobToken::Text(text) if text.contains(counts) => text.retain(counts),
            _ => {}
        }
    }
    Filter::Text(field, pattern(term, PatternKind::Glob { start, tokens, end, skipped }))
}

pub(super) fn pattern(term: &Term, kind: PatternKind) -> Pattern {
    Pattern { kind, case: term.on.contains(M::CASE), diacritics: term.on.contains(M::DIACRITICS) }
}

/// Joins characters into texts, and stars into the wildcard that they spell.
pub(super) fn tokens(lexemes: &[Lexeme], is_path: bool) -> Vec<GlobToken> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(lexeme) = lexemes.get(at) {
        let starts_component = at == 0 || lexemes[at - 1].is_separator();
        let stars = lexemes[at..].iter().take_while(|lexeme| **lexeme == Lexeme::Star).count();
        at += stars.max(1);
        let token = match lexeme {
            Lexeme::Star if stars == 1 || !is_path => GlobToken::Run,
            Lexeme::Star
                if starts_component && at + 1 < lexemes.len() && lexemes[at].is_separator() =>
            {
                at += 1;
                GlobToken::Folders
            }
            Lexeme::Star => GlobToken::Deep,
            Lexeme::Question => GlobToken::One,
            Lexeme::Class(class) => class.clone(),
            Lexeme::Char(character) | Lexeme::Escaped(character) => {
                let character = if is_path && lexeme.is_separator() { '/' } else { *character };
                if let Some(GlobToken::Text(text)) = tokens.last_mut() {
                    text.push(character);
                    continue;
                }
                GlobToken::Text(character.into())
            }
        };
        tokens.push(token);
    }
    if tokens.is_empty() { vec![GlobToken::Text(String::new())] } else { tokens }
}
