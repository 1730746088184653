//! The answer to a search for lines, for a model: its paths and lines are escaped.

use std::borrow::Cow;
use std::fmt;

use everfind_core::Freshness;
use everfind_core::escape::{clipped, printable};
use everfind_core::grep::{FileMatches, GrepPage, Line, Location, Report};
use serde::Serialize;

const ESCAPED: &str = r"Control and invisible characters, and bytes that are not UTF-8, are shown as escapes (\n, \uXXXX, \xNN).";

/// The answer.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Grepped<'a> {
    pub total_count: u64,
    pub file_count: u64,
    pub total_is_exact: bool,
    pub count_returned: usize,
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
    pub freshness: Freshness,
    pub notes: Vec<&'a str>,
    pub items: Vec<FileItem<'a>>,
}

/// What is given of one file.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum FileItem<'a> {
    Path(Cow<'a, str>),
    Count { path: Cow<'a, str>, count: u64 },
    Lines { path: Cow<'a, str>, lines: Vec<LineItem> },
}

/// A matching line, or one of context.
#[derive(Debug, Serialize)]
pub struct LineItem {
    pub line: u64,
    #[serde(flatten)]
    pub location: Option<LocationItem>,
    /// With `…` where a long line was cut.
    pub text: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub context: bool,
}

/// Where a line is in a document.
#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LocationItem {
    Page(u32),
    Sheet(String),
    Slide(u32),
}

impl fmt::Display for LocationItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LocationItem::Page(number) => write!(f, "page {number}"),
            LocationItem::Sheet(name) => write!(f, "sheet {name}"),
            LocationItem::Slide(number) => write!(f, "slide {number}"),
        }
    }
}

/// The object for a page. With `only_matching`, each match stands for its line.
pub fn grep(page: &GrepPage, only_matching: bool) -> Grepped<'_> {
    let (summary, mut writer) = (&page.summary, ItemWriter { only_matching, escaped: false });
    let items = page.files.iter().map(|file| writer.file(file, page.report)).collect();
    let notes = summary.notes.iter().map(String::as_str);
    Grepped {
        total_count: if page.report == Report::Files { summary.files } else { summary.lines },
        file_count: summary.files,
        total_is_exact: summary.total_is_exact && summary.freshness != Freshness::Partial,
        count_returned: page.items(),
        truncated: summary.next_offset.is_some(),
        next_offset: summary.next_offset,
        freshness: summary.freshness,
        notes: notes.chain(writer.escaped.then_some(ESCAPED)).collect(),
        items,
    }
}

/// Writes items, and remembers whether any text had to be altered.
struct ItemWriter {
    only_matching: bool,
    escaped: bool,
}

impl ItemWriter {
    fn file<'a>(&mut self, file: &'a FileMatches, report: Report) -> FileItem<'a> {
        let path = self.printable(file.path.as_os_str().as_encoded_bytes());
        match report {
            Report::Files => FileItem::Path(path),
            Report::Counts => FileItem::Count { path, count: file.count },
            _ => {
                let mut lines = Vec::new();
                file.lines.iter().for_each(|line| self.line(line, &mut lines));
                FileItem::Lines { path, lines }
            }
        }
    }

    fn line(&mut self, line: &Line, items: &mut Vec<LineItem>) {
        let whole = 0..line.text.len();
        let has_parts = self.only_matching && !line.spans.is_empty();
        let parts = if has_parts { &line.spans } else { std::slice::from_ref(&whole) };
        for (at, part) in parts.iter().enumerate() {
            let is_cut_before = line.cut_before > 0 && part.start == 0;
            let is_cut_after = line.cut_after > 0 && at + 1 == parts.len();
            let mut text = String::from(if is_cut_before { "…" } else { "" });
            // A tab is harmless, and code that is copied from here must keep its indentation.
            let pieces = line.text[part.clone()].split(|&byte| byte == b'\t');
            text += &pieces.map(|piece| self.printable(piece)).collect::<Vec<_>>().join("\t");
            text.extend(is_cut_after.then_some('…'));
            let location = line.location.as_ref().map(|location| match location {
                Location::Page(number) => LocationItem::Page(*number),
                Location::Sheet(name) => LocationItem::Sheet(clipped(name.as_bytes())),
                Location::Slide(number) => LocationItem::Slide(*number),
            });
            items.push(LineItem { line: line.number, location, text, context: line.is_context });
        }
    }

    fn printable<'a>(&mut self, text: &'a [u8]) -> Cow<'a, str> {
        let text = printable(text);
        self.escaped |= matches!(text, Cow::Owned(_));
        text
    }
}
