//! Writes rows in ES's layouts.

use std::io::{self, Write};
use std::iter::repeat_n;
use std::ops::Range;

use anstyle::{Ansi256Color, Style};
use bstr::ByteSlice;
use everfind_core::escape::{printable, unicode, visible_json};
use everfind_core::{Micros, RawPath};

use super::attributes;
use super::columns::Column;
use super::formats::{Date, Formatter, Size};
use super::layout::Layout;
use super::output::Output;
use super::settings::Settings;
use crate::render::file_list::quoted;

/// Bright green.
const HIGHLIGHT_COLOUR: u8 = 0x0A;

pub enum Cell<'a> {
    /// A whole path, and whether it is a folder's.
    Path(&'a [u8], bool),
    /// A part of a path or of another text.
    Part(&'a [u8], Range<usize>),
    Size(u64),
    Number(u64),
    Time(Micros),
    Attributes(u32),
    Unknown,
}

pub struct Table<'a> {
    output: Output,
    settings: &'a Settings,
    columns: Vec<Column>,
    formatter: Formatter<'a>,
    rows: u64,
    line: Vec<u8>,
    /// A value before it is quoted, and after.
    text: Vec<u8>,
    cell: Vec<u8>,
    /// How far the cells of this line have run past their columns. Later padding makes up for it.
    overflow: usize,
}

impl<'a> Table<'a> {
    pub fn new(output: Output, settings: &'a Settings, columns: Vec<Column>) -> Table<'a> {
        let (formatter, (line, text, cell)) =
            (Formatter::new(&settings.formats), Default::default());
        Table { output, settings, columns, formatter, rows: 0, line, text, cell, overflow: 0 }
    }

    /// Writes the row that has these cells. `marks` are the parts of its path to highlight.
    pub fn row<'r>(
        &mut self,
        marks: &[Range<usize>],
        cell: impl Fn(Column) -> Cell<'r>,
    ) -> io::Result<()> {
        let is_json = self.settings.layout == Layout::Json;
        match (self.rows, is_json) {
            (0, true) => self.line.extend(b"[{"),
            (0, false) => self.header()?,
            (_, true) => {
                self.end_json_row()?;
                self.line.push(b'{');
            }
            (_, false) => {}
        }
        self.rows += 1;
        for at in 0..self.columns.len() {
            let cell = cell(self.columns[at]);
            self.spell(&cell)?;
            // Quotes and escapes would move the marks.
            let marked = match &cell {
                _ if marks.is_empty() => 0..0,
                Cell::Path(path, _) if self.cell.starts_with(path) => 0..path.len(),
                Cell::Part(path, part) if self.cell == path[part.clone()] => part.clone(),
                _ => 0..0,
            };
            self.place(at, false, marks, marked)?;
        }
        if is_json {
            // The rest of the line depends on whether another row follows.
            self.line.push(b'}');
            return Ok(());
        }
        self.end_line()
    }

    /// Hands over the rows so far, since the next may be long in coming.
    pub fn pause(&mut self) -> io::Result<()> {
        self.end_json_row()?;
        self.output.flush()
    }

    /// Ends the row that waits to know whether it is the last, if there is one.
    fn end_json_row(&mut self) -> io::Result<()> {
        if self.line.is_empty() {
            return Ok(());
        }
        self.line.push(b',');
        self.end_line()
    }

    /// Ends the table. The footer gives the number of matches, and the size of any files among them.
    pub fn finish(mut self, total: u64, bytes: Option<u64>) -> io::Result<()> {
        if self.rows == 0 {
            self.header()?;
        } else if self.settings.layout == Layout::Json {
            self.line.push(b']');
            self.end_line()?;
        }
        if self.settings.has_footer() {
            self.formatter.number(total, &mut self.line);
            self.line.extend(if total == 1 { " item" } else { " items" }.as_bytes());
            if let Some(bytes) = bytes {
                self.line.push(b' ');
                self.formatter.size(bytes, Size::Short, &mut self.line)?;
            }
            self.end_line()?;
        }
        self.output.flush()
    }

    fn header(&mut self) -> io::Result<()> {
        if !self.settings.has_header() {
            return Ok(());
        }
        for at in 0..self.columns.len() {
            self.columns[at].title().as_bytes().clone_into(&mut self.cell);
            self.place(at, true, &[], 0..0)?;
        }
        self.end_line()
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.line.extend(self.settings.row_end.unwrap_or(self.settings.line_end()).as_bytes());
        self.output.write(&self.line)?;
        self.line.clear();
        self.overflow = 0;
        Ok(())
    }

    /// Puts a value into `self.cell`, as this layout writes it.
    fn spell(&mut self, value: &Cell) -> io::Result<()> {
        let Table { settings, formatter, cell, text, .. } = self;
        let (layout, formats) = (settings.layout, &settings.formats);
        cell.clear();
        text.clear();
        match *value {
            Cell::Path(path, is_folder) => {
                let is_marked = is_folder && settings.marks_folders.unwrap_or(!layout.is_columns());
                text.extend(path);
                text.extend(is_marked.then_some(RawPath::SEPARATOR));
                self.spell_text()
            }
            Cell::Part(whole, ref part) => {
                text.extend(&whole[part.clone()]);
                self.spell_text()
            }
            Cell::Size(bytes) if layout == Layout::Columns => {
                formatter.size(bytes, formats.size, cell)
            }
            Cell::Size(number) | Cell::Number(number) => write!(cell, "{number}"),
            Cell::Time(time) => {
                let is_for_people = matches!(layout, Layout::Columns | Layout::Csv | Layout::Tsv);
                let date = formats.date.unwrap_or(if is_for_people {
                    Date::Locale
                } else {
                    Date::FileTime
                });
                formatter.time(time, date, text)?;
                match (layout, date) {
                    (Layout::Json, _) if text.is_empty() => cell.write_all(b"null"),
                    (Layout::Json, date) if date != Date::FileTime => quoted(cell, text),
                    _ => cell.write_all(text),
                }
            }
            Cell::Attributes(mask) if layout == Layout::Columns => {
                cell.extend(attributes::letters(mask));
                Ok(())
            }
            Cell::Attributes(mask) => write!(cell, "{mask}"),
            Cell::Unknown if layout == Layout::Json => cell.write_all(b"null"),
            Cell::Unknown => Ok(()),
        }
    }

