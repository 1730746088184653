//! The text form of a page. Below its heading, it is what `rg --heading --line-number` prints.

use std::fmt::Write;

use everfind_core::Freshness;
use everfind_core::escape::printable;
use everfind_core::grep::{GrepPage, Report};

use crate::render::json::{FileItem, Grepped, LineItem};
use crate::tools::listing::{heading, position, total};

/// `found` is the object for `page`.
pub fn page(found: &Grepped, page: &GrepPage) -> String {
    let mut text = totals(found, page.report);
    text += &position(page.total(), page.offset, found.count_returned as u64, found.next_offset);
    let paths = page.files.iter().map(|file| file.path.as_os_str().as_encoded_bytes());
    let items = if page.report == Report::Lines { "Lines" } else { "Names" };
    let skip = heading(&mut text, &found.notes, items, paths.clone());
    for (at, (item, path)) in found.items.iter().zip(paths).enumerate() {
        let path = printable(&path[skip..]);
        match item {
            FileItem::Path(_) => _ = write!(text, "\n{path}"),
            FileItem::Count { count, .. } => _ = write!(text, "\n{path}:{count}"),
            FileItem::Lines { lines, .. } => {
                let _ = write!(text, "{}{path}", if at == 0 { "\n" } else { "\n\n" });
                write_lines(&mut text, lines, page.context != (0, 0));
            }
        }
    }
    text
}

fn totals(found: &Grepped, report: Report) -> String {
    let amount = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let files = amount(found.file_count, "file");
    let is_bound = !found.total_is_exact && found.freshness != Freshness::Partial;
    let bound = if is_bound { "At least " } else { "" };
    let amount = match report {
        Report::Files => format!("{bound}{files}"),
        _ if found.file_count == 0 => format!("{bound}0 lines"),
        _ => format!("{bound}{} in {files}", amount(found.total_count, "line")),
    };
    total(&amount, found.freshness)
}

fn write_lines(text: &mut String, lines: &[LineItem], has_context: bool) {
    let mut previous = None;
    for line in lines {
        if has_context && previous.replace(line.line).is_some_and(|it| it + 1 < line.line) {
            text.push_str("\n--");
        }
        let _ = write!(text, "\n{}", line.line);
        let _ = line.location.as_ref().map(|location| write!(text, " ({location})"));
        let _ = write!(text, "{}{}", if line.context { '-' } else { ':' }, line.text);
    }
}
