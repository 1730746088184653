//! One thread's compiled pattern and buffers.

use std::io::{self, Read};

use grep_matcher::LineTerminator;
use grep_regex::RegexMatcher;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink};

use super::pattern::{Pattern, PatternError};
use crate::documents::Document;

/// So many bytes fit the searcher's first buffer of 64 KiB, even once decoded from UTF-16.
const FITS_FIRST_BUFFER: u64 = 40 << 10;

/// How texts are searched, apart from the pattern.
#[derive(Clone, Copy, Debug, Default)]
pub struct SearchOptions {
    /// Lines to show before each match.
    pub before_context: usize,
    /// Lines to show after it.
    pub after_context: usize,
    /// Reading stops after so many matching lines.
    pub max_count: Option<u64>,
    /// Lines are counted as they pass, which takes time.
    pub line_numbers: bool,
    /// No text is taken for binary.
    pub all_text: bool,
    /// The most text held at once: a line with its context, or all of it for a multiline pattern.
    pub max_buffer_bytes: Option<usize>,
}

/// What a NUL byte in a text means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Binary {
    /// The file is binary, and the search of it stops.
    #[default]
    Skip,
    /// The file is binary. It is searched to its end, but its lines are not shown.
    Search,
    /// Nothing: it is text like any other (`-a`).
    Text,
}

/// A text to search.
pub enum Haystack<'a> {
    /// UTF-8, UTF-16 with a byte order mark, or bytes.
    Stream(&'a mut dyn Read, Binary),
    /// The whole of such a text.
    Bytes(&'a [u8], Binary),
    /// The text of a document.
    Document(&'a Document),
}

impl<'a> Haystack<'a> {
    pub(super) fn document(&self) -> Option<&'a Document> {
        match self {
            Haystack::Document(document) => Some(document),
            _ => None,
        }
    }
}

/// Searches one text after another. Each thread needs a clone of its own.
///
/// An error without an OS code means that a text needs more than
/// [`max_buffer_bytes`](SearchOptions::max_buffer_bytes), unless the reader made it.
#[derive(Clone)]
pub struct LineSearcher {
    pub(super) matcher: RegexMatcher,
    pub(super) texts: TextSearcher,
}

impl LineSearcher {
    /// Compiles the pattern.
    pub fn new(pattern: &Pattern, options: SearchOptions) -> Result<LineSearcher, PatternError> {
        let mut builder = SearcherBuilder::new();
        builder
            .invert_match(pattern.invert)
            .multi_line(pattern.multiline)
            .line_number(options.line_numbers)
            .before_context(options.before_context)
            .after_context(options.after_context)
            .max_matches(options.max_count)
            .heap_limit(options.max_buffer_bytes);
        if pattern.crlf {
            builder.line_terminator(LineTerminator::crlf());
        }
        let matcher = pattern.compile(options.all_text)?;
        Ok(LineSearcher { matcher, texts: TextSearcher::new(builder) })
    }

    /// The same without line numbers and context, which [`count`](LineSearcher::count) has no use for.
    #[must_use]
    pub fn for_counting(self) -> LineSearcher {
        let mut builder = self.texts.builder;
        builder.line_number(false).before_context(0).after_context(0);
        LineSearcher { texts: TextSearcher::new(builder), ..self }
    }
}

/// ripgrep's searcher, with the builder that gives it a new buffer.
#[derive(Clone)]
pub(super) struct TextSearcher {
    pub searcher: Searcher,
    builder: SearcherBuilder,
}

impl TextSearcher {
    fn new(builder: SearcherBuilder) -> TextSearcher {
        TextSearcher { searcher: builder.build(), builder }
    }

    pub fn search(
        &mut self,
        matcher: &RegexMatcher,
        haystack: Haystack,
        sink: impl Sink<Error = io::Error>,
    ) -> io::Result<()> {
        let TextSearcher { searcher, builder } = self;
        searcher.set_binary_detection(match haystack {
            Haystack::Stream(_, binary) | Haystack::Bytes(_, binary) => match binary {
                Binary::Skip => BinaryDetection::quit(0),
                Binary::Search => BinaryDetection::convert(0),
                Binary::Text => BinaryDetection::none(),
            },
            Haystack::Document(_) => BinaryDetection::none(),
        });
        match haystack {
            Haystack::Stream(reader, _) => {
                let mut counted = reader.take(u64::MAX);
                let result = searcher.search_reader(matcher, &mut counted, sink);
                // A buffer that has grown meets a late NUL sooner. A file's lines must not depend on which
                // files were read before it, as a content index changes those.
                if u64::MAX - counted.limit() > FITS_FIRST_BUFFER {
                    *searcher = builder.build();
                }
                result
            }
            Haystack::Bytes(bytes, _) => searcher.search_slice(matcher, bytes, sink),
            Haystack::Document(document) => {
                searcher.search_slice(matcher, document.text().as_bytes(), sink)
            }
        }
    }
}
