//! Matches a pattern against a file's text, in bounded memory.
//!
//! A pattern sees the whole text, so it can span lines. Most cannot tell the difference, and get
//! a block of lines at a time, which a prefilter usually rules out unfolded. The rest hold a short
//! text whole, and stream a long one.

mod prefilter;
mod stream;

use std::io::BufRead;

use bstr::ByteSlice;

use self::prefilter::Prefilter;
use self::stream::{BLOCK_BYTES, next_block};
use super::PatternError;
use super::matcher::{Matcher, Scratch, Strategy};
use crate::{Anchor, CancelToken, Field, Pattern, Unread};

/// A longer line, or a longer text for a pattern that spans lines, is streamed.
const STREAM_BYTES: usize = 256 << 10;
/// The same for a pattern that streams badly or not at all.
const MAX_HELD_BYTES: usize = 64 << 20;

/// A compiled `content:` pattern.
#[derive(Debug)]
pub struct ContentMatcher {
    matcher: Matcher,
    breaks: Breaks,
    prefilter: Option<Prefilter>,
}

/// Where a text can be cut with no effect on whether it matches.
#[derive(Clone, Copy, Debug)]
enum Breaks {
    Nowhere,
    Lines,
    /// After any control character that is not in this set of bits. That keeps a binary file from
    /// being one long line.
    Controls(u32),
}

impl ContentMatcher {
    /// Compiles `pattern`.
    pub fn new(pattern: &Pattern) -> Result<ContentMatcher, PatternError> {
        let matcher = Matcher::new(Field::Content, pattern)?;
        let breaks = match &matcher.strategy {
            Strategy::Literal {
                start: Anchor::Free | Anchor::Word,
                finder,
                end: Anchor::Free | Anchor::Word,
            } => {
                let controls = finder.needle().iter().filter(|&&byte| byte < b' ');
                Breaks::Controls(controls.fold(0, |set, byte| set | 1 << byte))
            }
            Strategy::Linear(regex) if !regex.cost.spans_lines => Breaks::Lines,
            Strategy::Backtracking(regex) if !regex.cost.spans_lines => Breaks::Lines,
            _ => Breaks::Nowhere,
        };
        let literals = &matcher.required_literals().literals;
        let prefilter = literals.iter().max_by_key(|it| it.len()).and_then(|it| Prefilter::new(it));
        Ok(ContentMatcher { matcher, breaks, prefilter })
    }

    /// Whether `text`, which is UTF-8 or binary, matches. A cancellation is [`Unread::Failed`].
    pub fn is_match(
        &self,
        text: &mut dyn BufRead,
        scratch: &mut Scratch,
        cancel: &CancelToken,
    ) -> Result<bool, Unread> {
        let mut held = std::mem::take(&mut scratch.held);
        let found = self.search(text, &mut held, scratch, cancel);
        held.clear();
        held.shrink_to(STREAM_BYTES + BLOCK_BYTES);
        scratch.held = held;
        found
    }

    /// `held` is the text since the last break.
    fn search(
        &self,
        text: &mut dyn BufRead,
        held: &mut Vec<u8>,
        scratch: &mut Scratch,
        cancel: &CancelToken,
    ) -> Result<bool, Unread> {
        let max_held = if stream::is_exact(&self.matcher) { STREAM_BYTES } else { MAX_HELD_BYTES };
        let mut is_empty = true;
        while held.len() <= max_held {
            let block = next_block(text)?;
            if block.is_empty() {
                return Ok((is_empty || !held.is_empty()) && self.test(held, scratch, cancel)?);
            }
            let (length, mut rest) = (block.len(), block);
            if !held.is_empty()
                && let Some(first) = self.breaks.first(rest)
            {
                held.extend_from_slice(&rest[..=first]);
                if self.test(held, scratch, cancel)? {
                    return Ok(true);
                }
                held.clear();
                rest = &rest[first + 1..];
            }
            if held.is_empty()
                && let Some(last) = self.breaks.last(rest)
            {
                if self.test(&rest[..=last], scratch, cancel)? {
                    return Ok(true);
                }
                rest = &rest[last + 1..];
            }
            held.extend_from_slice(rest);
            text.consume(length);
            is_empty = false;
        }
        stream::is_match(&self.matcher, held, text, scratch, cancel)
    }

