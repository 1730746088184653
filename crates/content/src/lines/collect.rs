//! Counts the matching lines of a text, and keeps those that are wanted.

use std::io;
use std::ops::Range;

use grep_matcher::Matcher;
use grep_regex::RegexMatcher;
use grep_searcher::{Searcher, Sink, SinkContext, SinkMatch};

use super::searcher::{Haystack, LineSearcher};
use crate::documents::{Document, Location};

/// The matches that are marked in one line.
const MAX_SPANS: usize = 1000;

/// A matching line, or a line of context beside one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The first line of a file is 1.
    pub number: u64,
    /// Its bytes, without the line break. They are untrusted, and need not be UTF-8.
    pub text: Vec<u8>,
    /// Where the pattern matches in `text`.
    pub spans: Vec<Range<usize>>,
    /// It is only shown for being near a match.
    pub is_context: bool,
    /// Bytes of a long line that were left out before `text`.
    pub cut_before: usize,
    /// Bytes left out after it.
    pub cut_after: usize,
    /// In a document, where its first match is.
    pub location: Option<Location>,
}

/// Which of a text's matching lines are kept.
#[derive(Clone, Debug)]
pub struct Window {
    /// Their positions among the matching lines, from 0.
    pub matches: Range<u64>,
    /// Longer lines are cut around their first match.
    pub max_line_bytes: Option<usize>,
}

impl LineSearcher {
    /// The number of matching lines. Reading stops once there are `enough`.
    pub fn count(&mut self, haystack: Haystack, enough: u64) -> io::Result<u64> {
        let mut counter = Counter { count: 0, enough };
        self.texts.search(&self.matcher, haystack, &mut counter)?;
        Ok(counter.count)
    }

    /// The matching lines in `window`, with their context. Reading stops after those.
    pub fn lines(&mut self, haystack: Haystack, window: &Window) -> io::Result<Vec<Line>> {
        let (matcher, document) = (&self.matcher, haystack.document());
        let mut collector = Collector { matcher, document, window, seen: 0, lines: Vec::new() };
        self.texts.search(matcher, haystack, &mut collector)?;
        let mut lines = collector.lines;
        // What follows the last match may be the context of a match beyond the window.
        let last = lines.iter().rfind(|line| !line.is_context).map(|line| line.number);
        let after = self.texts.searcher.after_context() as u64;
        lines.retain(|line| last.is_some_and(|last| line.number <= last.saturating_add(after)));
        Ok(lines)
    }
}

struct Counter {
    count: u64,
    enough: u64,
}

impl Sink for Counter {
    type Error = io::Error;

    fn matched(&mut self, searcher: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        self.count += if searcher.multi_line() { found.lines().count() as u64 } else { 1 };
        Ok(self.count < self.enough)
    }
}

struct Collector<'a> {
    matcher: &'a RegexMatcher,
    document: Option<&'a Document>,
    window: &'a Window,
    /// Matching lines so far.
    seen: u64,
    lines: Vec<Line>,
}

impl Collector<'_> {
    /// `offset` is that of the line in the whole text.
    fn line(&self, number: u64, offset: u64, text: &[u8], mut spans: Vec<Range<usize>>) -> Line {
        let text = text.strip_suffix(b"\n").map_or(text, |it| it.strip_suffix(b"\r").unwrap_or(it));
        let first = spans.first().cloned().unwrap_or_default();
        let location = self.document.and_then(|it| it.location(offset as usize + first.start));
        let kept = excerpt(text, first, self.window.max_line_bytes.unwrap_or(usize::MAX));
        spans.retain(|span| span.start <= kept.end);
        let inside = |at: usize| at.clamp(kept.start, kept.end) - kept.start;
        Line {
            number,
            spans: spans.iter().map(|span| inside(span.start)..inside(span.end)).collect(),
            is_context: false,
            cut_before: kept.start,
            cut_after: text.len() - kept.end,
            location: location.cloned(),
            text: text[kept].to_vec(),
        }
    }

    /// The matches in the lines of `found`, counted from the start of the first.
    fn spans(&self, searcher: &Searcher, found: &SinkMatch) -> Vec<Range<usize>> {
        let (range, mut spans) = (found.bytes_range_in_buffer(), Vec::new());
        // A multiline match may depend on the text around its lines.
        let (text, start) = match searcher.multi_line_with_matcher(self.matcher) {
            true => (found.buffer(), range.start),
            false => (found.bytes().strip_suffix(b"\n").unwrap_or(found.bytes()), 0),
        };
        let _ = self.matcher.find_iter_at(text, start, |span| {
            let span = span.start() - start..span.end() - start;
            let is_inside = span.start < range.len();
            spans.extend(is_inside.then_some(span));
            is_inside && spans.len() < MAX_SPANS
        });
        spans
    }
}

impl Sink for Collector<'_> {
    type Error = io::Error;

    fn matched(&mut self, searcher: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        let (mut spans, mut start) = (None, 0);
        for (text, number) in found.lines().zip(found.line_number().unwrap_or(1)..) {
            let end = start + text.len();
            if self.seen >= self.window.matches.end {
                return Ok(false);
            } else if self.seen < self.window.matches.start {
                self.lines.clear();
            } else {
                if self.seen == self.window.matches.start {
                    let before = searcher.before_context() as u64;
                    self.lines.retain(|line| line.number.saturating_add(before) >= number);
                }
                let all = spans.get_or_insert_with(|| self.spans(searcher, found)).iter();
                let own = all.filter(|it| it.start < end && (it.start >= start || it.end > start));
                let own = own.map(|it| it.start.max(start) - start..it.end.min(end) - start);
                let offset = found.absolute_byte_offset() + start as u64;
                self.lines.push(self.line(number, offset, text, own.collect()));
            }
            (self.seen, start) = (self.seen + 1, end);
        }
        Ok(self.seen < self.window.matches.end || searcher.after_context() > 0)
    }

    fn context(&mut self, _: &Searcher, context: &SinkContext) -> io::Result<bool> {
        if self.seen >= self.window.matches.start {
            let (number, offset) = (context.line_number(), context.absolute_byte_offset());
            let line = self.line(number.unwrap_or(1), offset, context.bytes(), Vec::new());
            self.lines.push(Line { is_context: true, ..line });
        }
        Ok(true)
    }
}

/// At most `max` bytes of `text` around `span`, which split no character.
fn excerpt(text: &[u8], span: Range<usize>, max: usize) -> Range<usize> {
    if text.len() <= max {
        return 0..text.len();
    }
    let lead = max.saturating_sub(span.len()) / 2;
    let start = span.start.saturating_sub(lead).min(text.len() - max);
    let starts_character = |at: &usize| text.get(*at).is_none_or(|byte| byte & 0xC0 != 0x80);
    let end = (start..=start + max).rev().take(4).find(starts_character).unwrap_or(start + max);
    (start..=end).take(4).find(starts_character).unwrap_or(start)..end
}
