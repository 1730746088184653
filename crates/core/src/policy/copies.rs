//! The names that editors, file managers and people give to copies of a file.

use std::sync::LazyLock;

use everfind_query::{Field, Filter, Pattern, PatternKind, RawPath};
use regex::bytes::Regex;

/// What a copy's name adds, at its end or before its extension. Emacs puts `#` at both ends.
const MARK: &str = concat!(
    r"^#|[#~]$|\.~[0-9]+~$| ?\([0-9]+\)| (- )?copy( [0-9]+)?| \(copy\)| [0-9]+$|",
    r"[._-](bak|backup|old|orig|save|copy)[0-9]*\b|\.(sw[op]|tmp|[0-9]+)$",
);

/// The paths that the file at `path` may be a copy of. Most names give none.
pub fn originals(path: &RawPath) -> impl Iterator<Item = RawPath> {
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?i-u){MARK}")).expect("the pattern is valid"));
    let unmarked = |path: &RawPath| {
        let (bytes, name) = (path.as_bytes(), path.name());
        let folder = &bytes[..bytes.len() - name.len()];
        MARKS.is_match(name).then(|| [folder, &MARKS.replace_all(name, b"")].concat()[..].into())
    };
    // Marks pile up, as in `.env.1~`.
    std::iter::successors(unmarked(path), unmarked)
}

/// Matches the names that have [`originals`].
pub fn filter() -> Filter {
    let kind = PatternKind::Regex(MARK.to_owned());
    Filter::Text(Field::Name, Pattern { kind, case: false, diacritics: true })
}
