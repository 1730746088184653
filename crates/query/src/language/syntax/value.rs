//! Reads a term's value: its quotes, escapes, lists and braces.

use super::braces::{self, SourceChar};
use super::cursor::Cursor;
use super::{continuation, escapes, extglob, operators};
use crate::language::functions::keyword::Role;
use crate::language::values::comparison;
use crate::language::{Expr, Modifiers, QueryError, Term};

/// Reads the value at the cursor, and gives a term for each of its alternatives.
pub(super) fn read(cursor: &mut Cursor, term: &Term) -> Result<Vec<Expr>, QueryError> {
    let role = term.function.map(|function| function.role);
    let expands = role.is_none_or(Role::takes_globs)
        && !term.on.contains(Modifiers::REGEX)
        && !term.off.contains(Modifiers::WILDCARDS);
    let letters = read_letters(cursor, term, role, expands && cursor.is_everfind);
    let verbatim = letters.contains(&(';', false));
    let splits = verbatim && role.is_some_and(Role::takes_lists);
    let mut parts = Vec::new();
    for item in letters.split(|&letter| splits && letter == (';', true)) {
        let (values, is_glob) = if expands {
            expand(cursor, item)
                .map_err(|message| cursor.error(term.span.start..cursor.at, message))?
        } else {
            (vec![item.iter().map(|letter| letter.0).collect()], false)
        };
        let mut term = term.clone();
        if is_glob {
            term.on |= Modifiers::WILDCARDS;
        }
        for value in values {
            let verbatim = verbatim && value.contains(';');
            parts.push(cursor.term(Term { value, verbatim, ..term.clone() })?);
        }
    }
    Ok(parts)
}

/// The alternatives, and whether they are globs even without a wildcard.
fn expand(cursor: &Cursor, letters: &[SourceChar]) -> Result<(Vec<String>, bool), String> {
    if !cursor.is_everfind {
        return Ok((braces::expand(letters)?, false));
    }
    let extglob::Rewritten { letters, is_glob } = extglob::rewrite(letters)?;
    let values = braces::expand(&letters)?;
    let is_from_here = values.len() > 1 && values.iter().all(|it| it.starts_with("./"));
    Ok((values, is_glob || is_from_here))
}

/// In a `glob`, a bar between brackets and a space after a comma in braces do not end it.
fn read_letters(
    cursor: &mut Cursor,
    term: &Term,
    role: Option<Role>,
    glob: bool,
) -> Vec<SourceChar> {
    let lists_names = matches!(role, Some(Role::WholeNames));
    let is_regex = term.on.contains(Modifiers::REGEX);
    let is_code = is_regex || term.calls("content");
    let mut letters = Vec::new();
    let (mut quoted, mut brackets_end) = (false, 0);
    while let Some(next) = cursor.rest().chars().next() {
        let in_brackets = cursor.at < brackets_end;
        if glob && !quoted && !in_brackets {
            brackets_end = brackets_length(cursor.rest()).map_or(0, |length| cursor.at + length);
        }
        let ends = match next {
            '|' => !lists_names && !is_regex && !in_brackets,
            '&' => cursor.is_everfind && !is_code && cursor.rest().starts_with("&&"),
            '>' if letters.is_empty() && role.is_some_and(Role::compares) => false,
            ' ' if in_brackets && !quoted => {
                cursor.at += 1;
                continue;
            }
            _ => next.is_whitespace() || cursor.at_end_of_group(),
        };
        if ends && !quoted {
            match role.filter(|role| cursor.is_everfind && role.compares()) {
                Some(role) if join_continuation(cursor, role, &mut letters) => continue,
                _ => break,
            }
        }
        let escape = escapes::leading(cursor.rest(), quoted);
        cursor.at += escape.map_or(next.len_utf8(), |(_, length)| length);
        match (escape, next) {
            (None, '"') => quoted = !quoted,
            (None, '|') if in_brackets => letters.push((next, !quoted)),
            (None, '|') | (Some(('|', _)), _) if lists_names => letters.push((';', true)),
            (None, _) => letters.push((next, !quoted)),
            (Some((escaped, _)), _) => letters.push((escaped, escaped == ';')),
        }
    }
    letters
}

/// Skips the spaces here, if the word after them belongs to the value so far.
fn join_continuation(cursor: &mut Cursor, role: Role, letters: &mut Vec<SourceChar>) -> bool {
    let ahead = cursor.rest().trim_start();
    let word = ahead.split(|c: char| c.is_whitespace() || c == '|').next().unwrap_or_default();
    let value: String = letters.iter().map(|letter| letter.0).collect();
    let joins = ahead.len() < cursor.rest().len()
        && value.len() < comparison::MAX_LENGTH
        && continuation::continues(role, &value, word.trim_end_matches('>'));
    if joins {
        cursor.at += cursor.rest().len() - ahead.len();
        letters.extend((!value.is_empty() && matches!(role, Role::Date(_))).then_some((' ', true)));
    }
    joins
}

/// The length of the pair of brackets that `text` starts with, if they are part of one word.
fn brackets_length(text: &str) -> Option<usize> {
    let mut previous = ' ';
    let word =
        text.char_indices().take(extglob::MAX_BRACKETS_LENGTH).take_while(|&(_, character)| {
            let follows_comma = std::mem::replace(&mut previous, character) == ',';
            !character.is_whitespace()
                || (character == ' ' && follows_comma && text.starts_with('{'))
        });
    operators::closing(word)
}
