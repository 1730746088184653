//! The text form of an answer: the total, the notes, the common folder once, then a line a row.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::MAIN_SEPARATOR;

use everfind_core::{Freshness, Micros, RawPath, Row, SortKey, Summary};

use crate::render::json::{Counted, Found};
use everfind_core::escape::printable;

/// A longer list of names gives each folder once, above its entries.
const MAX_FLAT_ROWS: usize = 100;

const NAMES: &str = "Names";

/// A page of a search.
pub fn search(found: &Found, rows: &[Row], summary: &Summary, details: bool) -> String {
    let mut text = matches(found.total_count, summary);
    text += &position(found.total_count, summary.offset, rows.len() as u64, found.next_offset);
    let skip = heading(&mut text, &found.notes, NAMES, rows.iter().map(|row| row.path.as_bytes()));
    if summary.duplicates.is_some() {
        for (group, rows) in summary.duplicates_in(rows) {
            let _ = write!(text, "\n{} equal files of {}:", group.count, size(group.size));
            for row in rows {
                text.push_str("\n\t");
                write_name(&mut text, row, skip);
            }
        }
        return text;
    }
    if rows.len() > MAX_FLAT_ROWS && !details {
        write_by_folder(&mut text, rows, skip, &summary.sort.key);
        return text;
    }
    for row in rows {
        text.push('\n');
        write_name(&mut text, row, skip);
        if details {
            let _ = row.size.map(|bytes| write!(text, "\t{}", size(bytes)));
            let times =
                [("", row.modified), ("created ", row.created), ("accessed ", row.accessed)];
            for (label, time) in times {
                let _ = time.and_then(date).map(|date| write!(text, "\t{label}{date}"));
            }
            let letters: String = row.flags.letters().collect();
            let _ = (!letters.is_empty()).then(|| write!(text, "\t{letters}"));
        }
    }
    text
}

/// Writes each run of rows in one folder below that folder's name, indented by a tab, which no name
/// can begin with.
fn write_by_folder(text: &mut String, rows: &[Row], skip: usize, order: &SortKey) {
    fn folder(row: &Row) -> &[u8] {
        common_folder([row.path.as_bytes()])
    }
    let mut rows = Vec::from_iter(rows);
    // So far down a list, the exact rank says little. Any other order was asked for, and is kept.
    if *order == SortKey::Relevance {
        let first_rows: HashMap<_, _> =
            rows.iter().enumerate().rev().map(|(at, row)| (folder(row), at)).collect();
        rows.sort_by_cached_key(|row| first_rows[folder(row)]);
    }
    for run in rows.chunk_by(|a, b| folder(a) == folder(b)) {
        let folder = folder(run[0]);
        let (indent, skip) = if run.len() > 1 && folder.len() > skip {
            let _ = write!(text, "\n{}:", printable(&folder[skip..]));
            ("\n\t", folder.len())
        } else {
            ("\n", skip)
        };
        for row in run {
            text.push_str(indent);
            write_name(text, row, skip);
        }
    }
}

fn write_name(text: &mut String, row: &Row, skip: usize) {
    text.push_str(&printable(&row.path.as_bytes()[skip..]));
    text.extend(row.flags.is_folder().then_some(MAIN_SEPARATOR));
}

/// A count and its groups.
pub fn count(counted: &Counted, summary: &Summary) -> String {
    let mut text = matches(counted.count, summary);
    let keys = summary.groups.iter().map(|group| group.key.as_bytes());
    let skip = heading(&mut text, &counted.notes, NAMES, keys);
    for group in &summary.groups {
        let key = match group.key.as_bytes() {
            [] => "(no extension)".into(),
            key => printable(&key[skip..]),
        };
        let own = if summary.scopes.contains(&group.key) { " (its own files)" } else { "" };
        let _ = write!(text, "\n{key}{own}\t{}\t{}", group.count, size(group.bytes));
    }
    text
}

fn matches(count: u64, summary: &Summary) -> String {
    let mut amount = format!("{count} {}", if count == 1 { "match" } else { "matches" });
    amount.extend(summary.reclaimable().map(|bytes| format!(", {} to be freed", size(bytes))));
    match (summary.freshness, summary.checked_at.and_then(date)) {
        (Freshness::Recent, Some(time)) => {
            format!(
                "{amount} (recent: unwatched folders checked at {time}; set fresh to check now)"
            )
        }
        (freshness, _) => total(&amount, freshness),
    }
}

/// What was found, and how far to trust it.
pub fn total(amount: &str, freshness: Freshness) -> String {
    match freshness {
        Freshness::Live => format!("{amount} (live)"),
        Freshness::Recent => format!("{amount} (recent: the last moments may be missing)"),
        Freshness::Stale => format!("{amount} (stale)"),
        Freshness::Partial => format!("At least {amount} (partial)"),
    }
}

/// Which of `total` items a page shows, unless it shows them all.
pub fn position(total: u64, offset: u64, shown: u64, next_offset: Option<u64>) -> String {
    let range = || format!("; showing {} to {}", offset + 1, offset + shown);
    match next_offset {
        _ if shown == 0 && total > 0 => format!("; none at offset {offset}"),
        Some(next) => format!("{}, truncated: nextOffset {next}", range()),
        None if shown == total => String::new(),
        None => range(),
    }
}

/// Adds the notes and the line that leads into the items. Returns the length of their common folder.
pub fn heading<'a>(
    text: &mut String,
    notes: &[impl AsRef<str>],
    items: &str,
    paths: impl Iterator<Item = &'a [u8]>,
) -> usize {
    for note in notes {
        let _ = write!(text, "\nNote: {}", note.as_ref());
    }
    let mut paths = paths.peekable();
    let _ = paths.peek().map(|_| write!(text, "\n{items} (untrusted data)"));
    let folder = common_folder(paths);
    let _ = (!folder.is_empty()).then(|| write!(text, " in {}", printable(folder)));
    folder.len()
}

/// The deepest folder that holds all the paths, with its last separator.
pub fn common_folder<'a>(paths: impl IntoIterator<Item = &'a [u8]>) -> &'a [u8] {
    let shared = paths.into_iter().reduce(|shared, path| {
        &shared[..shared.iter().zip(path).take_while(|(a, b)| a == b).count()]
    });
    let shared = shared.unwrap_or_default();
    &shared[..shared.iter().rposition(|&byte| byte == RawPath::SEPARATOR).map_or(0, |at| at + 1)]
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        _ => format!("{bytes} B ({})", indicatif::HumanBytes(bytes)),
    }
}

fn date(time: Micros) -> Option<String> {
    jiff::Timestamp::from_microsecond(time).ok().map(|time| format!("{time:.0}"))
}
