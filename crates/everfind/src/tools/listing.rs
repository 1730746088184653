//! The text form of an answer: the total, the notes, the common folder once, then a line a row.

use std::fmt::Write;
use std::path::MAIN_SEPARATOR;

use everfind_core::{Freshness, Micros, RawPath, Row, Summary};

use crate::render::json::{Counted, Found};
use everfind_core::escape::printable;

/// A page of a search.
pub fn search(found: &Found, rows: &[Row], offset: u64, details: bool) -> String {
    let mut text = total(found.total_count, found.freshness);
    match (rows.len() as u64, found.next_offset) {
        (0, _) if found.total_count > 0 => _ = write!(text, "; none at offset {offset}"),
        (shown, _) if shown == found.total_count => {}
        (shown, next) => {
            let _ = write!(text, "; showing {} to {}", offset + 1, offset + shown);
            let _ = next.map(|next| write!(text, ", truncated: nextOffset {next}"));
        }
    }
    let skip = heading(&mut text, &found.notes, rows.iter().map(|row| &row.path));
    for row in rows {
        let _ = write!(text, "\n{}", printable(&row.path.as_bytes()[skip..]));
        text.extend(row.flags.is_folder().then_some(MAIN_SEPARATOR));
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

/// A count and its groups.
pub fn count(counted: &Counted, summary: &Summary) -> String {
    let mut text = total(counted.count, counted.freshness);
    let skip = heading(&mut text, &counted.notes, summary.groups.iter().map(|group| &group.key));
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

fn total(count: u64, freshness: Freshness) -> String {
    let matches = if count == 1 { "match" } else { "matches" };
    match freshness {
        Freshness::Live => format!("{count} {matches} (live)"),
        Freshness::Recent => format!("{count} {matches} (recent: the last moments may be missing)"),
        Freshness::Stale => format!("{count} {matches} (stale)"),
        Freshness::Partial => format!("At least {count} {matches} (partial)"),
    }
}

/// Adds the notes and the line that leads into the names. Returns the length of their common folder.
fn heading<'a>(
    text: &mut String,
    notes: &[&str],
    names: impl Iterator<Item = &'a RawPath>,
) -> usize {
    for note in notes {
        let _ = write!(text, "\nNote: {note}");
    }
    let shared = names.map(RawPath::as_bytes).reduce(|shared, name| {
        &shared[..shared.iter().zip(name).take_while(|(a, b)| a == b).count()]
    });
    let Some(shared) = shared else { return 0 };
    let length = shared.iter().rposition(|&byte| byte == RawPath::SEPARATOR).map_or(0, |at| at + 1);
    text.push_str("\nNames (untrusted data)");
    let _ = (length > 0).then(|| write!(text, " in {}", printable(&shared[..length])));
    length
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