    /// Quotes `self.text`. A name stays exact, unless it would act on a terminal or pass for two.
    fn spell_text(&mut self) -> io::Result<()> {
        let Table { settings, cell, text, output, .. } = self;
        let (layout, quotes) = (settings.layout, settings.quotes);
        if layout == Layout::Json {
            serde_json::to_writer(&mut *cell, &unicode(text))?;
            if output.is_terminal {
                *cell = visible_json(&cell.to_str_lossy()).as_bytes().to_vec();
            }
            return Ok(());
        }
        let has = |text: &[u8], any: &[u8]| text.find_byteset(any).is_some();
        let is_quoted = match layout {
            Layout::Efu => Some(true),
            Layout::Csv => Some(quotes != Some(false) || has(text, b",\"\r\n")),
            Layout::Tsv => Some(quotes == Some(true) || has(text, b"\t\"\r\n")),
            _ => None,
        };
        let breaks_the_line =
            is_quoted.is_none() && settings.row_end != Some("\0") && has(text, b"\r\n");
        if output.is_terminal || breaks_the_line {
            *text = printable(text).as_bytes().to_vec();
        }
        match is_quoted {
            Some(true) => quoted(cell, text),
            None if quotes == Some(true) => {
                [b"\"", &text[..], b"\""].iter().try_for_each(|it| cell.write_all(it))
            }
            _ => cell.write_all(text),
        }
    }

    /// Appends `self.cell` to the line, as the column at that position. It shows the part `marked`
    /// of the path in which `marks` lie.
    fn place(
        &mut self,
        at: usize,
        is_title: bool,
        marks: &[Range<usize>],
        marked: Range<usize>,
    ) -> io::Result<()> {
        let (column, Settings { layout, formats, .. }) = (self.columns[at], self.settings);
        self.line.extend((at > 0).then_some(match layout {
            Layout::Csv | Layout::Efu | Layout::Json => b',',
            Layout::Tsv => b'\t',
            _ => b' ',
        }));
        if *layout == Layout::Json {
            let key = column
                .title()
                .bytes()
                .map(|it| if it == b' ' { b'_' } else { it.to_ascii_lowercase() });
            self.line.extend([b'"'].into_iter().chain(key).chain(*b"\":"));
        }
        let padding = self.padding(at);
        if column.is_right_aligned() {
            let has_zeros =
                column == Column::Size && formats.pads_with_zeros && formats.is_ungrouped;
            self.line.extend(repeat_n(if has_zeros && !is_title { b'0' } else { b' ' }, padding));
        }
        match self.output.is_terminal {
            true => self.paint(column, marks, marked)?,
            false => self.line.extend(&self.cell),
        }
        if !column.is_right_aligned() {
            self.line.extend(repeat_n(b' ', padding));
        }
        Ok(())
    }

    fn padding(&mut self, at: usize) -> usize {
        if !self.settings.layout.is_columns()
            || self.settings.export_file.is_some()
            || at + 1 == self.columns.len()
        {
            return 0;
        }
        let width = self.settings.columns.width(self.columns[at]);
        let used = self.overflow + self.cell.chars().map(char::len_utf16).sum::<usize>();
        self.overflow = used.saturating_sub(width);
        width.saturating_sub(used)
    }

    fn paint(
        &mut self,
        column: Column,
        marks: &[Range<usize>],
        marked: Range<usize>,
    ) -> io::Result<()> {
        let usual =
            self.settings.columns.colours.get(&column).map(|it| style(*it)).unwrap_or_default();
        let highlight = style(self.settings.highlight_colour.unwrap_or(HIGHLIGHT_COLOUR));
        let is_marked = |at: usize| {
            marks.iter().any(|mark| at < marked.len() && mark.contains(&(marked.start + at)))
        };
        let mut start = 0;
        while start < self.cell.len() {
            let end = (start..self.cell.len()).find(|&at| is_marked(at) != is_marked(start));
            let (end, style) =
                (end.unwrap_or(self.cell.len()), if is_marked(start) { highlight } else { usual });
            write!(self.line, "{style}{}{style:#}", self.cell[start..end].as_bstr())?;
            start = end;
        }
        Ok(())
    }
}

/// A console attribute has four bits for the text and four for its background. Against ANSI's
/// numbers, red and blue are swapped.
fn style(attribute: u8) -> Style {
    let colour = |bits: u8| Ansi256Color(bits & 0b1010 | (bits & 1) << 2 | (bits >> 2) & 1).into();
    let background = Some(attribute >> 4).filter(|&bits| bits != 0).map(colour);
    Style::new().fg_color(Some(colour(attribute & 0xF))).bg_color(background)
}
