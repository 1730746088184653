//! Looks for one pattern in a file, with ripgrep's searcher: UTF-8, or UTF-16 with a BOM.
//!
//! A pattern sees the whole text, so it can span lines. Patterns that cannot tell the difference
//! get it a block of lines at a time, and stop at the first match.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek};

use everfind_query::{
    CancelToken, Error, Field, GlobToken, Matcher, Pattern, PatternKind, Scratch, Unread,
};
use grep_matcher::{LineTerminator, Match, NoCaptures};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, SinkMatch};

use super::format;

/// The most text that one thread holds: a line, or the file if the pattern spans lines.
const MAX_TEXT_BYTES: usize = 64 << 20;

/// Read at once from the start of a file. The searcher would ask for three bytes, to look for a BOM.
const HEAD: usize = 16 << 10;

/// A compiled `content:` term.
pub struct Content {
    matcher: Matcher,
    within_lines: bool,
    /// No match holds a NUL or depends on where a line starts.
    breaks_at_nul: bool,
    is_ascii: bool,
}

/// One thread's buffers.
pub struct Buffers {
    searcher: Searcher,
    scratch: RefCell<Scratch>,
    head: Vec<u8>,
}

impl Default for Buffers {
    fn default() -> Buffers {
        let mut builder = SearcherBuilder::new();
        builder.line_number(false).multi_line(true).heap_limit(Some(MAX_TEXT_BYTES));
        Buffers { searcher: builder.build(), scratch: RefCell::default(), head: vec![0; HEAD] }
    }
}

impl Content {
    pub fn new(pattern: &Pattern) -> Result<Content, Error> {
        let matcher = Matcher::new(Field::Content, pattern)?;
        let within_lines = matcher.is_within_lines();
        let is_ascii = match &pattern.kind {
            PatternKind::Regex(text) => {
                text.is_ascii() && ![r"\p", r"\x", r"\u"].iter().any(|it| text.contains(it))
            }
            PatternKind::Glob { tokens, .. } => tokens
                .iter()
                .all(|token| !matches!(token, GlobToken::Text(text) if !text.is_ascii())),
        };
        let breaks_at_nul = within_lines
            && matches!(&pattern.kind, PatternKind::Glob { tokens, .. }
                if matches!(&tokens[..], [GlobToken::Text(text)] if !text.contains('\0')));
        Ok(Content { matcher, within_lines, breaks_at_nul, is_ascii })
    }

    /// Whether `file`, which is at its start and is called `name`, matches.
    pub fn is_in(
        &self,
        (mut file, name): (&File, &[u8]),
        reader: &mut Buffers,
        cancel: &CancelToken,
    ) -> Result<bool, Unread> {
        let Buffers { searcher, scratch, head } = reader;
        let mut search = |text: &mut dyn Read| self.search(text, searcher, scratch, cancel);
        let mut rest = Cancellable::new(file, cancel);
        let length = rest.read(head).map_err(|_| Unread::Failed)?;
        let head = &head[..length];
        if format::is_document(name, head) {
            return Err(Unread::Document);
        } else if head.is_empty() {
            return Ok(self.matcher.is_match(b"", &mut Scratch::default()));
        } else if search(&mut head.chain(&mut rest))? {
            return Ok(true);
        } else if format::is_wide_text(head) {
            return Err(Unread::Encoding);
        } else if !rest.encoding.is_legacy_text() {
            return Ok(false);
        }
        // All legacy encodings agree on ASCII, but `cafe` and `caf.` also match a Latin-1 `café`.
        file.rewind().map_err(|_| Unread::Failed)?;
        let mut latin = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::WINDOWS_1252))
            .build(Cancellable::new(file, cancel));
        let could_match = !self.is_ascii || search(&mut latin)?;
        if could_match { Err(Unread::Encoding) } else { Ok(false) }
    }

    fn search(
        &self,
        text: impl Read,
        searcher: &mut Searcher,
        scratch: &RefCell<Scratch>,
        cancel: &CancelToken,
    ) -> Result<bool, Unread> {
        // Breaking lines at NUL keeps a binary file from being one endless line.
        searcher.set_binary_detection(match self.breaks_at_nul {
            true => BinaryDetection::convert(0),
            false => BinaryDetection::none(),
        });
        let mut found = Found(false);
        let searched = searcher.search_reader(LineMatcher(self, scratch, cancel), text, &mut found);
        // What is not the system's error is a limit, of the searcher or of the matcher.
        searched.map(|()| found.0).map_err(|error| match error.raw_os_error() {
            Some(_) => Unread::Failed,
            None => Unread::TooLarge,
        })
    }
}

/// A file that fails to read once the search is to stop.
struct Cancellable<'a> {
    file: &'a File,
    cancel: &'a CancelToken,
    has_ended: bool,
    encoding: format::EncodingCheck,
}

impl<'a> Cancellable<'a> {
    fn new(file: &'a File, cancel: &'a CancelToken) -> Cancellable<'a> {
        Cancellable { file, cancel, has_ended: false, encoding: Default::default() }
    }
}

impl Read for Cancellable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.cancel.check().map_err(io::Error::other)?;
        let length = if self.has_ended { 0 } else { self.file.read(buffer)? };
        self.has_ended |= length == 0 && !buffer.is_empty();
        self.encoding.read(&buffer[..length]);
        Ok(length)
    }
}

struct Found(bool);

impl grep_searcher::Sink for Found {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, _: &SinkMatch) -> io::Result<bool> {
        self.0 = true;
        Ok(false)
    }
}

/// Lends our matcher to the searcher. It knows whether a text matches, but not where.
struct LineMatcher<'a>(&'a Content, &'a RefCell<Scratch>, &'a CancelToken);

impl grep_matcher::Matcher for LineMatcher<'_> {
    type Captures = NoCaptures;
    type Error = Error;

    fn find_at(&self, text: &[u8], at: usize) -> Result<Option<Match>, Error> {
        let end = if self.0.within_lines { at } else { text.len() };
        let found = self.0.matcher.is_match_until(&text[at..], &mut self.1.borrow_mut(), self.2)?;
        let found = found.ok_or(Error::Backtracking)?;
        Ok(found.then(|| Match::new(at, end)))
    }

    fn new_captures(&self) -> Result<NoCaptures, Error> {
        Ok(NoCaptures::new())
    }

    fn line_terminator(&self) -> Option<LineTerminator> {
        self.0.within_lines.then(LineTerminator::default)
    }
}
