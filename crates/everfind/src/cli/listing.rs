//! Prints the rows of a search as they come.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::ControlFlow;

use anstyle::Style;
use bstr::ByteSlice;
use everfind_core::{CancelToken, DuplicateGroup, Filter, Highlighter, Micros, RawPath, Row, Sink};
use jiff::tz::TimeZone;

use super::output::{self, FAINT, Output, QUANTITY, STRONG};
use super::relative::Relative;
use crate::render::file_list::{self, quoted};
use crate::render::{Palette, human};
use everfind_core::escape::printable;
use everfind_core::host::name_start;

/// What is printed for each row.
pub enum Layout {
    /// The path and a line break.
    Lines,
    /// The path and a NUL.
    Null,
    /// The size, one of the times, and the path.
    Long(TimeZone, fn(&Row) -> Option<Micros>),
    /// A line for a spreadsheet.
    Csv(TimeZone),
    /// A line of an Everything file list.
    Efu,
}

pub struct Listing {
    output: Output,
    layout: Layout,
    colours: Option<(Palette, Highlighter)>,
    relative: Option<Relative>,
    /// Cancelled once nobody reads on.
    cancel: CancelToken,
    printed: u64,
    escaped_a_line_break: bool,
    error: Option<io::Error>,
}

impl Listing {
    /// With colours, what matches `filter` is highlighted.
    pub fn new(output: Output, layout: Layout, filter: &Filter, cancel: CancelToken) -> Listing {
        let is_coloured = output.has_colour && matches!(layout, Layout::Lines | Layout::Long(..));
        let colours = is_coloured.then(|| (Palette::from_env(), Highlighter::new(filter)));
        let (printed, escaped_a_line_break, error) = (0, false, None);
        Listing {
            output,
            layout,
            colours,
            relative: None,
            cancel,
            printed,
            escaped_a_line_break,
            error,
        }
    }

    pub fn relative_to(self, relative: Option<Relative>) -> Listing {
        Listing { relative, ..self }
    }

    /// Starts a group of equal files, for a person. A program gets only the rows.
    pub fn heading(&mut self, group: DuplicateGroup) -> io::Result<()> {
        let is_for_people = match self.layout {
            Layout::Lines => self.output.is_terminal,
            Layout::Long(..) => true,
            _ => false,
        };
        if !is_for_people {
            return Ok(());
        }
        let style = if self.colours.is_some() { STRONG } else { Style::new() };
        let gap = if self.printed == 0 { "" } else { "\n" };
        let files = human::counted(group.count, "file", "files");
        let [size, freed] = [group.size, group.reclaimable].map(human::size);
        writeln!(self.output.writer, "{gap}{style}{files} of {size}, {freed} to be freed{style:#}")
    }

    /// Fails if a row could not be written.
    pub fn check(&mut self) -> io::Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// Ends the output, and says how many rows it has.
    pub fn finish(mut self) -> io::Result<u64> {
        if self.printed == 0 {
            self.header()?;
        }
        self.output.writer.flush()?;
        if self.escaped_a_line_break {
            output::note(r"Line breaks in names are shown as \n; -0 and --json keep them exact.");
        }
        Ok(self.printed)
    }

    fn header(&mut self) -> io::Result<()> {
        self.output.writer.write_all(match self.layout {
            Layout::Csv(_) => b"Name,Path,Size,Date Modified,Attributes\r\n",
            Layout::Efu => file_list::HEADER.as_bytes(),
            _ => b"",
        })
    }

    fn print(&mut self, row: &Row) -> io::Result<()> {
        if self.printed == 0 {
            self.header()?;
        }
        self.printed += 1;
        let is_terminal = self.output.is_terminal;
        let (out, path) = (&mut self.output.writer, row.path.as_bytes());
        match &self.layout {
            Layout::Lines => self.line(row)?,
            Layout::Null => {
                let (prefix, start) = split(self.relative.as_ref(), row);
                out.write_all(prefix.as_bytes())?;
                out.write_all(&escaped_if(&path[start..], is_terminal))?;
                out.write_all(b"\0")?;
            }
            Layout::Long(zone, time) => {
                let size = row.size.map(human::size).unwrap_or_default();
                let time = human::minute(time(row), zone);
                if self.colours.is_some() {
                    write!(out, "{QUANTITY}{size:>7}{QUANTITY:#}  {FAINT}{time:16}{FAINT:#}  ")?;
                } else {
                    write!(out, "{size:>7}  {time:16}  ")?;
                }
                self.line(row)?;
            }
            Layout::Csv(zone) => {
                for text in [&path[name_start(path)..], path] {
                    quoted(out, &without_formula(escaped_if(text, is_terminal)))?;
                    out.write_all(b",")?;
                }
                let size = row.size.map(|size| size.to_string()).unwrap_or_default();
                let letters: String = row.flags.letters().collect();
                write!(out, "{size},{},{letters}\r\n", human::second(row.modified, zone))?;
            }
            Layout::Efu => file_list::write(out, &escaped_if(path, is_terminal), row)?,
        }
        if is_terminal { self.output.writer.flush() } else { Ok(()) }
    }

    fn line(&mut self, row: &Row) -> io::Result<()> {
        let (prefix, start) = split(self.relative.as_ref(), row);
        let (out, path) = (&mut self.output.writer, &row.path.as_bytes()[start..]);
        out.write_all(prefix.as_bytes())?;
        // In a pipe a name stays exact, unless it would pass for two.
        let breaks_the_line = !self.output.is_terminal && path.find_byte(b'\n').is_some();
        self.escaped_a_line_break |= breaks_the_line;
        match &self.colours {
            None => out.write_all(&escaped_if(path, self.output.is_terminal || breaks_the_line))?,
            Some((palette, highlighter)) => {
                for (text, style) in
                    palette.paint(row, start..row.path.0.len(), &highlighter.spans(row, name_start))
                {
                    let style = style.map(|it| it.to_nu_ansi_term_style()).unwrap_or_default();
                    write!(out, "{}", style.paint(printable(text)))?;
                }
            }
        }
        out.write_all(b"\n")
    }
}

impl Sink for Listing {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        let Err(error) = self.print(row) else { return ControlFlow::Continue(()) };
        self.error = Some(error);
        self.cancel.cancel();
        ControlFlow::Break(())
    }
}

/// What to print before a row's path, and from which byte on to print that.
fn split(relative: Option<&Relative>, row: &Row) -> (RawPath, usize) {
    relative.map(|relative| relative.split(&row.path)).unwrap_or_default()
}

/// A name as it is, or escaped.
pub fn escaped_if(name: &[u8], escape: bool) -> Cow<'_, [u8]> {
    match escape.then(|| printable(name)) {
        Some(Cow::Owned(escaped)) => Cow::Owned(escaped.into_bytes()),
        _ => Cow::Borrowed(name),
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn without_formula(text: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    let is_formula = text.trim_start().chars().next().is_some_and(|c| "=+-@＝＋－＠".contains(c));
    if is_formula || matches!(text.first(), Some(b'\t' | b'\r' | b'\n')) {
        Cow::Owned([b"'", &*text].concat())
    } else {
        text
    }
}
