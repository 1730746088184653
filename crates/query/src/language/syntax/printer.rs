//! Prints a syntax tree as a query that parses to the same tree.

use std::fmt::{self, Display, Formatter, Write};

use super::{continuation, escapes, operators};
use crate::language::functions::keyword::Role;
use crate::language::functions::table::leading_keyword;
use crate::language::{Expr, KEYWORDS, Modifiers, Syntax, Term};

impl Display for Syntax {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Expr::And(parts) => parts.iter().enumerate().try_for_each(|(index, part)| {
                let Some(previous) = index.checked_sub(1).map(|index| &parts[index]) else {
                    return part.fmt(f);
                };
                f.write_char(' ')?;
                if would_continue(previous, part) { write!(f, "< {part} >") } else { part.fmt(f) }
            }),
            Expr::Or(parts) => {
                // An unspaced bar would become part of a regex or a file list before it.
                let takes_bars =
                    |term: &Term| term.on.contains(Modifiers::REGEX) || term.calls("filelist");
                let bar =
                    if self.terms().iter().any(|(term, _)| takes_bars(term)) { " | " } else { "|" };
                parts.iter().enumerate().try_for_each(|(index, part)| {
                    f.write_str(if index > 0 { bar } else { "" })?;
                    operand(part, f)
                })
            }
            Expr::Not(inner) => {
                f.write_char('!')?;
                operand(inner, f)
            }
            Expr::Term(term) => term.fmt(f),
        }
    }
}

/// Whether `next` would be read as the rest of a value, as the unit is in `size:>1 mb`.
fn would_continue(previous: &Expr, next: &Expr) -> bool {
    let Some((last, _)) = previous.terms().pop() else { return false };
    last.function.is_some_and(|function| {
        let text = next.to_string();
        let word = text.split([' ', '|']).next().unwrap_or_default();
        continuation::continues(function.role, &last.value, word.trim_end_matches('>'))
    })
}

fn operand(expr: &Expr, f: &mut Formatter<'_>) -> fmt::Result {
    if matches!(expr, Expr::Term(_) | Expr::Not(_)) {
        return expr.fmt(f);
    }
    group(expr, f)
}

fn group(expr: &Expr, f: &mut Formatter<'_>) -> fmt::Result {
    // Straight after a colon, a closing bracket could be read as a comparison.
    let inner = expr.to_string();
    // After an empty value, so could an opening one before a digit.
    let start =
        if inner.starts_with(|c: char| c.is_ascii_digit() || "<=".contains(c)) { " " } else { "" };
    write!(f, "<{start}{inner}{}>", if inner.ends_with(':') { " " } else { "" })
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let modifiers = KEYWORDS.iter().filter(|keyword| match keyword.role {
            Role::On(flag) => self.on.contains(flag),
            Role::Off(flag) => self.off.contains(flag),
            _ => false,
        });
        for keyword in modifiers.chain(self.function) {
            write!(f, "{}:", keyword.name())?;
        }
        if let Some(relative) = &self.relative {
            return group(relative, f);
        }
        let is_blank = self.function.is_none() && (self.on | self.off).is_empty();
        if self.value.is_empty() && is_blank {
            return f.write_str("\"\"");
        }
        let compares = self.function.is_some_and(|function| function.role.compares());
        let is_list = self.function.is_some_and(|function| function.role.takes_lists());
        let items = self.value.split(|c| c == ';' && is_list && !self.verbatim);
        for (index, item) in items.enumerate() {
            let operand = item.strip_prefix(['<', '>']).filter(|_| compares && index == 0);
            let operand = operand.unwrap_or(item);
            write!(
                f,
                "{}{}",
                if index > 0 { ";" } else { "" },
                &item[..item.len() - operand.len()]
            )?;
            if self.verbatim || needs_quotes(operand, self.function.is_none()) {
                quote(operand, f)?;
            } else {
                f.write_str(operand)?;
            }
        }
        Ok(())
    }
}

fn needs_quotes(value: &str, starts_the_term: bool) -> bool {
    let is_unclosed = |(at, _)| operators::closing(value[at..].char_indices().take(64)).is_none();
    (starts_the_term
        && (value.starts_with('!')
            || operators::is_operator_word(value.split('(').next().unwrap_or(value))))
        || value.starts_with('(')
        || value.contains("&&")
        || value.match_indices(['(', '[']).any(is_unclosed)
        || value.contains(|c: char| c.is_whitespace() || matches!(c, '|' | '<' | '>' | '"' | '{'))
        || leading_keyword(value).is_some()
        || value.char_indices().any(|(at, _)| escapes::leading(&value[at..], false).is_some())
}

fn quote(value: &str, f: &mut Formatter<'_>) -> fmt::Result {
    f.write_char('"')?;
    for (at, character) in value.char_indices() {
        match character {
            '"' => f.write_str("&quot:")?,
            '&' if escapes::leading(&value[at..], true).is_some() => f.write_str("&amp:")?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}
