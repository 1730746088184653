//! Turns text into a syntax tree.
//!
//! ```text
//! and   = or { ( whitespace | "AND" ) or }
//! or    = unary { ( "|" | "OR" ) unary }
//! unary = { "NOT" } { "!" | modifier ":" } [ function ":" ] ( "<" and ">" | "(" and ")" | value )
//! ```

use std::ops::Range;

use super::cursor::Cursor;
use super::operators::{self, Operator};
use super::{extglob, value};
use crate::language::functions::keyword::Role;
use crate::language::functions::table::leading_keyword;
use crate::language::limits::{MAX_NESTING, MAX_QUERY_BYTES};
use crate::language::{Dialect, Expr, Modifiers, Options, QueryError, Syntax, Term};
use crate::model::joined;

/// Parses a query. Its values are checked later, by [`Syntax::resolve`].
pub fn parse(text: &str, options: &Options) -> Result<Syntax, QueryError> {
    if text.len() > MAX_QUERY_BYTES {
        let message = format!("the query is longer than {MAX_QUERY_BYTES} bytes; split it up");
        return Err(QueryError::new(text, 0..text.len(), message));
    }
    let mut inherited = Term::default();
    inherited.on.set(Modifiers::CASE, options.case);
    inherited.on.set(Modifiers::WHOLE_WORD, options.whole_word);
    inherited.on.set(Modifiers::PATH, options.match_path);
    inherited.on.set(Modifiers::DIACRITICS, options.diacritics);
    inherited.on.set(Modifiers::REGEX, options.regex);
    let cursor = Cursor::new(text, options.dialect == Dialect::Everfind);
    let mut parser = Parser { cursor, uses_words: operators::are_used_in(text), depth: 0 };
    let root =
        if options.regex { parser.operand(&inherited, true) } else { parser.and(&inherited) }?;
    Ok(Syntax { root, text: text.to_owned(), dialect: options.dialect })
}

const KINDS: Modifiers = Modifiers::FILE.union(Modifiers::FOLDER);

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// The query has `AND`, `OR` or the like.
    uses_words: bool,
    depth: usize,
}

