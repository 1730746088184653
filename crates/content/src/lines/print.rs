//! Prints matches as ripgrep does, in chunks of bounded size.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use everfind_query::escape::{printable, visible_json};
use grep_matcher::Matcher;
use grep_printer::{
    ColorSpecs, JSON, JSONBuilder, PathPrinter, PathPrinterBuilder, Standard, StandardBuilder,
    Stats, Summary, SummaryBuilder, SummaryKind,
};
use grep_regex::RegexMatcher;
use grep_searcher::{Searcher, Sink, SinkContext, SinkFinish, SinkMatch};
use serde_json::json;

use super::searcher::{Haystack, LineSearcher};
use super::writer::Buffer;
use crate::documents::{Document, Location};

/// Output is handed on once there is this much.
const CHUNK_BYTES: usize = 32 << 10;

/// What is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// The matching lines.
    #[default]
    Lines,
    /// ripgrep's JSON Lines (`--json`).
    Json,
    /// The number of matching lines in each file (`-c`).
    Count,
    /// The number of matches in each file (`--count-matches`).
    CountMatches,
    /// The paths of the files that match (`-l`).
    FilesWithMatches,
    /// The paths of those that do not (`--files-without-match`).
    FilesWithoutMatch,
    /// The paths of the files that would be searched (`--files`).
    Files,
}

/// ripgrep's options for output. The default is what `rg --no-filename` writes to a pipe.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Format {
    /// What is printed.
    pub layout: Layout,
    /// Nothing is, and the first match ends the search (`-q`).
    pub quiet: bool,
    /// Lines and counts come with their file's path (`-H`).
    pub with_path: bool,
    /// The path stands once, above the file's lines (`--heading`).
    pub heading: bool,
    /// Lines are numbered (`-n`).
    pub line_numbers: bool,
    /// The column of the first match is shown (`--column`).
    pub column: bool,
    /// Each match gets a line of its own (`--vimgrep`).
    pub per_match: bool,
    /// Only the matching part of a line is shown (`-o`).
    pub only_matching: bool,
    /// Longer lines are replaced by a remark (`--max-columns`).
    pub max_columns: Option<u64>,
    /// The start of such a line is shown too (`--max-columns-preview`).
    pub max_columns_preview: bool,
    /// A NUL follows each path (`--null`).
    pub null: bool,
    /// ANSI colours are used.
    pub color: bool,
    /// Control and invisible characters in names and lines are escaped, as a terminal needs.
    pub escape: bool,
    /// Each line is written as soon as it is found.
    pub line_buffered: bool,
    /// Files come in the order of their paths (`--sort path`).
    pub sorted: bool,
}

/// A piece of output.
#[derive(Debug)]
pub struct Chunk {
    /// What to write.
    pub bytes: Vec<u8>,
    /// So many bytes at its start set a file apart from earlier output, and go if there is none.
    pub separator_bytes: usize,
}

/// The statistics that end JSON output.
#[derive(Debug, Default)]
pub struct Totals(Stats);

impl Totals {
    /// Adds those of another thread.
    pub fn add(&mut self, other: &Totals) {
        self.0 += &other.0;
    }

    /// Writes the `summary` message of a search that took `elapsed`.
    pub fn write_json(&self, elapsed: Duration, output: &mut dyn Write) -> io::Result<()> {
        let (secs, nanos) = (elapsed.as_secs(), elapsed.subsec_nanos());
        let human = format!("{:.6}s", elapsed.as_secs_f64());
        let elapsed = json!({ "human": human, "nanos": nanos, "secs": secs });
        let data = json!({ "elapsed_total": elapsed, "stats": self.0 });
        let mut message = json!({ "data": data, "type": "summary" });
        message.sort_all_objects();
        writeln!(output, "{message}")
    }
}

enum Kind {
    Standard(Standard<Buffer>),
    Summary(Summary<Buffer>),
    Json(JSON<Buffer>),
}

/// One thread's printer.
pub struct Printer {
    kind: Kind,
    paths: PathPrinter<Buffer>,
    pending: Pending,
    totals: Totals,
}

/// Output that has not been handed on.
struct Pending {
    format: Format,
    buffer: Buffer,
    /// What stands between the output of two files.
    separator: &'static [u8],
    separator_bytes: usize,
}

