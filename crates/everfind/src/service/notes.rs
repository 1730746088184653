//! Puts into sentences how an answer may differ from the disk, and where its other matches lie.
//!
//! Names are untrusted, so each is escaped and cut short on its way into a sentence.

use std::path::MAIN_SEPARATOR;

use everfind_query::{Flags, Gap, Micros, RawPath, Row, Unread, Warning};

use super::Answer;
use crate::escape::{clipped, printable};

const MAX_WARNINGS: usize = 6;

/// A sentence for each caveat.
pub fn warnings(warnings: &[Warning]) -> Vec<String> {
    let mut notes: Vec<_> = warnings.iter().take(MAX_WARNINGS).map(warning).collect();
    if warnings.len() > MAX_WARNINGS {
        notes.push(format!("There are {} more such warnings.", warnings.len() - MAX_WARNINGS));
    }
    notes
}

fn warning(warning: &Warning) -> String {
    let name = |path: &RawPath| clipped(path.as_bytes());
    match warning {
        Warning::Gap { kind, count, examples } => {
            let (one, many) = match kind {
                Gap::Unreadable => ("folder could not be read", "folders could not be read"),
                Gap::Excluded => {
                    ("entry is excluded by config.toml", "entries are excluded by config.toml")
                }
                Gap::Skipped => (
                    "folder was skipped (a pseudo filesystem, snapshots or a cloud placeholder)",
                    "folders were skipped (pseudo filesystems, snapshots or cloud placeholders)",
                ),
            };
            let what = if *count == 1 { one } else { many };
            format!("{count} {what}, so matches there are missing: {}", sample(examples, *count))
        }
        Warning::Unread { reason, count, examples } => {
            let files = if *count == 1 { "file was" } else { "files were" };
            let (why, names) = (unread(*reason), sample(examples, *count));
            format!("{count} {files} not searched ({why}): {names}")
        }
        Warning::Indexing(path) => format!(
            "{} is still being indexed, so matches may be missing; ask again shortly, or narrow the scope.",
            name(path)
        ),
        Warning::Unchecked(path, time) => format!(
            "{} could not be checked for changes in time; it is shown as of {}.",
            name(path),
            moment(*time)
        ),
        Warning::Unplugged(path, time) => {
            format!(
                "The drive of {} is not mounted; it is shown as of {}.",
                name(path),
                moment(*time)
            )
        }
        Warning::Linked(path) => format!(
            "{} now lies behind a link; run `everfind index remove` on it, and then `index add`.",
            name(path)
        ),
        Warning::Absent(path) => format!("{} does not exist, so it was not searched.", name(path)),
        Warning::Unresponsive(path) => {
            format!("The mount at {} does not respond, so matches there are missing.", name(path))
        }
        Warning::OutOfTime => {
            "The search ran out of time, so the total is a lower bound; narrow it.".to_owned()
        }
        Warning::Other(sentence, _) => printable(sentence.as_bytes()).into_owned(),
    }
}

fn unread(reason: Unread) -> &'static str {
    match reason {
        Unread::Document => "everfind cannot read the text of PDF and Office documents",
        Unread::Encoding => "the text is neither UTF-8 nor UTF-16 with a byte order mark",
        Unread::TooLarge => "too large for this pattern; plain text has no such limit",
        Unread::Placeholder => "stored in the cloud, and not downloaded",
        Unread::Failed => "reading failed",
        Unread::Private => "private by everfind's settings",
        Unread::Inaccessible => "unreadable, or no regular file",
    }
}

/// The first few of `count` paths.
fn sample(examples: &[RawPath], count: u64) -> String {
    let mut names: Vec<_> = examples.iter().take(3).map(|path| clipped(path.as_bytes())).collect();
    names.extend((count > names.len() as u64).then(|| "...".to_owned()));
    names.join(", ")
}

fn moment(time: Micros) -> String {
    let time = jiff::Timestamp::from_microsecond(time).unwrap_or_default();
    format!("{time:.0}")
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