/// In each method, `inherited` holds the modifiers and the function that the enclosing groups give.
impl Parser<'_> {
    fn and(&mut self, inherited: &Term) -> Result<Expr, QueryError> {
        let mut parts = Vec::new();
        let (mut has_and_word, mut or_word) = (false, None);
        while !self.cursor.skip_spaces_to_end() {
            if let Some(word) = self.eat_word(Operator::And) {
                if parts.is_empty() || !self.at_operand() {
                    return Err(self.missing_operand(word));
                }
                has_and_word = true;
            }
            parts.push(self.or(inherited, &mut or_word)?);
        }
        match or_word.filter(|_| has_and_word) {
            // Here OR binds tighter, but in most languages that have these words AND does.
            Some(word) => Err(self.cursor.error(
                word,
                "mixing AND and OR is ambiguous; add parentheses, as in \
                 `a AND (b OR c)` or `(a AND b) OR c`",
            )),
            None => Ok(all(parts)),
        }
    }

    /// Sets `or_word` if the alternatives are joined by a word.
    fn or(
        &mut self,
        inherited: &Term,
        or_word: &mut Option<Range<usize>>,
    ) -> Result<Expr, QueryError> {
        let mut parts = Vec::new();
        let mut operator = None;
        loop {
            if !self.at_operand() {
                let length = self.word().map_or(1, |(_, length)| length);
                return Err(self
                    .missing_operand(operator.unwrap_or(self.cursor.at..self.cursor.at + length)));
            }
            parts.push(self.negation(inherited)?);
            self.cursor.skip_spaces_to_end();
            operator = self.eat_word(Operator::Or);
            if operator.is_some() {
                or_word.clone_from(&operator);
            } else if self.cursor.eat('|') {
                operator = Some(self.cursor.at - 1..self.cursor.at);
            } else {
                return Ok(any(parts));
            }
        }
    }

    fn negation(&mut self, inherited: &Term) -> Result<Expr, QueryError> {
        let mut negated = false;
        while let Some(word) = self.eat_word(Operator::Not) {
            if !self.at_operand() {
                return Err(self.missing_operand(word));
            }
            negated = !negated;
        }
        self.unary(inherited, negated)
    }

    fn unary(&mut self, inherited: &Term, after_not: bool) -> Result<Expr, QueryError> {
        let mut term = Term { span: self.cursor.at..self.cursor.at, ..inherited.clone() };
        let (mut negated, mut takes_the_rest) = (after_not, false);
        // In `file:!a` the kind is not negated.
        let mut kinds = if after_not { term.on & KINDS } else { Modifiers::empty() };
        term.on -= kinds;
        while !takes_the_rest {
            // Keyword names ignore `-`, so without this `-ext:js` would mean `ext:js`.
            let has_minus = self.cursor.is_everfind
                && self.cursor.rest().starts_with('-')
                && leading_keyword(self.cursor.rest()).is_some();
            if self.cursor.eat('!') || (has_minus && self.cursor.eat('-')) {
                negated = !negated;
                kinds |= term.on & KINDS;
                term.on -= KINDS;
                term.span.start += usize::from(term.span.start + 1 == self.cursor.at);
                continue;
            }
            let Some((keyword, written)) = leading_keyword(self.cursor.rest()) else { break };
            self.cursor.at += written.len();
            takes_the_rest = written.ends_with("*:");
            match keyword.role {
                Role::On(flag) => (term.on, term.off) = (term.on | flag, term.off - flag),
                Role::Off(flag) => (term.on, term.off) = (term.on - flag, term.off | flag),
                Role::Hint => {}
                _ => {
                    term.function = Some(keyword);
                    break;
                }
            }
        }
        let operand = self.operand(&term, takes_the_rest)?;
        let mut parts = vec![if negated { not(operand) } else { operand }];
        if !kinds.is_empty() {
            parts.insert(
                0,
                self.cursor.term(Term { on: kinds, span: term.span, ..Term::default() })?,
            );
        }
        Ok(all(parts))
    }

    fn operand(&mut self, term: &Term, takes_the_rest: bool) -> Result<Expr, QueryError> {
        let role = term.function.map(|function| function.role);
        let nests =
            self.cursor.rest().starts_with('<') || leading_keyword(self.cursor.rest()).is_some();
        match role {
            // What follows the colon is the next term.
            Some(Role::Switch(_)) => self.cursor.term(term.clone()),
            _ if takes_the_rest => {
                let value = self.cursor.rest().to_owned();
                self.cursor.at = self.cursor.text.len();
                self.cursor.term(Term { verbatim: value.contains(';'), value, ..term.clone() })
            }
            Some(Role::Related(_)) if nests => self.relative(term),
            _ if !role.is_some_and(Role::compares) && self.cursor.eat('<') => {
                let inner = self.nested(|parser| parser.and(term), true)?;
                self.cursor.eat('>');
                if inner == Expr::And(Vec::new()) {
                    self.cursor.term(term.clone())
                } else {
                    Ok(inner)
                }
            }
            _ => match self.parentheses(term)? {
                Some(group) => Ok(group),
                None => value::read(&mut self.cursor, term).map(any),
            },
        }
    }

    /// The group that starts here, unless its parentheses are part of a name.
    fn parentheses(&mut self, term: &Term) -> Result<Option<Expr>, QueryError> {
        let rest = self.cursor.rest();
        let is_text = term.on.contains(Modifiers::REGEX) || term.off.contains(Modifiers::WILDCARDS);
        if !self.cursor.is_everfind || is_text || !rest.starts_with('(') {
            return Ok(None);
        }
        let before = self.cursor.text[..self.cursor.at].trim_end();
        let Some(length) = operators::closing(rest.char_indices()) else {
            if self.uses_words && term.function.is_none() {
                let message =
                    "this parenthesis is never closed; to search for it, quote it: `\"(\"`";
                return Err(self.cursor.error(self.cursor.at..self.cursor.at + 1, message));
            }
            return Ok(None);
        };
        let (inside, after) = (&rest[1..length], &rest[length + 1..]);
        let tail = after.split(|c: char| c.is_whitespace() || "|>&".contains(c)).next();
        if let Some(tail) = tail.filter(|tail| !tail.is_empty()) {
            if !self.cursor.text[..self.cursor.at].ends_with('!')
                || tail.starts_with(['/', '\\']) && !operators::is_query(inside)
            {
                return Ok(None);
            }
            let list = if inside.contains('|') {
                &format!("{{{}}}", inside.replace('|', ","))
            } else {
                inside
            };
            let span = self.cursor.at - 1..self.cursor.at + length + 1 + tail.len();
            return Err(self.cursor.error(span, extglob::unsupported('!', "", list, tail)));
        }
        let is_beside_operator =
            before.ends_with(['|', '!']) || after.trim_start().starts_with('|');
        let is_group = match term.function {
            Some(_) => inside.contains('|') || operators::are_used_in(inside),
            None => {
                self.uses_words
                    || operators::is_query(inside)
                    || (is_beside_operator && inside.contains(' '))
            }
        };
        if !is_group || inside.trim().is_empty() {
            return Ok(None);
        }
        let whole = self.cursor.text;
        self.cursor.text = &whole[..self.cursor.at + length];
        self.cursor.at += 1;
        let inner = self.nested(
            |parser| {
                parser.cursor.in_group = false;
                parser.and(term)
            },
            false,
        );
        (self.cursor.text, self.cursor.at) = (whole, self.cursor.text.len() + 1);
        inner.map(Some)
    }

    fn relative(&mut self, term: &Term) -> Result<Expr, QueryError> {
        let inherited =
            Term { on: term.on - KINDS - Modifiers::PATH, off: term.off, ..Term::default() };
        let inner = self.nested(|parser| parser.unary(&inherited, false), false)?;
        let on = term.on & KINDS;
        let (value, relative) = (inner.to_string(), Some(Box::new(inner)));
        self.cursor.term(Term { on, off: Modifiers::empty(), value, relative, ..term.clone() })
    }

    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Expr, QueryError>,
        is_group: bool,
    ) -> Result<Expr, QueryError> {
        if self.depth == MAX_NESTING {
            let message = format!(
                "the query nests deeper than {MAX_NESTING} levels; \
                 remove some groups (`a|b c` needs none)"
            );
            return Err(self.cursor.error(self.cursor.at - 1..self.cursor.at, message));
        }
        let outer = (self.depth, self.cursor.in_group);
        (self.depth, self.cursor.in_group) = (self.depth + 1, self.cursor.in_group || is_group);
        let inner = parse(self);
        (self.depth, self.cursor.in_group) = outer;
        inner
    }

    /// Skips spaces, and tells whether a term can start here.
    fn at_operand(&mut self) -> bool {
        !self.cursor.skip_spaces_to_end()
            && !self.cursor.rest().starts_with('|')
            && self.word().is_none_or(|(operator, _)| operator == Operator::Not)
    }

    /// The `AND`, `OR` or the like that stands here, and its length.
    fn word(&self) -> Option<(Operator, usize)> {
        operators::leading(&self.cursor.text[..self.cursor.at], self.cursor.rest())
            .filter(|_| self.cursor.is_everfind)
    }

    fn eat_word(&mut self, wanted: Operator) -> Option<Range<usize>> {
        let (_, length) = self.word().filter(|(operator, _)| *operator == wanted)?;
        self.cursor.at += length;
        Some(self.cursor.at - length..self.cursor.at)
    }

    fn missing_operand(&self, operator: Range<usize>) -> QueryError {
        let word = &self.cursor.text[operator.clone()];
        let needs = match word {
            "|" | "||" => format!("on each side, as in `main{word}lib`"),
            _ if word.eq_ignore_ascii_case("NOT") => "after it, as in `main NOT test`".to_owned(),
            _ => format!("on each side, as in `main {word} lib`"),
        };
        let message =
            format!("this needs a term {needs}; to search for it, quote it: `\"{word}\"`");
        self.cursor.error(operator, message)
    }
}

fn all(parts: Vec<Expr>) -> Expr {
    let parts = parts.into_iter().flat_map(|part| match part {
        Expr::And(inner) => inner,
        other => vec![other],
    });
    joined(parts.collect(), Expr::And)
}

fn any(parts: Vec<Expr>) -> Expr {
    let parts = parts.into_iter().flat_map(|part| match part {
        Expr::Or(inner) => inner,
        other => vec![other],
    });
    joined(parts.collect(), Expr::Or)
}

fn not(inner: Expr) -> Expr {
    match inner {
        Expr::Not(positive) => *positive,
        other => Expr::Not(Box::new(other)),
    }
}
