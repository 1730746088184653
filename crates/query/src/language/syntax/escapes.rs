//! Character escapes: `#38:`, `#x26:`, `&amp:` and a shell's `\ `.

use std::borrow::Cow;

use crate::language::Lookup;
use crate::{Anchor, Field, Filter, Pattern};

const NAMED: [(&str, char); 8] = [
    ("sp", ' '),
    ("vert", '|'),
    ("excl", '!'),
    ("lt", '<'),
    ("gt", '>'),
    ("quot", '"'),
    ("amp", '&'),
    ("apos", '\''),
];

/// The character that `text` starts by escaping, and the escape's length. Only named escapes
/// work inside quotes.
pub(crate) fn leading(text: &str, quoted: bool) -> Option<(char, usize)> {
    let body = text.strip_prefix(|first| first == '&' || (first == '#' && !quoted))?;
    let name = &body[..body.bytes().take(10).position(|byte| byte == b':')?];
    let character = if text.starts_with('&') {
        NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1
    } else {
        let (digits, radix) = name.strip_prefix(['x', 'X']).map_or((name, 10), |hex| (hex, 16));
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
    };
    Some((character, name.len() + 2))
}

/// The query with a quoted space for each `\ ` that joins two parts of a name in scope, as it does
/// in a shell. Any other is a separator at the end of a term, as in `src\ main`.
pub fn quote_escaped_spaces<'a>(query: &'a str, lookup: &dyn Lookup) -> Cow<'a, str> {
    const MAX_PROBES: usize = 16;
    let ends_text = |c: char| c.is_whitespace() || r#"/\*?"|<>:!{},[]"#.contains(c);
    let (mut joined, mut done) = (String::new(), 0);
    for (at, escape) in query.match_indices(r"\ ").take(MAX_PROBES) {
        let (before, after) = (&query[..at], &query[at + escape.len()..]);
        let head = before.rsplit(ends_text).next().unwrap_or_default();
        let tail = after.trim_start_matches('\\').split(ends_text).next().unwrap_or_default();
        let text = Pattern::literal(Anchor::Free, &format!("{head} {tail}"), Anchor::Free);
        let is_quoted = before.matches('"').count() % 2 == 1;
        if !is_quoted
            && head.len() + tail.len() > 0
            && lookup.has_match(&Filter::Text(Field::Name, text))
        {
            joined.extend([&query[done..at], "\" \""]);
            done = at + escape.len();
        }
    }
    if done == 0 { query.into() } else { (joined + &query[done..]).into() }
}