impl Printer {
    /// A printer for what `searcher` finds.
    pub fn new(format: &Format, searcher: &LineSearcher) -> Printer {
        let buffer = Buffer::new(format.color, format.escape);
        let colors = match format.color {
            true => ColorSpecs::default_with_color(),
            false => ColorSpecs::default(),
        };
        let terminator = format.null.then_some(0);
        let summary = |kind| {
            let mut builder = SummaryBuilder::new();
            builder.kind(kind).color_specs(colors.clone()).path(format.with_path);
            Kind::Summary(builder.path_terminator(terminator).build(buffer.clone()))
        };
        let kind = match format.layout {
            Layout::FilesWithoutMatch if format.quiet => summary(SummaryKind::QuietWithoutMatch),
            _ if format.quiet => summary(SummaryKind::QuietWithMatch),
            Layout::Lines => Kind::Standard(
                StandardBuilder::new()
                    .color_specs(colors.clone())
                    .path(format.with_path)
                    .path_terminator(terminator)
                    .heading(format.heading)
                    .column(format.column)
                    .per_match(format.per_match)
                    .per_match_one_line(true)
                    .only_matching(format.only_matching)
                    .max_columns(format.max_columns)
                    .max_columns_preview(format.max_columns_preview)
                    .build(buffer.clone()),
            ),
            Layout::Json => Kind::Json(JSONBuilder::new().build(buffer.clone())),
            Layout::Count => summary(SummaryKind::Count),
            Layout::CountMatches => summary(SummaryKind::CountMatches),
            Layout::FilesWithMatches | Layout::Files => summary(SummaryKind::PathWithMatch),
            Layout::FilesWithoutMatch => summary(SummaryKind::PathWithoutMatch),
        };
        let searcher = &searcher.texts.searcher;
        let has_context = searcher.before_context().max(searcher.after_context());
        let separator: &[u8] = match kind {
            Kind::Standard(_) if format.heading => b"\n",
            Kind::Standard(_) if has_context > 0 => b"--\n",
            _ => b"",
        };
        let mut paths = PathPrinterBuilder::new();
        paths.color_specs(colors).terminator(terminator.unwrap_or(b'\n'));
        Printer {
            kind,
            paths: paths.build(buffer.clone()),
            pending: Pending { format: format.clone(), buffer, separator, separator_bytes: 0 },
            totals: Totals::default(),
        }
    }

    /// Prints what `searcher` finds in the text of `path`, and says whether that is a success, as
    /// for an exit status. `emit` takes each full chunk, and returns whether more is wanted.
    pub fn print(
        &mut self,
        searcher: &mut LineSearcher,
        path: &Path,
        haystack: Haystack,
        emit: &mut dyn FnMut(Chunk) -> bool,
    ) -> io::Result<bool> {
        let LineSearcher { matcher, texts } = searcher;
        let (matcher, document) = (&*matcher, haystack.document());
        let shown = self.pending.shown(path);
        let pending = &mut self.pending;
        let run = |inner: &mut dyn Sink<Error = io::Error>| {
            let sink = Chunked { inner, pending, emit, matcher, document, has_output: false };
            texts.search(matcher, haystack, sink)
        };
        match &mut self.kind {
            Kind::Standard(printer) => {
                let mut sink = printer.sink_with_path(matcher, &shown);
                run(&mut sink).map(|()| sink.has_match())
            }
            Kind::Summary(printer) => {
                let mut sink = printer.sink_with_path(matcher, &shown);
                run(&mut sink).map(|()| sink.has_match())
            }
            Kind::Json(printer) => {
                let mut sink = printer.sink_with_path(matcher, path);
                run(&mut sink)?;
                self.totals.0 += sink.stats();
                Ok(sink.has_match())
            }
        }
    }

    /// Prints a path alone.
    pub fn print_path(&mut self, path: &Path) -> io::Result<()> {
        if self.pending.format.quiet { Ok(()) } else { self.paths.write(&self.pending.shown(path)) }
    }

    /// The output that was not handed on yet.
    pub fn take_chunk(&mut self) -> Option<Chunk> {
        self.pending.take(1)
    }

    /// The statistics of JSON output since the last call.
    pub fn take_totals(&mut self) -> Totals {
        std::mem::take(&mut self.totals)
    }
}

