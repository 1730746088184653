//! Turns text into a syntax tree.
//!
//! ```text
//! and   = or { whitespace or }
//! or    = unary { "|" unary }
//! unary = { "!" | modifier ":" } [ function ":" ] ( "<" and ">" | value )
//! ```

use std::ops::Range;

use super::braces::{self, Letter};
use super::keyword::Role;
use super::limits::{MAX_NESTING, MAX_QUERY_BYTES, Size};
use super::{Expr, Keyword, Modifiers, Options, QueryError, Syntax, Term, escapes};

/// Parses a query. Its values are checked later, by [`Syntax::resolve`].
pub fn parse(text: &str, options: &Options) -> Result<Syntax, QueryError> {
    if text.len() > MAX_QUERY_BYTES {
        let problem = format!("the query is longer than {MAX_QUERY_BYTES} bytes; split it up");
        return Err(QueryError::new(text, 0..text.len(), problem));
    }
    let mut around = Term::default();
    around.on.set(Modifiers::CASE, options.case);
    around.on.set(Modifiers::WHOLE_WORD, options.whole_word);
    around.on.set(Modifiers::PATH, options.match_path);
    around.on.set(Modifiers::DIACRITICS, options.diacritics);
    around.on.set(Modifiers::REGEX, options.regex);
    let mut parser = Parser { text, at: 0, depth: 0, in_group: false, size: Size::default() };
    let root = if options.regex { parser.operand(&around, true) } else { parser.and(&around) }?;
    Ok(Syntax { root, text: text.to_owned() })
}

/// The word before a colon at the start of `text`, if it is spelled as a keyword could be.
pub(super) fn leading_word(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'))?;
    text[end..].starts_with(':').then(|| &text[..end])
}

/// The keyword that `text` starts with, and its spelling there, from any `?` to the colon.
pub(super) fn leading_keyword(text: &str) -> Option<(&'static Keyword, &str)> {
    let written = &text[..=text.bytes().take(64).position(|byte| byte == b':')?];
    let name = &written[usize::from(written.starts_with('?'))..written.len() - 1];
    Some((Keyword::named(name.strip_suffix('*').unwrap_or(name))?, written))
}

const KINDS: Modifiers = Modifiers::FILE.union(Modifiers::FOLDER);

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    in_group: bool,
    size: Size,
}

/// In each method, `around` holds the modifiers and the function that the enclosing groups give.
impl<'a> Parser<'a> {
    fn and(&mut self, around: &Term) -> Result<Expr, QueryError> {
        let mut parts = Vec::new();
        while !self.skip_spaces_to_end() {
            parts.push(self.or(around)?);
        }
        Ok(all(parts))
    }

    fn or(&mut self, around: &Term) -> Result<Expr, QueryError> {
        let mut parts = Vec::new();
        let mut bar = self.at;
        loop {
            if self.skip_spaces_to_end() || self.rest().starts_with('|') {
                let problem = "this needs a term on each side, as in `main|lib`; \
                               to search for a bar, quote it: `\"|\"`";
                return Err(self.error(bar..bar + 1, problem));
            }
            parts.push(self.unary(around)?);
            self.skip_spaces_to_end();
            bar = self.at;
            if !self.eat('|') {
                return Ok(any(parts));
            }
        }
    }

    fn unary(&mut self, around: &Term) -> Result<Expr, QueryError> {
        let mut term = Term { span: self.at..self.at, ..around.clone() };
        let (mut negated, mut takes_the_rest) = (false, false);
        // In `file:!a` the kind is not negated.
        let mut kinds = Modifiers::empty();
        while !takes_the_rest {
            if self.eat('!') {
                negated = !negated;
                kinds |= term.on & KINDS;
                term.on -= KINDS;
                term.span.start += usize::from(term.span.start + 1 == self.at);
                continue;
            }
            let Some((keyword, written)) = leading_keyword(self.rest()) else { break };
            self.at += written.len();
            takes_the_rest = written.ends_with("*:");
            match keyword.role {
                Role::On(flag) => (term.on, term.off) = (term.on | flag, term.off - flag),
                Role::Off(flag) => (term.on, term.off) = (term.on - flag, term.off | flag),
                _ => {
                    term.function = Some(keyword);
                    break;
                }
            }
        }
        let operand = self.operand(&term, takes_the_rest)?;
        let mut parts = vec![if negated { not(operand) } else { operand }];
        if !kinds.is_empty() {
            parts.insert(0, self.term(Term { on: kinds, span: term.span, ..Term::default() })?);
        }
        Ok(all(parts))
    }

