//! Escapes text for a query.
//!
//! Quotes are not enough. Even inside them, Everything 1.5 expands `%PATH%`, `&amp:`, `$name:` and
//! its preprocessor's `#lower:<A>`, so the characters that start those are written by number.

use std::fmt::Write;

/// `text` as one value. `*` and `?` stay wildcards wherever Everything has those.
pub fn text(text: &str) -> String {
    let last_colon = text.rfind(':').unwrap_or(0);
    let mut value = String::with_capacity(text.len() + 2);
    let mut in_quotes = false;
    for (at, letter) in text.char_indices() {
        let by_number = matches!(letter, '"' | '%' | '#')
            || (matches!(letter, '&' | '$') && at < last_colon)
            || letter.is_control();
        if by_number == in_quotes {
            value.push('"');
            in_quotes = !in_quotes;
        }
        if by_number {
            let _ = write!(value, "#{}:", u32::from(letter));
        } else {
            value.push(letter);
        }
    }
    value.extend(in_quotes.then_some('"'));
    value
}

/// A regex as one value. Risky characters become the regex's own hex escapes.
pub fn regex(regex: &str) -> String {
    let is_risky = |letter: char| matches!(letter, '"' | '%' | '#' | '&') || letter.is_control();
    let mut value = String::from('"');
    let mut letters = regex.chars();
    while let Some(letter) = letters.next() {
        let escaped = if letter == '\\' { letters.next() } else { None };
        let _ = match escaped.unwrap_or(letter) {
            risky if is_risky(risky) || escaped == Some('$') => {
                write!(value, r"\x{:02x}", u32::from(risky))
            }
            '$' if letters.clone().find(|next| !next.is_alphanumeric()) == Some(':') => {
                write!(value, r"\x24")
            }
            plain if escaped.is_some() => write!(value, r"\{plain}"),
            plain => write!(value, "{plain}"),
        };
    }
    value + "\""
}
