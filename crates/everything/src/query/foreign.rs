//! Terms that only Everything understands. They pass through, as exactly one term each.

use everfind_query::language::{self, Keyword};
use everfind_query::{Field, Filter, GlobToken, Pattern, PatternKind};

use super::expr::{Bounds, Cost, Expr};
use super::quote;

const COMPARISONS: [&str; 7] = ["<=", ">=", "!=", "==", "<", ">", "="];

/// `term`, with its value quoted unless that is plainly a number or a date.
pub fn print(term: &str) -> Bounds {
    let mut value = term;
    while let Some((_, rest)) = split_function(value) {
        value = rest;
    }
    let functions = &term[..term.len() - value.len()];
    let compared = COMPARISONS.iter().find_map(|sign| Some((*sign, value.strip_prefix(sign)?)));
    let (sign, operand) = compared.unwrap_or(("", value));
    let is_plain = operand.chars().all(|c| c.is_alphanumeric() || "-./:;".contains(c));
    let quoted = if is_plain { operand.to_owned() } else { quote::text(&operand.replace('"', "")) };
    // A bracket with nothing to compare would open or close a group.
    let sign = if quoted.is_empty() { "" } else { sign };
    // What it costs is unknown, so it comes last.
    Bounds::exact(Expr::term(format!("{functions}{sign}{quoted}"), Cost::Contents))
}

/// Whether this is `ansicontent:` or another of Everything's own functions that read files.
pub fn is_foreign_content(filter: &Filter) -> bool {
    let reads_disk =
        |word| Keyword::named(word).is_some_and(|keyword| keyword.cost == language::Cost::Disk);
    matches!(filter, Filter::Foreign(term) if term.split(':').rev().skip(1).any(reads_disk))
}

/// Whether `filter` is a `foo:bar` that our language took for text.
pub fn is_unknown_function(filter: &Filter) -> bool {
    matches!(filter, Filter::Text(field, pattern) if unknown_function(*field, pattern).is_some())
}

/// The `foo:bar` that a pattern was made from. As text it could match nothing on Windows.
pub fn unknown_function(field: Field, pattern: &Pattern) -> Option<String> {
    let (Field::Name | Field::Path | Field::RelativePath, PatternKind::Glob { tokens, .. }) =
        (field, &pattern.kind)
    else {
        return None;
    };
    let GlobToken::Text(first) = tokens.first()? else { return None };
    let (name, _) = split_function(first)?;
    Keyword::named(name).is_none().then(|| super::glob::spell(tokens, field))
}

/// Splits `name:rest`, unless the name is a drive letter.
fn split_function(text: &str) -> Option<(&str, &str)> {
    text.split_once(':').filter(|(name, _)| {
        name.len() > 1
            && name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    })
}