    fn operand(&mut self, term: &Term, takes_the_rest: bool) -> Result<Expr, QueryError> {
        let role = term.function.map(|function| function.role);
        let nests = self.rest().starts_with('<') || leading_keyword(self.rest()).is_some();
        match role {
            // What follows the colon is the next term.
            Some(Role::Switch(_)) => self.term(term.clone()),
            _ if takes_the_rest => {
                let value = self.rest().to_owned();
                self.at = self.text.len();
                self.term(Term { verbatim: value.contains(';'), value, ..term.clone() })
            }
            Some(Role::Related(_)) if nests => self.relative(term),
            _ if !role.is_some_and(Role::compares) && self.eat('<') => {
                let inner = self.nested(|parser| parser.and(term), true)?;
                self.eat('>');
                if inner == Expr::And(Vec::new()) { self.term(term.clone()) } else { Ok(inner) }
            }
            _ => self.value(term),
        }
    }

    fn relative(&mut self, term: &Term) -> Result<Expr, QueryError> {
        let around =
            Term { on: term.on - KINDS - Modifiers::PATH, off: term.off, ..Term::default() };
        let inner = self.nested(|parser| parser.unary(&around), false)?;
        let on = term.on & KINDS;
        let (value, relative) = (inner.to_string(), Some(Box::new(inner)));
        self.term(Term { on, off: Modifiers::empty(), value, relative, ..term.clone() })
    }

    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Expr, QueryError>,
        is_group: bool,
    ) -> Result<Expr, QueryError> {
        if self.depth == MAX_NESTING {
            let problem = format!("this nests deeper than {MAX_NESTING}; `a|b c` needs no group");
            return Err(self.error(self.at - 1..self.at, problem));
        }
        let outer = (self.depth, self.in_group);
        (self.depth, self.in_group) = (self.depth + 1, self.in_group || is_group);
        let inner = parse(self);
        (self.depth, self.in_group) = outer;
        inner
    }

    fn value(&mut self, term: &Term) -> Result<Expr, QueryError> {
        let role = term.function.map(|function| function.role);
        let letters = self.letters(term, role);
        let verbatim = letters.contains(&(';', false));
        let splits = verbatim && role.is_some_and(Role::takes_lists);
        let expands = role.is_none_or(Role::takes_globs)
            && !term.on.contains(Modifiers::REGEX)
            && !term.off.contains(Modifiers::WILDCARDS);
        let mut parts = Vec::new();
        for item in letters.split(|&letter| splits && letter == (';', true)) {
            let values = if expands {
                braces::expand(item).map_err(|why| self.error(term.span.start..self.at, why))?
            } else {
                vec![item.iter().map(|letter| letter.0).collect()]
            };
            for value in values {
                let verbatim = verbatim && value.contains(';');
                parts.push(self.term(Term { value, verbatim, ..term.clone() })?);
            }
        }
        Ok(any(parts))
    }

    fn letters(&mut self, term: &Term, role: Option<Role>) -> Vec<Letter> {
        let lists_names = matches!(role, Some(Role::WholeNames));
        let mut letters = Vec::new();
        let mut quoted = false;
        while let Some(next) = self.rest().chars().next() {
            let ends = match next {
                '|' => !lists_names && !term.on.contains(Modifiers::REGEX),
                '>' if letters.is_empty() && role.is_some_and(Role::compares) => false,
                _ => next.is_whitespace() || self.at_end_of_group(),
            };
            if ends && !quoted {
                break;
            }
            let escape = escapes::leading(self.rest(), quoted);
            self.at += escape.map_or(next.len_utf8(), |(_, length)| length);
            match (escape, next) {
                (None, '"') => quoted = !quoted,
                (None, '|') | (Some(('|', _)), _) if lists_names => letters.push((';', true)),
                (None, _) => letters.push((next, !quoted)),
                (Some((escaped, _)), _) => letters.push((escaped, escaped == ';')),
            }
        }
        letters
    }

    /// Ends `term` here, and counts it against the limits.
    fn term(&mut self, mut term: Term) -> Result<Expr, QueryError> {
        term.span.end = self.at;
        term.verbatim &= term.function.is_some_and(|function| function.role.takes_lists());
        self.size.add(&term).map_err(|problem| self.error(term.span.clone(), problem))?;
        Ok(Expr::Term(term))
    }

    /// A `>` with text straight after it is text itself.
    fn at_end_of_group(&self) -> bool {
        let after = self.rest().strip_prefix('>').filter(|_| self.in_group);
        after.is_some_and(|after| {
            after.chars().next().is_none_or(|c| c.is_whitespace() || matches!(c, '|' | '<' | '>'))
        })
    }

    /// Skips spaces, and tells whether the query or the open group ends here.
    fn skip_spaces_to_end(&mut self) -> bool {
        self.at = self.text.len() - self.rest().trim_start().len();
        self.rest().is_empty() || self.at_end_of_group()
    }

    fn eat(&mut self, character: char) -> bool {
        let found = self.rest().starts_with(character);
        self.at += usize::from(found);
        found
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn error(&self, span: Range<usize>, problem: impl Into<String>) -> QueryError {
        QueryError::new(self.text, span, problem)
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

/// The only part, or else `join` of them all.
pub(super) fn joined<T>(mut parts: Vec<T>, join: fn(Vec<T>) -> T) -> T {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}
