//! A list's header, and how the rows under it are read.

use std::borrow::Cow;

use bstr::ByteSlice;
use csv::ByteRecord;
use everfind_query::{Flags, Row};

use super::cells;
use super::dates::{self, DateOrder};
use super::spelling::{Kind, name_start};

/// Windows' longest path, in UTF-8.
const MAX_PATH_BYTES: usize = 3 * 32_767;
/// So many rows decide whether `Path` holds folders or whole paths.
const SAMPLE_ROWS: usize = 1000;

/// Which cell of a line holds what.
pub struct Columns {
    pub delimiter: u8,
    pub count: usize,
    /// The whole path, or only the name if there is a `folder`.
    name: usize,
    folder: Option<usize>,
    size: Option<usize>,
    /// Modified, created and accessed.
    times: [Option<usize>; 3],
    attributes: Option<usize>,
    date_order: Option<DateOrder>,
}

impl Columns {
    pub fn of(header: &ByteRecord, delimiter: u8) -> Option<Columns> {
        let find = |name: &str| header.iter().position(|cell| is_named(cell, name));
        let (size, attributes) = (find("size"), find("attributes"));
        let times = ["datemodified", "datecreated", "dateaccessed"].map(find);
        let folder = ["path", "folder", "directory"].into_iter().find_map(find);
        let (name, folder) = match (find("filename"), find("name")) {
            (Some(filename), _) => (filename, folder),
            (None, Some(name)) => (name, Some(folder?)),
            // Alone, the word could be a title or a file's name.
            (None, None) => (size.or(times[0]).and(find("path"))?, None),
        };
        let count = header.len();
        Some(Columns { delimiter, count, name, folder, size, times, attributes, date_order: None })
    }

    /// The columns that follow, if this row is a header: joined lists each have their own.
    pub fn next_header(&self, record: &ByteRecord) -> Option<Columns> {
        let is_relative = |column| Kind::of(cell(record, column)) == Kind::Relative;
        let has_no_full_path = is_relative(Some(self.name)) && is_relative(self.folder);
        has_no_full_path.then(|| Columns::of(record, self.delimiter))?
    }

    /// Learns from the rows what the header leaves open: the order of day and month, and whether
    /// `Path` is the folder, as Everything exports it, or the whole path, as `--format csv` does.
    pub fn learn_from(mut self, records: impl Iterator<Item = ByteRecord>) -> Columns {
        let (mut rows, mut whole_paths, mut seeks_order) = (0, 0, true);
        for record in records {
            let seeks_layout = self.folder.is_some() && rows < SAMPLE_ROWS;
            if !(seeks_layout || seeks_order) || self.next_header(&record).is_some() {
                break;
            }
            let (folder, name) = (cell(&record, self.folder), cell(&record, Some(self.name)));
            if !folder.is_empty() {
                rows += 1;
                whole_paths += usize::from(ends_in_name(folder, name));
            }
            let times = self.times.map(|column| cell(&record, column).to_str_lossy());
            for time in times.iter().filter(|time| !time.is_empty()) {
                self.date_order = self.date_order.or_else(|| DateOrder::proved_by(time));
                seeks_order = self.date_order.is_none() && dates::ends_in_year(time);
            }
            seeks_order &= self.times.iter().any(Option::is_some);
        }
        // A spreadsheet alters some names, such as `007`; and a folder may hold its own name.
        // Everything's usual export has no attributes, so it takes more to overrule that header.
        let holds_whole_paths = match self.attributes {
            Some(_) => 2 * whole_paths > rows,
            None => whole_paths == rows && rows > 1,
        };
        self.name = self.folder.take_if(|_| holds_whole_paths).unwrap_or(self.name);
        self
    }

