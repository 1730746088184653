//! A look into one match: a file's text around what `content:` found, or a folder's entries.

use std::collections::VecDeque;
use std::io::{self, BufRead};
use std::ops::Range;
use std::time::Duration;

use everfind_content::encoding::ReadBuffer;
use everfind_fs::disk::Opener;
use everfind_query::{
    CancelToken, Field, Filter, Flags, Matcher, Page, Property, Row, Scratch, Search, Unread,
    WaitLimits,
};

use super::PreparedSearch;
use super::execute::execute;
use crate::context::Context;
use crate::error::Result;
use crate::files::{FileAccess, Text};
use crate::request::Request;
use crate::scope;

const MAX_LINES: usize = 200;
const LINES_BEFORE_MATCH: usize = 2;
const MAX_LINE_BYTES: usize = 1024;
/// Of a long line, so much is kept before its match.
const BYTES_BEFORE_MATCH: usize = 24;
const MAX_MATCHES_IN_LINE: usize = 16;
const MAX_TERMS: usize = 8;
const MAX_BYTES: u64 = 1 << 20;
/// How far a file is read for the first match of `content:`.
const MAX_SEARCHED_BYTES: u64 = 64 << 20;
const INDEX_WAIT: Duration = Duration::from_millis(100);

/// What an entry holds, from [`PreparedSearch::preview`]. Its text is as untrusted as a name.
#[derive(Debug)]
pub enum Preview {
    /// Lines from a little before the first that `content:` matches, or else from the start.
    Text(Vec<PreviewLine>),
    /// The same for a document, whose lines are its paragraphs.
    Document(Vec<PreviewLine>),
    /// A folder's first entries by name, and how many it has.
    Folder(Vec<Row>, u64),
    /// Why there is nothing to show, as a phrase.
    Unavailable(&'static str),
}

/// One line of a [`Preview`], or a part of a long one.
#[derive(Clone, Debug)]
pub struct PreviewLine {
    /// Counted from 1.
    pub number: u64,
    /// Without its line break.
    pub text: Vec<u8>,
    /// The bytes of `text` that match, in no order.
    pub matches: Vec<Range<usize>>,
}

impl PreparedSearch {
    /// Looks into a row of this search, under the same rules as `content:`.
    pub fn preview(&self, row: &Row, cancel: &CancelToken) -> Result<Preview> {
        let context = self.instance.context(&self.policy, cancel);
        if context.file_list.is_some() {
            return Ok(Preview::Unavailable("a file list holds no contents"));
        } else if row.flags.is_folder() && !row.flags.contains(Flags::LINK) {
            return entries(context, row);
        }
        let mut access = FileAccess::new(context, context.backend(), &self.search)?;
        let Some(candidate) = access.candidate(row) else {
            return Ok(Preview::Unavailable("its mount does not respond"));
        };
        let (reader, mut buffer) = (access.reader(), ReadBuffer::default());
        let terms = content_terms(self.filter());
        let preview = reader.open(&candidate, &mut Opener::default()).and_then(|file| {
            let preview = match reader.text(&file, &candidate, &mut buffer)?.0 {
                Text::Document(document) => {
                    lines(document.text().as_bytes(), &terms, cancel).map(Preview::Document)
                }
                Text::Plain(mut text) => {
                    match text.fill_buf().is_ok_and(|head| head.contains(&0)) {
                        true => Ok(Preview::Unavailable("a binary file")),
                        false => lines(text, &terms, cancel).map(Preview::Text),
                    }
                }
            };
            preview.map_err(|_| Unread::Failed)
        });
        Ok(preview.unwrap_or_else(|unread| Preview::Unavailable(unread.phrase())))
    }
}

fn entries(context: Context, folder: &Row) -> Result<Preview> {
    if folder.flags.contains(Flags::UNREADABLE) {
        return Ok(Preview::Unavailable("the folder cannot be listed"));
    }
    let scopes = scope::select(context, &Request::default().scope(folder.path.to_path()))?.scopes;
    let search = Search {
        page: Page { offset: 0, limit: Some(MAX_LINES as u64) },
        wait_limits: WaitLimits::unchecked(INDEX_WAIT),
        ..context.search(&scopes, Filter::Number(Property::Depth, 1..=1))
    };
    let mut rows = Vec::new();
    let total = execute(context, &search, &mut rows)?.total;
    Ok(Preview::Folder(rows, total))
}

/// The `content:` terms that are not negated.
fn content_terms(filter: &Filter) -> Vec<Matcher> {
    match filter {
        Filter::All(parts) | Filter::Any(parts) => {
            parts.iter().flat_map(content_terms).take(MAX_TERMS).collect()
        }
        Filter::Text(Field::Content, pattern) => {
            Vec::from_iter(Matcher::new(Field::Content, pattern))
        }
        _ => Vec::new(),
    }
}

fn lines(
    text: impl BufRead,
    terms: &[Matcher],
    cancel: &CancelToken,
) -> io::Result<Vec<PreviewLine>> {
    let mut text = text.take(if terms.is_empty() { MAX_BYTES } else { MAX_SEARCHED_BYTES });
    let (mut head, mut kept) = (Vec::new(), VecDeque::new());
    let (mut line, mut scratch, mut is_found) = (Vec::new(), Scratch::default(), terms.is_empty());
    for number in 1.. {
        line.clear();
        if kept.len() == MAX_LINES
            || cancel.check().is_err()
            || text.read_until(b'\n', &mut line)? == 0
        {
            break;
        }
        let shown = excerpt(number, line.trim_ascii_end(), terms, &mut scratch);
        is_found |= !shown.matches.is_empty();
        if !is_found {
            head.extend((head.len() < MAX_LINES).then(|| shown.clone()));
            kept.drain(..kept.len().saturating_sub(LINES_BEFORE_MATCH - 1));
        }
        kept.push_back(shown);
    }
    Ok(if is_found { kept.into() } else { head })
}

/// The start of a line, or of a long one the part with its first match.
fn excerpt(number: u64, line: &[u8], terms: &[Matcher], scratch: &mut Scratch) -> PreviewLine {
    let part = |start: usize| {
        let boundary = |at: usize| {
            let mut before = (at.saturating_sub(3)..=at.min(line.len())).rev();
            before.find(|&at| line.get(at).is_none_or(|byte| byte & 0xC0 != 0x80))
        };
        let [start, end] =
            [start, start + MAX_LINE_BYTES].map(|at| boundary(at).unwrap_or(at.min(line.len())));
        &line[start..end]
    };
    let mut starts = (0..line.len()).step_by(MAX_LINE_BYTES / 2);
    let found = starts.find(|&at| terms.iter().any(|term| term.is_match(part(at), scratch)));
    let Some(mut start) = found else {
        return PreviewLine { number, text: part(0).to_vec(), matches: Vec::new() };
    };
    if line.len() > MAX_LINE_BYTES {
        let first = matches(part(start), terms).iter().map(|it| it.start).min();
        start += first.unwrap_or(0).saturating_sub(BYTES_BEFORE_MATCH);
    }
    PreviewLine { number, text: part(start).to_vec(), matches: matches(part(start), terms) }
}

fn matches(text: &[u8], terms: &[Matcher]) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    for term in terms {
        let mut from = 0;
        for _ in 0..MAX_MATCHES_IN_LINE {
            let spans = term.spans(&text[from..]);
            all.extend(spans.iter().map(|span| from + span.start..from + span.end));
            // An anchor of a regex would hold again at the start of the rest.
            let Some(last) = spans.last().filter(|_| term.plain().is_some()) else { break };
            from += last.end;
        }
    }
    all
}
