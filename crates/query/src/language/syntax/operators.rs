//! The operators of other search languages: `AND`, `OR`, `NOT`, `&&`, `||` and parentheses.
//!
//! Names hold such words and brackets too, so this module tells the two uses apart.

use crate::language::functions::table::leading_keyword;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    And,
    Or,
    Not,
}

const SPELLINGS: [(&str, Operator); 5] = [
    ("AND", Operator::And),
    ("&&", Operator::And),
    ("OR", Operator::Or),
    ("||", Operator::Or),
    ("NOT", Operator::Not),
];

/// The operator that stands at the start of `rest`, and its length. In lower case a word is an
/// operator only beside a function or a glob: `war and peace` is a title.
pub(super) fn leading(before: &str, rest: &str) -> Option<(Operator, usize)> {
    let (spelling, operator) = SPELLINGS.into_iter().find(|(spelling, _)| {
        rest.get(..spelling.len()).is_some_and(|word| word.eq_ignore_ascii_case(spelling))
    })?;
    let (word, after) = rest.split_at(spelling.len());
    let is_apart = after.chars().next().is_none_or(|c| c.is_whitespace() || "(<>".contains(c));
    let is_operator = if word == spelling {
        is_apart || !word.starts_with(char::is_alphabetic)
    } else {
        let (previous, next) =
            (before.split_whitespace().next_back(), after.split_whitespace().next());
        after.starts_with(char::is_whitespace)
            && match (operator, previous, next) {
                (Operator::Not, _, Some(next)) => is_function_or_glob(next),
                (_, Some(previous), Some(next)) => {
                    is_function_or_glob(next)
                        || (is_function_or_glob(previous) && !previous.contains("content:"))
                }
                _ => false,
            }
    };
    is_operator.then_some((operator, word.len()))
}

/// Whether `word` could be taken for an operator.
pub(super) fn is_operator_word(word: &str) -> bool {
    SPELLINGS.iter().any(|(spelling, _)| spelling.eq_ignore_ascii_case(word))
}

/// Whether the query is written with such operators, so that its parentheses group.
pub(super) fn are_used_in(query: &str) -> bool {
    let mut words = query.split('"').step_by(2).flat_map(|bare| bare.split([' ', '\t', '\n', '(']));
    words.any(|word| SPELLINGS.iter().any(|(spelling, _)| *spelling == word))
}

/// Whether the text between two parentheses is a query, and not part of a name like `(copy 2)`.
pub(super) fn is_query(inside: &str) -> bool {
    let mut words = inside.split_whitespace();
    inside.contains('|')
        || inside.contains("&&")
        || words.any(|word| word != "*" && is_function_or_glob(word))
}

fn is_function_or_glob(word: &str) -> bool {
    word.contains('*') || leading_keyword(word.trim_start_matches(['!', '(', '<'])).is_some()
}

/// Where the bracket at the start of `text` closes. Quoted brackets do not count.
pub(super) fn closing(text: impl Iterator<Item = (usize, char)>) -> Option<usize> {
    let mut text = text.peekable();
    let open = text.peek()?.1;
    let close = match open {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        _ => return None,
    };
    let (mut depth, mut quoted) = (0_usize, false);
    text.find_map(|(at, character)| {
        quoted ^= character == '"';
        depth += usize::from(character == open && !quoted);
        depth -= usize::from(character == close && !quoted);
        (depth == 0).then_some(at)
    })
}
