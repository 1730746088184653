//! What a pattern or a file type probably meant, when it is invalid or finds nothing.

use std::mem;

use everfind_content::lines::Pattern;
use everfind_query::escape::clipped;
use regex_syntax::ast::{self, ErrorKind};

use super::filter;

/// The characters that are escaped in one invalid regex.
const MAX_ESCAPES: usize = 32;

/// Another reading of a pattern.
pub struct Repair {
    pub pattern: Pattern,
    /// Says that it was used, and why.
    pub note: String,
}

/// The readings of an invalid regex, the likeliest first. None if it is only too large.
pub fn of_invalid(pattern: &Pattern, cause: &str) -> Vec<Repair> {
    let Some(regex) = sole_regex(pattern).filter(|it| regex_syntax::parse(it).is_err()) else {
        return Vec::new();
    };
    let note = |reading: &str| format!("The pattern is not a valid regex ({cause}), so {reading}.");
    let literal = Repair { pattern: as_literal(pattern), note: note("it was read as plain text") };
    let escaped = with_errors_escaped(regex.to_owned())
        .filter(|escaped| regex_syntax::parse(escaped).is_ok_and(|it| !is_literal(&it, regex)))
        .map(|escaped| Repair {
            note: note(&format!("it was read as `{}`", clipped(escaped.as_bytes()))),
            pattern: with_regex(pattern, escaped),
        });
    alternation(pattern).into_iter().chain([literal]).chain(escaped).collect()
}

/// Whether the regex is valid in other dialects, and uses what ripgrep's lacks.
pub fn is_unsupported(pattern: &Pattern) -> bool {
    let error = sole_regex(pattern).and_then(|regex| ast::parse::Parser::new().parse(regex).err());
    error.is_some_and(|error| {
        matches!(
            error.kind(),
            ErrorKind::UnsupportedLookAround | ErrorKind::UnsupportedBackreference
        )
    })
}

/// The readings of a valid regex that finds nothing, the likeliest first.
pub fn of_empty_result(pattern: &Pattern) -> Vec<Repair> {
    // In Claude Code's multiline mode, a dot matches a line break.
    let has_dot =
        |regex: &&str| pattern.multiline && (regex.contains(".*") || regex.contains(".+"));
    let dot_all = sole_regex(pattern).filter(has_dot).map(|regex| Repair {
        pattern: with_regex(pattern, format!("(?s){regex}")),
        note: "Nothing matched as written, so `.` also matched line breaks, as after `(?s)`."
            .to_owned(),
    });
    alternation(pattern).into_iter().chain(dot_all).collect()
}

/// The pattern as plain text, if it looks like code that was not escaped, as `items[0]` does.
pub fn unescaped_code(pattern: &Pattern) -> Option<Pattern> {
    let regex = sole_regex(pattern)?;
    let is_code = regex.trim_end_matches('$').contains(['(', '[', '$', '?', '+', '*'])
        && !regex.contains(['\\', '|', '^'])
        && !regex.contains(".*");
    is_code.then(|| as_literal(pattern))
}

/// Replaces each unknown type that is a language's other name, or one of its extensions. Returns a
/// note for each.
pub fn file_types(names: &mut [String]) -> Vec<String> {
    let types = if names.is_empty() { Vec::new() } else { filter::file_types() };
    let repair = |given: &mut String| {
        let name = given.trim_start_matches(['*', '.']).to_lowercase();
        let name = match name.as_str() {
            "javascript" => "js",
            "golang" => "go",
            "c++" => "cpp",
            "c#" => "csharp",
            "shell" => "sh",
            name => name,
        };
        let glob = format!("*.{name}");
        let fitting = types.iter().filter(|(it, globs)| it == name || globs.contains(&glob));
        let (known, _) = fitting.min_by_key(|(it, globs)| (it != name, globs.len()))?;
        let note = format!("The type `{}` was read as `{known}`.", clipped(given.as_bytes()));
        (mem::replace(given, known.clone()) != *known).then_some(note)
    };
    names.iter_mut().filter_map(repair).collect()
}

fn sole_regex(pattern: &Pattern) -> Option<&str> {
    match &pattern.alternatives[..] {
        [regex] if !pattern.literal && !pattern.invert => Some(regex),
        _ => None,
    }
}

fn with_regex(pattern: &Pattern, regex: String) -> Pattern {
    let mut pattern = pattern.clone();
    pattern.alternatives = vec![regex];
    pattern
}