impl Pending {
    fn shown<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        match self.format.escape.then(|| printable(path.as_os_str().as_encoded_bytes())) {
            Some(Cow::Owned(escaped)) => Cow::Owned(escaped.into()),
            _ => Cow::Borrowed(path),
        }
    }

    fn take(&mut self, min_bytes: usize) -> Option<Chunk> {
        let mut bytes = self.buffer.bytes();
        (bytes.len() >= min_bytes).then(|| Chunk {
            bytes: std::mem::take(&mut bytes),
            separator_bytes: std::mem::take(&mut self.separator_bytes),
        })
    }

    /// Adds a document's location to the lines that were printed from `start` on.
    fn add_location(&mut self, start: usize, has_heading: bool, location: &Location) {
        let (ending, label) = match (self.format.layout, location) {
            (Layout::Lines, _) => ("\n", format!(" [{location}]")),
            (Layout::Json, Location::Page(page)) => ("}}\n", format!(r#","page":{page}"#)),
            (Layout::Json, Location::Slide(slide)) => ("}}\n", format!(r#","slide":{slide}"#)),
            (Layout::Json, Location::Sheet(name)) => {
                ("}}\n", format!(r#","sheet":{}"#, visible_json(&json!(name).to_string())))
            }
            _ => return,
        };
        let mut bytes = self.buffer.bytes();
        let printed = bytes.split_off(start);
        for (at, line) in printed.split_inclusive(|&byte| byte == b'\n').enumerate() {
            match line.strip_suffix(ending.as_bytes()).filter(|_| at > 0 || !has_heading) {
                Some(text) => {
                    let label = printable(label.as_bytes());
                    bytes.extend([text, label.as_bytes(), ending.as_bytes()].concat());
                }
                None => bytes.extend_from_slice(line),
            }
        }
    }
}

/// Passes one file's events to a printer's sink, and hands on what that prints.
struct Chunked<'a> {
    inner: &'a mut dyn Sink<Error = io::Error>,
    pending: &'a mut Pending,
    emit: &'a mut dyn FnMut(Chunk) -> bool,
    matcher: &'a RegexMatcher,
    document: Option<&'a Document>,
    has_output: bool,
}

impl Chunked<'_> {
    fn forward(
        &mut self,
        location: Option<&Location>,
        event: impl FnOnce(&mut dyn Sink<Error = io::Error>) -> io::Result<bool>,
    ) -> io::Result<bool> {
        let start = self.pending.buffer.bytes().len();
        let goes_on = event(self.inner)?;
        if self.pending.buffer.bytes().len() == start {
            return Ok(goes_on);
        }
        let is_first = !std::mem::replace(&mut self.has_output, true);
        let Format { layout, heading, with_path, null, line_buffered, .. } = self.pending.format;
        if let Some(location) = location {
            let has_heading = layout == Layout::Json || (heading && with_path && !null);
            self.pending.add_location(start, is_first && has_heading, location);
        }
        if is_first {
            let separator = self.pending.separator;
            self.pending.buffer.bytes().splice(start..start, separator.iter().copied());
            self.pending.separator_bytes += if start == 0 { separator.len() } else { 0 };
        }
        let chunk = self.pending.take(if line_buffered { 1 } else { CHUNK_BYTES });
        Ok(chunk.is_none_or(&mut self.emit) && goes_on)
    }
}

impl Sink for Chunked<'_> {
    type Error = io::Error;

    fn begin(&mut self, searcher: &Searcher) -> io::Result<bool> {
        self.inner.begin(searcher)
    }

    fn matched(&mut self, searcher: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        let location = self.document.and_then(|document| {
            let first = self.matcher.find(found.bytes()).ok().flatten().map_or(0, |it| it.start());
            document.location(found.absolute_byte_offset() as usize + first)
        });
        self.forward(location, |sink| sink.matched(searcher, found))
    }

    fn context(&mut self, searcher: &Searcher, context: &SinkContext) -> io::Result<bool> {
        let offset = context.absolute_byte_offset() as usize;
        let location = self.document.and_then(|document| document.location(offset));
        self.forward(location, |sink| sink.context(searcher, context))
    }

    fn context_break(&mut self, searcher: &Searcher) -> io::Result<bool> {
        self.inner.context_break(searcher)
    }

    fn binary_data(&mut self, searcher: &Searcher, offset: u64) -> io::Result<bool> {
        self.inner.binary_data(searcher, offset)
    }

    fn finish(&mut self, searcher: &Searcher, finish: &SinkFinish) -> io::Result<()> {
        // When it sorts, ripgrep puts no separator before "binary file matches".
        self.has_output |= self.pending.format.sorted;
        self.forward(None, |sink| sink.finish(searcher, finish).map(|()| true)).map(drop)
    }
}
