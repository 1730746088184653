//! Bracket classes such as `[ch]`, `[!0-9]` and `[[:digit:]]`, and how they differ from the
//! brackets in names such as `[Group]` and `[...slug]`.

use std::ops::Range;

use regex_syntax::hir::{Class, HirKind};

use super::glob::Lexeme;
use crate::GlobToken;
use crate::language::error::excerpt;

/// Longer brackets are text.
const MAX_LENGTH: usize = 80;
/// More letters and digits than this are a word, unless they stand in alphabetical order.
const MAX_UNORDERED: usize = 3;

/// Brackets that are shaped like a class.
pub(super) struct Brackets {
    /// Their lexemes, both brackets included.
    pub span: Range<usize>,
    pub written: String,
    pub class: GlobToken,
}

/// The brackets in `lexemes` that could be classes. `case` says whether letter case must agree.
pub(super) fn find(lexemes: &[Lexeme], case: bool) -> Result<Vec<Brackets>, String> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < lexemes.len() {
        let mut length = 1;
        if lexemes[at] == Lexeme::Char('[') {
            let text: String = lexemes[at..].iter().take(MAX_LENGTH).map(Lexeme::written).collect();
            if let Some((written, class)) = leading(&text, case)? {
                length = written.chars().count();
                found.push(Brackets { span: at..at + length, written: written.into(), class });
            }
        }
        at += length;
    }
    Ok(found)
}

/// The class that `text` starts with, and its spelling.
fn leading(text: &str, case: bool) -> Result<Option<(&str, GlobToken)>, String> {
    if let Some((name, _)) = text.strip_prefix("[:").and_then(|rest| rest.split_once(":]"))
        && named(name, true).is_ok()
    {
        return Err(format!("a named class needs two pairs of brackets: `[[:{name}:]]`"));
    }
    let body = text[1..].strip_prefix(['!', '^']);
    let (negated, body) = (body.is_some(), body.unwrap_or(&text[1..]));
    let (mut ranges, mut singles, mut rest) = (Vec::new(), Vec::new(), body);
    let mut has_named = false;
    while !rest.starts_with(']') || rest.len() == body.len() {
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|it| it.split_once(":]")) {
            ranges.extend(named(name, case)?);
            (rest, has_named) = (after, true);
            continue;
        }
        let mut ahead = rest.chars();
        match (ahead.next(), ahead.next(), ahead.next()) {
            (None | Some('/' | '\\'), ..) => return Ok(None),
            (Some(first), Some('-'), Some(last)) if last != ']' => {
                if first > last || first.is_numeric() != last.is_numeric() {
                    return Ok(None);
                }
                ranges.push((first, last));
                rest = ahead.as_str();
            }
            (Some(single), ..) => {
                singles.push(single);
                rest = &rest[single.len_utf8()..];
            }
        }
    }
    if !negated && !has_named && is_word(&singles) {
        return Ok(None);
    }
    ranges.extend(singles.into_iter().map(|single| (single, single)));
    Ok(Some((&text[..=text.len() - rest.len()], GlobToken::Class { negated, ranges })))
}

/// `Group` and `...slug` are words; `ch`, `aeiou` and `AaBb` are lists of characters.
fn is_word(singles: &[char]) -> bool {
    let mut letters: Vec<_> = singles.iter().filter(|c| c.is_alphanumeric()).collect();
    letters.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    let repeats = (1..singles.len()).any(|at| singles[..at].contains(&singles[at]));
    let is_ordered = letters.is_sorted_by_key(|letter| letter.to_ascii_lowercase());
    singles.len() > MAX_UNORDERED && (repeats || (letters.len() > MAX_UNORDERED && !is_ordered))
}

/// The characters of a POSIX class.
fn named(name: &str, case: bool) -> Result<Vec<(char, char)>, String> {
    let regex = match name {
        "upper" | "lower" if !case => {
            return Err(
                "this class needs `case:`, since letter case is ignored by default; write \
                        `case:[[:upper:]]*`"
                    .into(),
            );
        }
        "upper" => r"\p{Uppercase}",
        "lower" => r"\p{Lowercase}",
        "alpha" => r"\p{Alphabetic}",
        "alnum" => r"[\p{Alphabetic}0-9]",
        "word" => r"[\p{Alphabetic}0-9_]",
        "print" => r"[^[:cntrl:]]",
        "graph" => r"[^[:cntrl:]\s]",
        "ascii" | "blank" | "cntrl" | "digit" | "punct" | "space" | "xdigit" => {
            &format!("[[:{name}:]]")
        }
        _ => "",
    };
    match regex_syntax::parse(regex).map(|hir| hir.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => {
            Ok(class.iter().map(|range| (range.start(), range.end())).collect())
        }
        _ => {
            Err(format!("there is no class `[:{}:]`; write one like `[[:digit:]]`", excerpt(name)))
        }
    }
}
