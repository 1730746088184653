//! The names of sort keys, for `sort:` and for every front end.

use std::str::FromStr;

use crate::language::error::excerpt;
use crate::language::functions::keyword::is_same_name;
use crate::{Sort, SortKey};

const KEYS: [(&[&str], SortKey); 10] = [
    (&["name"], SortKey::Name),
    (&["path"], SortKey::Path),
    (&["size"], SortKey::Size),
    (&["date-modified", "dm", "modified"], SortKey::Modified),
    (&["date-created", "dc", "created"], SortKey::Created),
    (&["date-accessed", "da", "accessed"], SortKey::Accessed),
    (&["extension", "ext"], SortKey::Extension),
    (&["attributes", "attrib"], SortKey::Attributes),
    (&["relevance"], SortKey::Relevance),
    (&["best"], SortKey::Best),
];

const FOREIGN: [&str; 5] =
    ["run-count", "date-run", "date-recently-changed", "filelist-filename", "type"];

/// Ignores case, `-` and `_`. The error is a sentence that lists the keys.
impl FromStr for SortKey {
    type Err = String;

    fn from_str(text: &str) -> Result<SortKey, String> {
        let is_named = |name: &&str| is_same_name(name, text);
        let own = KEYS.into_iter().find(|(names, _)| names.iter().any(is_named));
        let foreign = || FOREIGN.into_iter().find(is_named).map(|key| SortKey::Foreign(key.into()));
        own.map(|(_, key)| key).or_else(foreign).ok_or_else(|| {
            format!("`{}` is not a sort key; use one of {}", excerpt(text), key_names())
        })
    }
}

pub(crate) fn key_names() -> String {
    KEYS.map(|(names, _)| names[0]).join(", ")
}

/// Reads the value of `sort:`: a key, and perhaps a direction.
pub(crate) fn read(text: &str) -> Result<Sort, String> {
    let text = text.to_ascii_lowercase().replace(' ', "-");
    let directions = [("descending", true), ("ascending", false), ("desc", true), ("asc", false)];
    let directed = directions.iter().find_map(|(end, down)| Some((text.strip_suffix(end)?, *down)));
    let key: SortKey = directed.map_or(text.as_str(), |(key, _)| key).parse()?;
    Ok(Sort { descending: directed.map_or(key.descends_by_default(), |(_, down)| down), key })
}
