//! Builds a pattern from a term's characters, wildcards and modifiers.

use super::{Modifiers as M, Term};
use crate::{Anchor, Field, Filter, Pattern, Piece, Shape};

pub(super) const SEPARATORS: [char; 2] = ['/', '\\'];

/// One character of a glob, or the wildcard that stands there.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Char(char),
    /// A character that a backslash made plain.
    Escaped(char),
    Star,
    Question,
    Class(Piece),
}

impl Token {
    /// The character that it is, unless it is a wildcard.
    pub fn literal(&self) -> Option<char> {
        match self {
            Token::Char(character) | Token::Escaped(character) => Some(*character),
            _ => None,
        }
    }

    /// The character that was typed for it.
    pub fn written(&self) -> char {
        self.literal().unwrap_or(if *self == Token::Star { '*' } else { '?' })
    }

    pub fn is_separator(&self) -> bool {
        matches!(self, Token::Char('/' | '\\'))
    }
}

/// The tokens of `text`, whose `*` and `?` are wildcards if it is `wild`.
pub(super) fn tokens(text: &str, wild: bool) -> Vec<Token> {
    let token = |character| match character {
        '*' if wild => Token::Star,
        '?' if wild => Token::Question,
        _ => Token::Char(character),
    };
    text.chars().map(token).collect()
}

pub(super) fn has_wildcard(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.literal().is_none())
}

/// Whether the term is a pattern for the whole text.
pub(super) fn is_anchored(term: &Term, tokens: &[Token]) -> bool {
    (term.on.contains(M::WILDCARDS) || has_wildcard(tokens)) && !term.off.contains(M::WHOLE)
}

/// Where a match of `tokens` may start and end, under the term's modifiers.
pub(super) fn anchors(term: &Term, tokens: &[Token]) -> (Anchor, Anchor) {
    let anchored = is_anchored(term, tokens);
    let anchor = |edge: M, word: M, outermost: Option<&Token>| {
        // Punctuation at the end of plain text is its own boundary, but not in a function's value.
        let needs_boundary = term.function.is_some()
            || outermost.and_then(Token::literal).is_some_and(char::is_alphanumeric);
        if anchored || term.on.intersects(edge | M::WHOLE) {
            Anchor::Edge
        } else if term.on.intersects(word | M::WHOLE_WORD) && needs_boundary {
            Anchor::Word
        } else {
            Anchor::Free
        }
    };
    (anchor(M::START, M::PREFIX, tokens.first()), anchor(M::END, M::SUFFIX, tokens.last()))
}

/// Matches `tokens` against a field that is no path.
pub(super) fn text(field: Field, term: &Term, tokens: &[Token]) -> Filter {
    let (start, end) = anchors(term, tokens);
    filter(field, term, start, pieces(tokens, false), end)
}

pub(super) fn filter(
    field: Field,
    term: &Term,
    start: Anchor,
    pieces: Vec<Piece>,
    end: Anchor,
) -> Filter {
    let skip_punctuation = term.on.contains(M::IGNORE_PUNCTUATION);
    Filter::Text(field, pattern(term, Shape::Glob { start, pieces, end, skip_punctuation }))
}

pub(super) fn pattern(term: &Term, shape: Shape) -> Pattern {
    Pattern { shape, case: term.on.contains(M::CASE), diacritics: term.on.contains(M::DIACRITICS) }
}

/// Joins characters into texts, and stars into the wildcard that they spell.
pub(super) fn pieces(tokens: &[Token], is_path: bool) -> Vec<Piece> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        let starts_component = at == 0 || tokens[at - 1].is_separator();
        let stars = tokens[at..].iter().take_while(|token| **token == Token::Star).count();
        at += stars.max(1);
        let piece = match token {
            Token::Star if stars == 1 || !is_path => Piece::Run,
            Token::Star
                if starts_component && at + 1 < tokens.len() && tokens[at].is_separator() =>
            {
                at += 1;
                Piece::Folders
            }
            Token::Star => Piece::Deep,
            Token::Question => Piece::One,
            Token::Class(class) => class.clone(),
            Token::Char(character) | Token::Escaped(character) => {
                let character = if is_path && token.is_separator() { '/' } else { *character };
                if let Some(Piece::Text(text)) = pieces.last_mut() {
                    text.push(character);
                    continue;
                }
                Piece::Text(character.into())
            }
        };
        pieces.push(piece);
    }
    if pieces.is_empty() { vec![Piece::Text(String::new())] } else { pieces }
}
