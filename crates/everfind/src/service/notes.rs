//! Puts into sentences how an answer may differ from the disk, and where its other matches lie.
//!
//! Names are untrusted, so each is escaped and cut short on its way into a sentence.

use std::path::MAIN_SEPARATOR;

use everfind_query::{Flags, RawPath, Row, Warning};

use super::Answer;
use crate::escape::clipped;

const MAX_WARNINGS: usize = 6;

/// A sentence for each caveat.
pub fn warnings(warnings: &[Warning]) -> Vec<String> {
    let mut notes: Vec<_> = warnings.iter().take(MAX_WARNINGS).map(Warning::to_string).collect();
    if warnings.len() > MAX_WARNINGS {
        notes.push(format!("There are {} more such warnings.", warnings.len() - MAX_WARNINGS));
    }
    notes
}

/// The note on a `word:` that was searched as text.
pub fn unknown_function(word: &str) -> String {
    format!("`{}:` is no function, so it was searched as literal text.", clipped(word.as_bytes()))
}

/// Where the matches lie that follow the first page, `shown`, if that helps to narrow the search.
pub fn rest(answer: &Answer, shown: &[Row]) -> Option<String> {
    let facets = answer.facets.as_ref().filter(|_| answer.offset == 0)?;
    let rest = answer.total.checked_sub(shown.len() as u64).filter(|&rest| rest > 0)?;
    let unshown = |all: u64, test: &dyn Fn(&Row) -> bool| {
        all.saturating_sub(shown.iter().filter(|row| test(row)).count() as u64)
    };
    let marks = |row: &Row| row.flags & Flags::OUTSIDE_PROJECT;
    let vendored = unshown(facets.vendored, &|row| marks(row).contains(Flags::VENDORED));
    let ignored = unshown(facets.ignored, &|row| marks(row) == Flags::IGNORED);

    let mut parts = Vec::new();
    parts.extend((vendored > 0).then(|| format!("{vendored} vendored")));
    parts.extend((ignored > 0).then(|| format!("{ignored} ignored")));
    let crowded = facets.crowded.as_ref().map(|(folder, all)| {
        let count = unshown(*all, &|row| row.path.below(folder).is_some_and(|way| !way.is_empty()));
        (count, format!("{}{MAIN_SEPARATOR} {count}", relative(folder, &answer.scopes)))
    });
    let marked = parts.join(", ");
    let hint = "(drop them with project:)";
    let places = match crowded.filter(|(count, _)| *count > 0) {
        None if marked.is_empty() => return None,
        None => format!("{marked} {hint}"),
        Some((_, folder)) if marked.is_empty() => folder,
        Some((count, folder)) if count > vendored + ignored => format!("{folder}, {marked} {hint}"),
        Some((_, folder)) => format!("{marked}, {folder} {hint}"),
    };
    Some(format!("+{rest}: {places}"))
}

/// A path from the scope down, if there is just one scope.
pub fn relative(path: &RawPath, scopes: &[RawPath]) -> String {
    match scopes {
        [scope] => clipped(path.below(scope).unwrap_or(path.as_bytes())),
        _ => clipped(path.as_bytes()),
    }
}