fn as_literal(pattern: &Pattern) -> Pattern {
    let mut pattern = pattern.clone();
    pattern.literal = true;
    pattern
}

fn is_literal(regex: &regex_syntax::hir::Hir, text: &str) -> bool {
    *regex == regex_syntax::hir::Hir::literal(text.as_bytes())
}

/// grep's `a\|b`.
fn alternation(pattern: &Pattern) -> Option<Repair> {
    let regex = with_errors_escaped(from_basic_regex(sole_regex(pattern)?)?)?;
    let shown = clipped(regex.as_bytes());
    let note = format!("`\\|` is a plain bar here, so the pattern was read as `{shown}`.");
    Some(Repair { pattern: with_regex(pattern, regex), note })
}

/// A regex that has `\|`, in our dialect. Such regexes mix the two dialects, so parentheses, escaped
/// or not, are a group if they hold alternatives or are repeated, and are plain text otherwise.
fn from_basic_regex(regex: &str) -> Option<String> {
    let mut tokens = tokens(regex);
    tokens.contains(&r"\|").then_some(())?;
    // The parentheses that are still open, each with whether it holds a bar.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for at in 0..tokens.len() {
        match tokens[at] {
            r"\|" | "|" => {
                tokens[at] = "|";
                open.last_mut().into_iter().for_each(|(_, has_bar)| *has_bar = true);
            }
            "(" | r"\(" => {
                tokens[at] = r"\(";
                open.push((at, false));
            }
            ")" | r"\)" => {
                let is_repeated = matches!(tokens.get(at + 1), Some(&("?" | "*" | r"\?" | r"\+")));
                tokens[at] = match open.pop() {
                    Some((start, has_bar)) if has_bar || is_repeated => {
                        tokens[start] = "(";
                        ")"
                    }
                    _ => r"\)",
                };
            }
            token @ (r"\+" | r"\?") if at > 0 && is_repeatable(tokens[at - 1]) => {
                tokens[at] = &token[1..];
            }
            _ => {}
        }
    }
    Some(tokens.concat())
}

fn is_repeatable(token: &str) -> bool {
    matches!(token, ")" | "." | r"\w" | r"\s" | r"\S" | r"\d") || token.starts_with('[')
}

/// Its escapes, its classes in brackets, and its other characters.
fn tokens(mut regex: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = regex.chars().next() {
        let length = match first {
            '\\' => regex[1..].chars().next().map(char::len_utf8),
            '[' => regex.find(']').filter(|&end| !regex[..end].contains(r"\|")),
            _ => None,
        };
        let (token, rest) = regex.split_at(first.len_utf8() + length.unwrap_or(0));
        tokens.push(token);
        regex = rest;
    }
    tokens
}

/// The regex with a backslash before each character that makes it invalid. `None` if that does not
/// mend it, or if it would then match every line.
fn with_errors_escaped(mut regex: String) -> Option<String> {
    for _ in 0..MAX_ESCAPES {
        let Err(error) = ast::parse::Parser::new().parse(&regex) else {
            let shortest = regex_syntax::parse(&regex).ok()?.properties().minimum_len()?;
            return (shortest > 0).then_some(regex);
        };
        let start = error.span().start.offset;
        let at = match error.kind() {
            ErrorKind::GroupUnclosed
            | ErrorKind::GroupUnopened
            | ErrorKind::ClassUnclosed
            | ErrorKind::RepetitionMissing
            | ErrorKind::RepetitionCountUnclosed => start,
            ErrorKind::RepetitionCountDecimalEmpty => regex[..start].rfind('{')?,
            _ => return None,
        };
        regex.insert(at, '\\');
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn greps_alternation_is_read_in_our_dialect() {
        for (basic, meant) in [
            (r"a\|b", Some("a|b")),
            (r"get(\|set(", Some(r"get\(|set\(")),
            (r"get\(x\)\|set(x)", Some(r"get\(x\)|set\(x\)")),
            (r"\(get\|set\)_x", Some("(get|set)_x")),
            (r"(get\|set)_x", Some("(get|set)_x")),
            (r"v[0-9(]\+\|a\+b", Some(r"v[0-9(]+|a\+b")),
            (r"struct A {\|list[", Some(r"struct A \{|list\[")),
            (r"a\\|b", None),
            (r"a \|\| b", None),
        ] {
            let repair = alternation(&Pattern::new(basic));
            assert_eq!(repair.as_ref().and_then(|it| sole_regex(&it.pattern)), meant, "{basic}");
        }
    }
}
