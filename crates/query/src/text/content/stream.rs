//! Matches a text that is too long to hold: it is folded and searched a piece at a time.

use std::io::BufRead;

use memchr::memmem::Finder;

use crate::text::fold::is_jamo;
use crate::text::linear::DfaStream;
use crate::text::matcher::{Matcher, Scratch, Strategy, satisfies};
use crate::{Anchor, CancelToken, Unread};

/// The most text that is taken from the reader at once.
pub const BLOCK_BYTES: usize = 256 << 10;

pub fn next_block(text: &mut dyn BufRead) -> Result<&[u8], Unread> {
    let block = text.fill_buf().map_err(|_| Unread::Failed)?;
    Ok(&block[..block.len().min(BLOCK_BYTES)])
}

/// The longest character in UTF-8.
const CHAR_BYTES: usize = 4;

/// Whether streaming decides every text.
pub fn is_exact(matcher: &Matcher) -> bool {
    match &matcher.strategy {
        Strategy::Literal { .. } => true,
        Strategy::Linear(regex) => !regex.has_unicode_word_boundary(),
        Strategy::Backtracking(_) => false,
    }
}

/// Whether `held`, followed by `rest`, matches.
pub fn is_match(
    matcher: &Matcher,
    held: &mut Vec<u8>,
    rest: &mut dyn BufRead,
    scratch: &mut Scratch,
    cancel: &CancelToken,
) -> Result<bool, Unread> {
    let mut stream = match &matcher.strategy {
        Strategy::Literal { start, finder, end } => {
            let (window, anchors) = (Vec::new(), [*start, *end]);
            Stream::Literal(LiteralStream { finder, anchors, window, is_at_start: true })
        }
        Strategy::Linear(regex) => Stream::Dfa(Box::new(regex.stream().ok_or(Unread::TooLarge)?)),
        Strategy::Backtracking(_) => return Err(Unread::TooLarge),
    };
    loop {
        cancel.check().map_err(|_| Unread::Failed)?;
        let block = next_block(rest)?;
        let (length, is_last) = (block.len(), block.is_empty());
        held.extend_from_slice(block);
        rest.consume(length);
        let end = if is_last { held.len() } else { foldable_length(held) };
        let piece =
            matcher.prepare(&held[..end], &mut scratch.folded, &mut scratch.counter, Some(cancel));
        let piece = piece.map_err(|_| Unread::Failed)?;
        let found = match &mut stream {
            Stream::Literal(literal) => literal.push(piece, is_last),
            Stream::Dfa(dfa) => dfa.push(piece, is_last, &mut scratch.counter, cancel)?,
        };
        if let Some(found) = found {
            return Ok(found);
        }
        held.drain(..end);
    }
}

/// How much of `text` folds the same whatever follows: all before its last character, and before
/// the Hangul letters that may yet join into a syllable.
fn foldable_length(text: &[u8]) -> usize {
    let starts = (0..text.len()).rev().take(4 * CHAR_BYTES).filter(|&at| text[at] & 0xC0 != 0x80);
    let is_whole = |&at: &usize| {
        let (c, length) = bstr::decode_utf8(&text[at..]);
        c.map_or(at + length < text.len(), |c| !is_jamo(c))
    };
    starts.clone().find(is_whole).or(starts.min()).unwrap_or(text.len())
}

enum Stream<'a> {
    Literal(LiteralStream<'a>),
    Dfa(Box<DfaStream<'a>>),
}

struct LiteralStream<'a> {
    finder: &'a Finder<'static>,
    anchors: [Anchor; 2],
    /// The end of the earlier text, enough for a match and the character before it.
    window: Vec<u8>,
    is_at_start: bool,
}

impl LiteralStream<'_> {
    /// Takes the next folded text. `None` if the answer depends on what follows.
    fn push(&mut self, text: &[u8], is_last: bool) -> Option<bool> {
        self.window.extend_from_slice(text);
        let (window, length, [start, end]) =
            (&self.window, self.finder.needle().len(), self.anchors);
        let mut from = if self.is_at_start { 0 } else { CHAR_BYTES };
        while let Some(found) = window.get(from..).and_then(|rest| self.finder.find(rest)) {
            let (before, after) = (&window[..from + found], &window[from + found + length..]);
            if (is_last || !after.is_empty())
                && satisfies(start, bstr::decode_last_utf8(before).0, true)
                && satisfies(end, bstr::decode_utf8(after).0, true)
            {
                return Some(true);
            }
            from += found + 1;
        }
        if let Some(passed @ 1..) = window.len().checked_sub(length + CHAR_BYTES) {
            self.window.drain(..passed);
            self.is_at_start = false;
        }
        (is_last || (start == Anchor::Edge && !self.is_at_start)).then_some(false)
    }
}
