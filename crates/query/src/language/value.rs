//! Reads a term's value: its quotes, escapes, lists and braces.

use super::braces::{self, Letter};
use super::keyword::Role;
use super::parse::{Parser, any};
use super::{Expr, Modifiers, QueryError, Term, detached, escapes, operators, shell};

impl Parser<'_> {
    pub(super) fn value(&mut self, term: &Term) -> Result<Expr, QueryError> {
        let role = term.function.map(|function| function.role);
        let expands = role.is_none_or(Role::takes_globs)
            && !term.on.contains(Modifiers::REGEX)
            && !term.off.contains(Modifiers::WILDCARDS);
        let letters = self.letters(term, role, expands && self.is_own);
        let verbatim = letters.contains(&(';', false));
        let splits = verbatim && role.is_some_and(Role::takes_lists);
        let mut parts = Vec::new();
        for item in letters.split(|&letter| splits && letter == (';', true)) {
            let (values, is_glob) = if expands {
                self.expand(item).map_err(|why| self.error(term.span.start..self.at, why))?
            } else {
                (vec![item.iter().map(|letter| letter.0).collect()], false)
            };
            let mut term = term.clone();
            if is_glob {
                term.on |= Modifiers::WILDCARDS;
            }
            for value in values {
                let verbatim = verbatim && value.contains(';');
                parts.push(self.term(Term { value, verbatim, ..term.clone() })?);
            }
        }
        Ok(any(parts))
    }

    /// The alternatives, and whether they are globs even without a wildcard.
    fn expand(&self, letters: &[Letter]) -> Result<(Vec<String>, bool), String> {
        if !self.is_own {
            return Ok((braces::expand(letters)?, false));
        }
        let shell::Rewritten { letters, is_glob } = shell::rewrite(letters)?;
        let values = braces::expand(&letters)?;
        let is_from_here = values.len() > 1 && values.iter().all(|it| it.starts_with("./"));
        Ok((values, is_glob || is_from_here))
    }

    /// In a `glob`, a bar between brackets and a space after a comma in braces do not end it.
    fn letters(&mut self, term: &Term, role: Option<Role>, glob: bool) -> Vec<Letter> {
        let lists_names = matches!(role, Some(Role::WholeNames));
        let is_regex = term.on.contains(Modifiers::REGEX);
        let is_code = is_regex || term.calls("content");
        let mut letters = Vec::new();
        let (mut quoted, mut brackets_end) = (false, 0);
        while let Some(next) = self.rest().chars().next() {
            let in_brackets = self.at < brackets_end;
            if glob && !quoted && !in_brackets {
                brackets_end = brackets_length(self.rest()).map_or(0, |length| self.at + length);
            }
            let ends = match next {
                '|' => !lists_names && !is_regex && !in_brackets,
                '&' => self.is_own && !is_code && self.rest().starts_with("&&"),
                '>' if letters.is_empty() && role.is_some_and(Role::compares) => false,
                ' ' if in_brackets && !quoted => {
                    self.at += 1;
                    continue;
                }
                _ => next.is_whitespace() || self.at_end_of_group(),
            };
            if ends && !quoted {
                match role.filter(|role| self.is_own && role.compares()) {
                    Some(role) if self.join_detached(role, &mut letters) => continue,
                    _ => break,
                }
            }
            let escape = escapes::leading(self.rest(), quoted);
            self.at += escape.map_or(next.len_utf8(), |(_, length)| length);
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

    /// Passes over the spaces here, if the word after them belongs to the value so far.
    fn join_detached(&mut self, role: Role, letters: &mut Vec<Letter>) -> bool {
        let ahead = self.rest().trim_start();
        let word = ahead.split(|c: char| c.is_whitespace() || c == '|').next().unwrap_or_default();
        let value: String = letters.iter().map(|letter| letter.0).collect();
        let joins = ahead.len() < self.rest().len()
            && value.len() < super::compare::LONGEST
            && detached::continues(role, &value, word.trim_end_matches('>'));
        if joins {
            self.at += self.rest().len() - ahead.len();
            letters.extend(
                (!value.is_empty() && matches!(role, Role::Date(_))).then_some((' ', true)),
            );
        }
        joins
    }
}

/// The length of the pair of brackets that `text` starts with, if they are part of one word.
fn brackets_length(text: &str) -> Option<usize> {
    let mut previous = ' ';
    let word =
        text.char_indices().take(shell::MAX_BRACKETS_LENGTH).take_while(|&(_, character)| {
            let follows_comma = std::mem::replace(&mut previous, character) == ',';
            !character.is_whitespace()
                || (character == ' ' && follows_comma && text.starts_with('{'))
        });
    operators::closing(word)
}