    /// A row's path as written, which may be relative or empty.
    pub fn path<'a>(&self, record: &'a ByteRecord) -> Cow<'a, [u8]> {
        let raw = |column: Option<usize>| column.and_then(|at| record.get(at)).unwrap_or_default();
        let (folder, name) = (raw(self.folder), raw(Some(self.name)));
        // Only outside Windows can a name end in a space, or hold quotes.
        let is_exact = name.starts_with(b"/") || folder.starts_with(b"/");
        let [folder, name] = [folder, name].map(|it| if is_exact { it } else { unpadded(it) });
        if folder.is_empty() || name.is_empty() || Kind::of(name) != Kind::Relative {
            return name.into();
        }
        let kind = Kind::of(folder);
        let is_slashed = kind == Kind::Slashed || folder.contains(&b'/');
        [kind.trim(folder), if is_slashed { b"/" } else { b"\\" }, name].concat().into()
    }

    /// The size in a row, if it has one that can be read.
    pub fn size(&self, record: &ByteRecord) -> Option<u64> {
        value(record, self.size, "size", cells::size).ok()?
    }

    pub fn has_time(&self, record: &ByteRecord) -> bool {
        self.times.iter().any(|&column| !cell(record, column).is_empty())
    }

    /// What is known of the entry at `path`. `line` is the record as it was written.
    pub fn entry(&self, record: &ByteRecord, path: &[u8], line: &[u8]) -> Result<Row, String> {
        check(path)?;
        let row = self.values(record, path);
        let has_surplus = record.iter().skip(self.count).any(|cell| !cell.trim().is_empty());
        if has_surplus && (row.is_err() || self.may_be_split(record, line)) {
            let (cells, columns, mark) = (record.len(), self.count, char::from(self.delimiter));
            return Err(format!(
                "{cells} cells stand under {columns} columns; put quotes round a value with `{mark}`, \
                 and no space before them"
            ));
        }
        row
    }

    /// Whether a surplus cell could be the rest of a value that holds the delimiter. Otherwise it
    /// is somebody's remark: a split would have moved text into a column of numbers or dates.
    fn may_be_split(&self, record: &ByteRecord, line: &[u8]) -> bool {
        let last_typed = self.times.into_iter().chain([self.size, self.attributes]).flatten().max();
        let is_quoted = |at| line.contains_str([b"\"", cell(record, Some(at)), b"\""].concat());
        let mut texts = self.folder.into_iter().chain([self.name]);
        let is_thousands = |cell: &[u8]| cell.len() == 3 && cell.iter().all(u8::is_ascii_digit);
        texts.any(|at| Some(at) > last_typed && !is_quoted(at))
            || self.size.is_some_and(|at| is_thousands(cell(record, Some(at + 1))))
    }

    fn values(&self, record: &ByteRecord, path: &[u8]) -> Result<Row, String> {
        let time = |at: usize, name| {
            value(record, self.times[at], name, |cell| cells::time(cell, self.date_order))
        };
        let mut row = Row {
            size: value(record, self.size, "size", cells::size)?,
            modified: time(0, "modified date")?,
            created: time(1, "created date")?,
            accessed: time(2, "accessed date")?,
            ..Row::with_attributes(value(record, self.attributes, "attributes", cells::attributes)?)
        };
        // In Everything's usual export, only the lack of a size marks an empty folder.
        let is_usual_export = self.folder.and(self.size).is_some() && self.attributes.is_none();
        let has_extension = || path[name_start(path)..].iter().skip(1).any(|&byte| byte == b'.');
        if Kind::of(path).trim(path).len() < path.len()
            || (is_usual_export && row.size.is_none() && !has_extension())
        {
            row.flags |= Flags::FOLDER;
        }
        Ok(row)
    }
}

/// `--format csv` puts an apostrophe before a name that a spreadsheet would run.
fn ends_in_name(path: &[u8], name: &[u8]) -> bool {
    let path = Kind::of(path).trim(path);
    let last = path[name_start(path)..].trim();
    last == name || Some(last) == name.strip_prefix(b"'")
}

fn cell(record: &ByteRecord, column: Option<usize>) -> &[u8] {
    unpadded(column.and_then(|column| record.get(column)).unwrap_or_default())
}

/// An absent or empty cell is unknown.
fn value<T: Default>(
    record: &ByteRecord,
    column: Option<usize>,
    name: &str,
    parse: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<T, String> {
    let cell = cell(record, column);
    if cell.is_empty() {
        return Ok(T::default());
    }
    parse(&cell.to_str_lossy()).map_err(|cause| format!("the {name} `{}` {cause}", excerpt(cell)))
}

/// Only outside Windows can a name hold quotes, line breaks or any byte.
fn check(path: &[u8]) -> Result<(), String> {
    let kind = Kind::of(path);
    let stray = path.to_str().err().map(|error| &path[error.valid_up_to()..]);
    let is_half_a_pair = matches!(stray, Some([0xED, 0xA0..=0xFF, ..]));
    if path.is_empty() {
        Err("the name is empty; fill it in or delete the line".into())
    } else if path.len() > MAX_PATH_BYTES {
        Err(format!("the path is over {MAX_PATH_BYTES} bytes long; is a closing quote missing?"))
    } else if path.contains(&0) {
        Err("the path holds a NUL; the list is damaged, so export it again".into())
    } else if kind != Kind::Slashed && path.find_byteset(b"\"\r\n").is_some() {
        Err(format!("`{}` lacks a quote, or has one too many", excerpt(path)))
    } else if kind != Kind::Slashed && stray.is_some() && !is_half_a_pair {
        Err(format!("`{}` is not UTF-8; save the list as UTF-8", excerpt(path)))
    } else {
        Ok(())
    }
}

/// After a space, CSV takes a cell's quotes for part of its text.
pub fn unpadded(cell: &[u8]) -> &[u8] {
    let cell = cell.trim();
    cell.strip_prefix(b"\"").and_then(|cell| cell.strip_suffix(b"\"")).unwrap_or(cell)
}

/// Whether a header cell spells `name`, in any case and with any spaces or dashes.
fn is_named(cell: &[u8], name: &str) -> bool {
    let letters = cell.chars().filter(|c| !c.is_whitespace() && !"\"_-\u{feff}".contains(*c));
    letters.map(|c| c.to_ascii_lowercase()).eq(name.chars())
}

pub fn excerpt(text: &[u8]) -> String {
    text.chars().take(80).collect()
}
