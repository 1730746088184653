//! Reads a file list as Everything writes it, and as people save it again.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice;
use csv::{ByteRecord, ReaderBuilder};
use everfind_query::{RawPath, Row};

use super::columns::{Columns, excerpt, unpadded};
use super::spelling::{Kind, restore};

/// Room for some fifteen million entries.
const MAX_BYTES: u64 = 2 << 30;
const MAX_LINES: usize = 20_000_000;
/// The header must lie within so many bytes of the start.
const HEAD_BYTES: u64 = 64 << 10;

/// Why a list cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is over {} GB or {MAX_LINES} lines; split it", MAX_BYTES >> 30)]
    TooLarge,
    #[error(
        "line 1: no header with a `Filename` column, or with `Name` and `Path`, is there or below; \
         a list is UTF-8 and starts with `Filename,Size,Date Modified`, as `--format efu` writes it"
    )]
    NoHeader,
    #[error("line {0}: {1}")]
    Line(usize, String),
}

/// Gives `take` each entry, under its localized path, with the path as it is to be printed.
pub fn read(list: &Path, mut take: impl FnMut(Row, &[u8])) -> Result<(), Problem> {
    let text = load(list)?;
    let (start, mut columns) = find_header(&text).ok_or(Problem::NoHeader)?;
    let folder = std::path::absolute(list)?.parent().map(Path::to_owned).unwrap_or_default();
    let mut reader = csv_reader(&text[start..], columns.delimiter);
    let (mut record, mut all_relative, mut totals) = (ByteRecord::new(), None, Totals::default());
    while reader.read_byte_record(&mut record).map_err(io::Error::from)? {
        let at = start + record.position().map_or(0, |position| position.byte() as usize);
        let end = start + reader.position().byte() as usize;
        let is_markdown_fence = record.len() == 1 && record[0].trim() == b"```";
        if is_markdown_fence || record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        if let Some(header) = columns.next_header(&record) {
            let rows = csv_reader(&text[end..], header.delimiter).into_byte_records();
            (columns, totals) = (header.learn_from(rows.flatten()), Totals::default());
            continue;
        }
        let path = &*columns.path(&record);
        let kind = Kind::of(path);
        let is_relative = kind == Kind::Relative;
        if is_relative && totals.is_total(&columns, &record, all_relative == Some(false)) {
            continue;
        }
        let problem = |cause| Problem::Line(line_at(&text, at), cause);
        let row = columns.entry(&record, path, &text[at..end]).map_err(problem)?;
        if *all_relative.get_or_insert(is_relative) != is_relative {
            let (path, wanted) = (excerpt(path), if is_relative { "full" } else { "relative" });
            let cause = format!("`{path}` is no {wanted} path like those above; mend or delete it");
            return Err(problem(cause));
        }
        totals.add(&row);
        if is_relative {
            let path = resolve(&folder, path);
            take(Row { path: path.clone(), ..row }, restore(&path).as_bytes());
        } else if !kind.trim(path).is_empty() {
            take(Row { path: kind.localize(path), ..row }, kind.trim(path));
        }
    }
    Ok(())
}

/// The list as UTF-8. PowerShell's `>` and a spreadsheet's "Unicode text" write UTF-16.
fn load(list: &Path) -> Result<Vec<u8>, Problem> {
    let file = File::open(list)?;
    if file.metadata()?.len() > MAX_BYTES {
        return Err(Problem::TooLarge);
    }
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    let mut decoded = decoder.utf8_passthru(true).strip_bom(true).build(file);
    let mut text = Vec::new();
    decoded.by_ref().take(HEAD_BYTES).read_to_end(&mut text)?;
    find_header(&text).ok_or(Problem::NoHeader)?;
    decoded.take(MAX_BYTES).read_to_end(&mut text)?;
    // Counted first, as the entries of so many lines would take gigabytes.
    let is_too_large = text.len() as u64 > MAX_BYTES || line_at(&text, text.len()) - 1 > MAX_LINES;
    if is_too_large { Err(Problem::TooLarge) } else { Ok(text) }
}

fn csv_reader(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text)
}

/// Where the header starts. Title lines may come before it.
fn find_header(text: &[u8]) -> Option<(usize, Columns)> {
    let mut start = 0;
    for line in text.split_inclusive(|byte| b"\r\n".contains(byte)) {
        let lower = line.to_ascii_lowercase();
        if lower.contains_str("name") || lower.contains_str("path") {
            let read =
                |&mark| Columns::of(&csv_reader(line, mark).byte_records().next()?.ok()?, mark);
            let readings = b",;\t|".iter().filter_map(read);
            if let Some(columns) = readings.rev().max_by_key(|columns| columns.count) {
                return Some((start, columns));
            }
        }
        start += line.len();
    }
    None
}

/// The line of the record that follows byte `at`.
fn line_at(text: &[u8], at: usize) -> usize {
    let gap = text[at..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    let ends = |end: u8| text[..at + gap].iter().filter(|&&byte| byte == end).count();
    ends(b'\n').max(ends(b'\r')) + 1
}

/// Tells a spreadsheet's row of totals from an entry, by the rows above it.
#[derive(Default)]
struct Totals {
    rows: u64,
    bytes: u64,
    have_times: bool,
}

impl Totals {
    /// Whether a row with no full path sums up the others. Among relative paths it could also be a
    /// file named `Total`, so its label is not enough there.
    fn is_total(&self, columns: &Columns, record: &ByteRecord, among_full_paths: bool) -> bool {
        const LABELS: [&str; 11] = [
            "total",
            "totals",
            "subtotal",
            "grand total",
            "sum",
            "summe",
            "gesamt",
            "итого",
            "合计",
            "合計",
            "합계",
        ];
        let is_label = |cell: &[u8]| {
            let text = unpadded(cell).to_str_lossy().to_lowercase();
            text.split([':', '(']).next().is_some_and(|label| LABELS.contains(&label.trim()))
        };
        let has_label = record.iter().any(is_label);
        let is_sum = self.rows > 0 && columns.size(record) == Some(self.bytes);
        if among_full_paths {
            has_label || (is_sum && self.rows > 1)
        } else {
            has_label && (is_sum || (self.have_times && !columns.has_time(record)))
        }
    }

    fn add(&mut self, row: &Row) {
        self.rows += 1;
        self.bytes = self.bytes.saturating_add(row.size.unwrap_or(0));
        self.have_times = row.modified.or(row.created).or(row.accessed).is_some();
    }
}

/// A relative path, from the list's folder.
fn resolve(folder: &Path, path: &[u8]) -> RawPath {
    let root = folder.ancestors().last().filter(|_| path.starts_with(b"\\"));
    let mut resolved = RawPath::from(root.unwrap_or(folder));
    for name in path.split(|byte| b"/\\".contains(byte)) {
        match name {
            b"." => {}
            b".." => resolved = resolved.to_path().parent().map_or(resolved, RawPath::from),
            name => resolved.push(name),
        }
    }
    resolved
}
