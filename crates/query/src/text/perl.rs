//! Translates a Perl-style regex for Rust's engines, where the two dialects disagree.

use std::iter::Peekable;
use std::str::Chars;

/// Unlike Rust's `\w`, Perl's takes no combining accent.
const WORD: &str = r"\p{L}\p{N}_";

pub(super) fn translate(pattern: &str) -> String {
    let mut out = String::with_capacity(pattern.len());
    let mut rest = pattern.chars().peekable();
    while let Some(c) = rest.next() {
        match c {
            // Ignoring case must not turn `\p{Lu}` into any letter.
            '\\' if matches!(rest.peek(), Some('p' | 'P')) => {
                out.push_str("(?-i:");
                escape(&mut rest, &mut out);
                out.push(')');
            }
            '\\' => escape(&mut rest, &mut out),
            '[' => class(&mut rest, &mut out),
            '{' if !is_repeat_count(rest.clone()) => out.push_str(r"\{"),
            _ => out.push(c),
        }
    }
    out
}

/// What follows a backslash.
fn escape(rest: &mut Peekable<Chars>, out: &mut String) {
    match rest.next() {
        Some('w') => out.extend(["[", WORD, "]"]),
        Some('W') => out.extend(["[^", WORD, "]"]),
        Some('h') => out.push_str(r"[\t\p{Zs}]"),
        Some('H') => out.push_str(r"[^\t\p{Zs}]"),
        Some('Q') => {
            while let Some(c) = rest.next() {
                if c == '\\' && rest.next_if_eq(&'E').is_some() {
                    break;
                }
                literal(c, out);
            }
        }
        Some(c) if !c.is_ascii_alphanumeric() => literal(c, out),
        Some(c) => {
            out.extend(['\\', c]);
            if matches!(c, 'p' | 'P' | 'x' | 'k' | 'g') && rest.peek() == Some(&'{') {
                copy_through('}', rest, out);
            } else if matches!(c, 'p' | 'P') {
                out.extend(rest.next());
            }
        }
        None => out.push('\\'),
    }
}

/// What follows a `[`. Classes do not nest, and `&&` and `~~` in them are not operators.
fn class(rest: &mut Peekable<Chars>, out: &mut String) {
    out.push('[');
    out.extend(rest.next_if_eq(&'^'));
    rest.next_if_eq(&']').into_iter().for_each(|c| literal(c, out));
    while let Some(c) = rest.next() {
        match c {
            ']' => return out.push(c),
            '\\' => escape(rest, out),
            '[' if rest.peek() == Some(&':') => {
                let mut name = String::from(c);
                copy_through(']', rest, &mut name);
                out.push_str(match name.as_str() {
                    "[:alpha:]" => r"[\p{L}]",
                    "[:alnum:]" => r"[\p{L}\p{N}]",
                    _ => &name,
                });
            }
            '[' | '&' | '~' => literal(c, out),
            // After a set such as `\w`, a hyphen starts no range.
            '-' if out.ends_with(']') || [r"\d", r"\s"].iter().any(|set| out.ends_with(set)) => {
                literal(c, out);
            }
            _ => out.push(c),
        }
    }
}

/// Whether what follows a `{` is as in `{2}` or `{2,5}`.
fn is_repeat_count(mut rest: Peekable<Chars>) -> bool {
    rest.next().is_some_and(|c| c.is_ascii_digit())
        && rest.find(|c| !c.is_ascii_digit() && *c != ',') == Some('}')
}

fn copy_through(end: char, rest: &mut Peekable<Chars>, out: &mut String) {
    out.extend(std::iter::from_fn(|| rest.next_if(|c| *c != end)));
    out.extend(rest.next());
}

fn literal(c: char, out: &mut String) {
    regex_syntax::escape_into(c.encode_utf8(&mut [0; 4]), out);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_do_in_perl() {
        for (pattern, matching, other) in [
            (r"^\w+$", "é_1", "e\u{301}"),
            (r"^[\w-.]+\W$", "a-b.c!", "a,b!"),
            (r"^\Qa.b\E\h\<", "a.b <", "axb <"),
            (r"^{a,b}x{2}", "{a,b}xx", "{a,b}x"),
            (r"^[][&&~~]+$", "[&~]", "a"),
            (r"(?i)^\p{Lu}\pN[[:alpha:]]", "É1é", "é1é"),
            (r"^[[:digit:]]\p{Hangul}\x{21}", "1한!", "a한!"),
        ] {
            let regex = regex::Regex::new(&translate(pattern)).unwrap();
            assert!(regex.is_match(matching) && !regex.is_match(other), "{pattern}");
        }
    }
}
