//! Makes untrusted names safe to show.
//!
//! A file name may hold line breaks, terminal escapes, or characters that reorder or hide the
//! text around them. Shown through [`printable`], it stays one visible line. Inside a sentence it
//! is [`clipped`] too.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

const MAX_NAME_BYTES: usize = 240;

/// `text` with its control and invisible characters, and bytes that are not UTF-8, as escapes.
/// Borrowed if nothing had to change.
pub fn printable(text: &[u8]) -> Cow<'_, str> {
    escape(text, |c| c.is_control() || is_invisible(c))
}

/// A path, fit for a sentence.
pub fn shown(path: &Path) -> String {
    clipped(path.as_os_str().as_encoded_bytes())
}

/// Untrusted text, fit for a sentence.
pub fn clipped(text: &[u8]) -> String {
    elided(&printable(text), MAX_NAME_BYTES)
}

/// `text` with its middle left out if it is over `max` bytes.
pub fn elided(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(max / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - max / 2)..];
    format!("{head}...{tail}")
}

/// The first few items, and how many more there are.
pub fn list(items: impl ExactSizeIterator<Item = String>, max: usize) -> String {
    let more = items.len().saturating_sub(max);
    let text = items.take(max).collect::<Vec<_>>().join(", ");
    if more == 0 { text } else { format!("{text} and {more} more") }
}

/// `text` with only the bytes that are not UTF-8 as escapes. Borrowed if there are none.
pub fn unicode(text: &[u8]) -> Cow<'_, str> {
    escape(text, |_| false)
}

/// JSON text of the same value, with its invisible characters as JSON escapes.
pub fn visible_json(json: &str) -> Cow<'_, str> {
    escape(json.as_bytes(), |c| c.is_control() || is_invisible(c))
}

fn is_invisible(c: char) -> bool {
    use GeneralCategory::{Format, LineSeparator, ParagraphSeparator};
    !c.is_ascii()
        && matches!(
            CodePointMapData::<GeneralCategory>::new().get(c),
            Format | LineSeparator | ParagraphSeparator
        )
}

fn escape(text: &[u8], is_unsafe: impl Fn(char) -> bool) -> Cow<'_, str> {
    // Nearly every name is plain ASCII. With no early exit, this test compiles to vector code.
    let is_plain = text.iter().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if let Ok(text) = str::from_utf8(text)
        && (is_plain || !text.contains(&is_unsafe))
    {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 16);
    for chunk in text.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                _ if !is_unsafe(c) => safe.push(c),
                '\n' | '\r' | '\t' => safe.extend(c.escape_default()),
                _ => {
                    for unit in c.encode_utf16(&mut [0; 2]) {
                        let _ = write!(safe, "\\u{unit:04x}");
                    }
                }
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(safe, "\\x{byte:02x}");
        }
    }
    Cow::Owned(safe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_becomes_one_visible_line() {
        assert_eq!(printable("한글 é 😀".as_bytes()), "한글 é 😀");
        assert_eq!(printable(b"a\nb\x1b[31m\xff"), r"a\nb\u001b[31m\xff");
        assert_eq!(
            printable("\u{202e}\u{9b}\u{2028}\u{e0041}".as_bytes()),
            r"\u202e\u009b\u2028\udb40\udc41"
        );
    }

    #[test]
    fn escaped_json_parses_to_the_same_value() {
        let name = "a\u{202e}\n\u{7f}\\\u{e0041}한";
        let json = serde_json::to_string(name).unwrap();
        let visible = visible_json(&json);
        assert_eq!(visible, r#""a\u202e\n\u007f\\\udb40\udc41한""#);
        assert_eq!(serde_json::from_str::<String>(&visible).unwrap(), name);
    }
}
