//! Recognises the part of a size or a date that follows a space, as in `size:>100 mb`.

use crate::language::functions::keyword::Role;
use crate::language::values::{dates, sizes};

/// Whether `word` continues the `value` before it, and is not a term of its own.
pub(super) fn continues(role: Role, value: &str, word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    if value.is_empty() {
        return matches!(role, Role::Size | Role::Date(_) | Role::Number(_))
            && word.trim_start_matches(['<', '>', '=']).starts_with(is_digit);
    }
    // A range or a list may go on: `1 mb..2 mb`.
    let word = word.split(';').next().and_then(|it| it.split("..").next()).unwrap_or_default();
    match role {
        Role::Size => {
            let (unit, after) = word.split_once('-').unwrap_or((word, "0"));
            value.ends_with(is_digit) && sizes::unit(unit).is_some() && after.starts_with(is_digit)
        }
        Role::Date(_) => dates::continues(value, word),
        _ => false,
    }
}