    fn test(
        &self,
        text: &[u8],
        scratch: &mut Scratch,
        cancel: &CancelToken,
    ) -> Result<bool, Unread> {
        // Only folding is slow, and the prefilter is there to avoid it.
        if let Some(prefilter) = &self.prefilter
            && self.matcher.must_fold(text)
            && !prefilter.may_match(text, &mut scratch.folded)
        {
            return Ok(false);
        }
        let found = self.matcher.is_match_until(text, scratch, cancel);
        found.map_err(|_| Unread::Failed)?.ok_or(Unread::Backtracking)
    }
}

impl Breaks {
    fn first(self, text: &[u8]) -> Option<usize> {
        match self {
            Breaks::Nowhere => None,
            Breaks::Lines => text.find_byte(b'\n'),
            Breaks::Controls(kept) => text.iter().position(|&byte| is_break(byte, kept)),
        }
    }

    fn last(self, text: &[u8]) -> Option<usize> {
        match self {
            Breaks::Nowhere => None,
            Breaks::Lines => text.rfind_byte(b'\n'),
            Breaks::Controls(kept) => text.iter().rposition(|&byte| is_break(byte, kept)),
        }
    }
}

fn is_break(byte: u8, kept: u32) -> bool {
    byte < b' ' && kept & 1 << byte == 0
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::{Anchor, ByteSlice, CancelToken, ContentMatcher, Pattern, Scratch, stream};
    use crate::{GlobToken, PatternKind};

    /// Letters in several spellings, marks, ligatures, breaks and bytes that are no UTF-8.
    const PIECES: [&str; 24] = [
        "a",
        "A",
        "e",
        "s",
        "f",
        "i",
        " ",
        "\n",
        "\r\n",
        "\0",
        "é",
        "É",
        "\u{301}",
        "ß",
        "ﬁ",
        "Ａ",
        "𝐞",
        "端",
        "口",
        "한",
        "\u{1112}\u{1161}",
        "\u{11AB}",
        "Ё",
        "е",
    ];

    fn text(length: std::ops::Range<usize>) -> impl Strategy<Value = Vec<u8>> {
        let piece = prop_oneof![
            12 => proptest::sample::select(&PIECES[..]).prop_map(|it| it.as_bytes().to_vec()),
            1 => (0x80..=0xFF_u8).prop_map(|byte| vec![byte]),
        ];
        proptest::collection::vec(piece, length).prop_map(|pieces| pieces.concat())
    }

    /// Checks both ways of reading against a match of the whole text at once.
    fn check(pattern: &Pattern, text: &[u8], block: usize) {
        let (scratch, cancel) = (&mut Scratch::default(), &CancelToken::default());
        let content = ContentMatcher::new(pattern).unwrap();
        let expected = Ok(content.matcher.is_match(text, scratch));
        let reader = || BufReader::with_capacity(block, text);
        assert_eq!(content.is_match(&mut reader(), scratch, cancel), expected);
        let held = &mut Vec::new();
        assert_eq!(
            stream::is_match(&content.matcher, held, &mut reader(), scratch, cancel),
            expected
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 600, ..Config::default() })]

        #[test]
        fn text_matches_in_blocks_as_it_does_whole(
            (before, wanted, after) in (text(0..60), text(1..5), text(0..60)),
            anchors in proptest::array::uniform2(0..6_usize),
            (is_there, case, diacritics, block) in (any::<bool>(), any::<bool>(), any::<bool>(), 1..200_usize),
        ) {
            let [start, end] =
                anchors.map(|it| *[Anchor::Word, Anchor::Edge].get(it).unwrap_or(&Anchor::Free));
            let tokens = vec![GlobToken::Text(wanted.to_str_lossy().into())];
            let kind = PatternKind::Glob { start, tokens, end, skipped: crate::Skipped::NOTHING };
            let text = [before, if is_there { wanted } else { Vec::new() }, after].concat();
            check(&Pattern { kind, case, diacritics }, &text, block);
        }

        #[test]
        fn a_regex_matches_in_blocks_as_it_does_whole(
            source in r"([aesé端.^$|]|\\s|a\*|\(s\|é\)\+|\\z|\\A|\[\^a\]){1,4}",
            text in text(0..30),
            block in 1..40_usize,
        ) {
            let kind = PatternKind::Regex(source);
            check(&Pattern { kind, case: false, diacritics: false }, &text, block);
        }
    }
}
