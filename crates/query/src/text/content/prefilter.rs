//! Tells whether the fold of a text contains a literal, without folding the text.
//!
//! In ASCII that is a search that ignores case. Elsewhere any letter may be accented, wide or
//! followed by marks, so there are too many spellings to list. But wherever the literal is, two of
//! its letters meet, and each is either itself in ASCII or a well-formed longer character. Such
//! places are found with SIMD. In binary data they are one in a thousand, and only the few
//! characters around each are folded.

use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use bstr::ByteSlice;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use memchr::memmem::Finder;
use regex_automata::util::prefilter::Prefilter as Literals;
use regex_automata::{MatchKind, Span};

use crate::text::fold::{Folding, fold};

/// The bytes before and after a place that say whether two characters meet there.
const BEFORE: usize = 4;
const AFTER: usize = 2;
const MAX_LANES: usize = 64;
/// Of the literal, this many bytes are searched for in every mix of cases.
const ASCII_BYTES: usize = 4;

/// Holds every character that folds to several, as `ß` and `ﬁ` do.
#[rustfmt::skip]
const LIGATURES: &[RangeInclusive<u32>] = &[
    0xC6..=0xFE, 0x132..=0x153, 0x1C4..=0x1FD, 0x587..=0x587, 0x675..=0x678, 0x9CB..=0x9CC,
    0xB48..=0xB4C, 0xB94..=0xB94, 0xBCA..=0xBCC, 0xCC0..=0xCCB, 0xD4A..=0xD4C, 0xDDC..=0xDDE,
    0xE33..=0xE33, 0xEB3..=0xEB3, 0xEDC..=0xEDD, 0xF43..=0xFB9, 0x1026..=0x1026, 0x1B06..=0x1B43,
    0x1D2D..=0x1D2D, 0x1E9A..=0x1E9E, 0x20A8..=0x20A8, 0x2116..=0x217B, 0x2469..=0x2473,
    0x309F..=0x309F, 0x30FF..=0x30FF, 0x3250..=0x325F, 0x32B1..=0x32CF, 0x32FF..=0x33FF,
    0xA7F9..=0xA7F9, 0xFB00..=0xFB17, 0xFB4F..=0xFB4F, 0xFBDD..=0xFDFC, 0xFEF5..=0xFEFC,
    0x10783..=0x10783, 0x1112E..=0x1112F, 0x1134B..=0x1134C, 0x11383..=0x113C8, 0x114BB..=0x114BE,
    0x115BA..=0x115BB, 0x11938..=0x11938, 0x16121..=0x16128, 0x16D68..=0x16D6A, 0x1B123..=0x1B126,
    0x1D6A6..=0x1D6A6, 0x1DF95..=0x1DF95, 0x1F12D..=0x1F190, 0x1F200..=0x1F201,
];

/// The folds of the [`LIGATURES`], each followed by a NUL.
static FOLDED_LIGATURES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let ligatures = LIGATURES.iter().cloned().flatten().filter_map(char::from_u32);
    let (text, mut folded) = (String::from_iter(ligatures.flat_map(|c| [c, '\0'])), Vec::new());
    fold(text.as_bytes(), Folding::default(), &mut folded);
    folded
});

#[derive(Debug)]
pub struct Prefilter {
    literal: Finder<'static>,
    /// The ASCII bytes that fold to a part of the literal, as a set of bits.
    letters: u128,
    /// Finds the literal's bytes from this offset on, in any case. `None` if it is not ASCII.
    ascii: Option<(usize, Literals)>,
    /// Chosen for the first text that is not ASCII.
    pair: OnceLock<Pair>,
}

/// Two neighbours in the literal that no single character folds to.
#[derive(Clone, Copy, Debug)]
struct Pair {
    /// `None` if there are no such two, and `right` must do alone.
    left: Option<char>,
    right: char,
}

impl Prefilter {
    /// For a folded `literal`. `None` if bytes that are no UTF-8 could match it.
    pub fn new(literal: &[u8]) -> Option<Prefilter> {
        if literal.is_empty() || literal.chars().any(|c| c == char::REPLACEMENT_CHARACTER) {
            return None;
        }
        let letters = literal.iter().filter(|byte| byte.is_ascii());
        let letters = letters.fold(0, |set, byte| set | 1 << byte | 1 << byte.to_ascii_uppercase());
        let ascii = if literal.is_ascii() { Some(ascii_finder(literal)?) } else { None };
        let literal = Finder::new(literal).into_owned();
        Some(Prefilter { literal, letters, ascii, pair: OnceLock::new() })
    }

    /// Whether the fold of `text` contains the literal. `folded` is a buffer.
    pub fn may_match(&self, text: &[u8], folded: &mut Vec<u8>) -> bool {
        if text.is_ascii() {
            return self.is_in_ascii(text);
        }
        let pair = *self.pair.get_or_init(|| Pair::of(self.literal.needle()));
        dispatch!(Level::new(), simd => self.is_in_any(simd, pair, text, folded))
    }

    fn is_in_ascii(&self, text: &[u8]) -> bool {
        let (Some((offset, finder)), literal) = (&self.ascii, self.literal.needle()) else {
            return false;
        };
        let mut span = Span { start: *offset.min(&text.len()), end: text.len() };
        while let Some(found) = finder.find(text, span) {
            let candidate = text[found.start - offset..].get(..literal.len());
            if candidate.is_some_and(|it| it.eq_ignore_ascii_case(literal)) {
                return true;
            }
            span.start = found.start + 1;
        }
        false
    }

    #[inline(always)]
    fn is_in_any<S: Simd>(&self, simd: S, pair: Pair, text: &[u8], folded: &mut Vec<u8>) -> bool {
        let (lanes, test) = (S::u8s::LEN, PairTest::new(simd, pair));
        let (mut searched, mut padded) = (0, [0; BEFORE + MAX_LANES + AFTER]);
        for at in (0..text.len()).step_by(lanes) {
            let window = match text.get(at.wrapping_sub(BEFORE)..at + lanes + AFTER) {
                Some(window) => window,
                None => pad(text, at, &mut padded),
            };
            let mut places = test.places(simd, window);
            while places != 0 {
                let place = at + places.trailing_zeros() as usize;
                places &= places - 1;
                if (searched..text.len()).contains(&place) {
                    match self.search_around(text, place, folded) {
                        Ok(()) => return true,
                        Err(end) => searched = end,
                    }
                }
            }
        }
        false
    }

    /// Searches the characters around `place` that could be part of a match. Without one, says
    /// where they end.
    #[inline(never)]
    fn search_around(&self, text: &[u8], place: usize, folded: &mut Vec<u8>) -> Result<(), usize> {
        let fits = |(c, length): (Option<char>, usize)| {
            c.filter(|&c| !c.is_ascii() || self.letters & 1 << c as u32 != 0).map(|_| length)
        };
        let (mut start, mut end) = (place, place);
        while let Some(length) = fits(bstr::decode_last_utf8(&text[..start])) {
            start -= length;
        }
        while let Some(length) = fits(bstr::decode_utf8(&text[end..])) {
            end += length;
        }
        folded.clear();
        fold(&text[start..end], Folding::default(), folded);
        self.literal.find(folded).map(drop).ok_or(end)
    }
}

/// Finds the rarest few bytes of an ASCII literal in any case, and says where in it they are.
fn ascii_finder(literal: &[u8]) -> Option<(usize, Literals)> {
    let parts = literal.windows(ASCII_BYTES.min(literal.len())).enumerate();
    let (offset, part) = parts
        .min_by_key(|(_, part)| part.iter().map(|&byte| commonness(byte.into())).sum::<u32>())?;
    let spelling = |uppers: u32| -> Vec<u8> {
        let cased = |(at, byte): (_, &u8)| match uppers >> at & 1 {
            0 => *byte,
            _ => byte.to_ascii_uppercase(),
        };
        part.iter().enumerate().map(cased).collect()
    };
    let mut spellings: Vec<_> = (0..1 << part.len()).map(spelling).collect();
    spellings.sort_unstable();
    spellings.dedup();
    Some((offset, Literals::new(MatchKind::LeftmostFirst, &spellings)?))
}

/// How often a character is expected in files. One outside ASCII is the best to look for.
fn commonness(c: char) -> u32 {
    let rank = |byte| regex_syntax::hir::literal::rank(byte).into();
    u8::try_from(c).ok().filter(u8::is_ascii).map_or(0, rank)
}

/// The window at `at`, with zeros for what lies outside `text`.
#[cold]
fn pad<'a>(text: &[u8], at: usize, window: &'a mut [u8]) -> &'a [u8] {
    let (start, skipped) = (at.saturating_sub(BEFORE), BEFORE.saturating_sub(at));
    let length = (text.len() - start).min(window.len() - skipped);
    window.fill(0);
    window[skipped..][..length].copy_from_slice(&text[start..][..length]);
    window
}

impl Pair {
    fn of(literal: &[u8]) -> Pair {
        let chars: Vec<_> = literal.char_indices().collect();
        let pairs = chars.array_windows().filter_map(|&[(start, _, left), (_, end, right)]| {
            (!FOLDED_LIGATURES.contains_str(&literal[start..end])).then_some((left, right))
        });
        match pairs.min_by_key(|&(left, right)| commonness(left) + commonness(right)) {
            Some((left, right)) => Pair { left: Some(left), right },
            None => Pair { left: None, right: chars[0].2 },
        }
    }
}

/// The first bytes of the two-byte characters that can fold to something with `c` in it.
fn two_byte_leads(c: char) -> RangeInclusive<u8> {
    match c {
        '\0'..='\x7F' => 0xC2..=0xCD,
        // No character starts with this.
        '\u{3000}'.. => 0xC0..=0xC0,
        _ => 0xC2..=0xDF,
    }
}

/// A [`Pair`] as vectors.
struct PairTest<S: Simd> {
    has_left: bool,
    left: [S::i8s; 2],
    right: [S::i8s; 2],
    right_leads: RangeInclusive<u8>,
}

impl<S: Simd> PairTest<S> {
    #[inline(always)]
    fn new(simd: S, pair: Pair) -> PairTest<S> {
        // The bit to set in a byte of the text, and what it must then equal. A character outside
        // ASCII gets a test that fails.
        let letter = |c: char| match u8::try_from(c) {
            Ok(byte @ b'a'..=b'z') => [0x20, byte as i8],
            Ok(byte @ ..0x80) => [0, byte as i8],
            _ => [1, 0],
        };
        let ([left_bit, left], [right_bit, right]) =
            (letter(pair.left.unwrap_or_default()), letter(pair.right));
        PairTest {
            has_left: pair.left.is_some(),
            left: [S::i8s::splat(simd, left_bit), S::i8s::splat(simd, left)],
            right: [S::i8s::splat(simd, right_bit), S::i8s::splat(simd, right)],
            right_leads: two_byte_leads(pair.right),
        }
    }

    /// A bit for each place, from `window[BEFORE]` on, where the right character could start.
    #[inline(always)]
    fn places(&self, simd: S, window: &[u8]) -> u64 {
        let (lead, next) = (load(simd, window, 0), load(simd, window, 1));
        let is_longer = within::<S>(lead, &self.right_leads)
            | (within::<S>(lead, &(0xE0..=0xF4)) & continues::<S>(load(simd, window, 2)));
        let right =
            (lead | self.right[0]).simd_eq(self.right[1]) | (is_longer & continues::<S>(next));
        if !self.has_left {
            return right.to_bitmask();
        }
        let (last, second) = (load(simd, window, -1), load(simd, window, -2));
        let has_long_lead = within::<S>(load(simd, window, -3), &(0xE0..=0xEF))
            | within::<S>(load(simd, window, -4), &(0xF0..=0xF4));
        let is_longer =
            within::<S>(second, &(0xC2..=0xDF)) | (continues::<S>(second) & has_long_lead);
        let left = (last | self.left[0]).simd_eq(self.left[1]) | (is_longer & continues::<S>(last));
        (left & right).to_bitmask()
    }
}

/// The bytes at `offset` from each place. They are signed, as x86 compares only those in one step.
#[inline(always)]
fn load<S: Simd>(simd: S, window: &[u8], offset: isize) -> S::i8s {
    let bytes = &window[BEFORE.wrapping_add_signed(offset)..][..S::i8s::LEN];
    S::i8s::from_slice(simd, zerocopy::transmute_ref!(bytes))
}

#[inline(always)]
fn within<S: Simd>(bytes: S::i8s, range: &RangeInclusive<u8>) -> S::mask8s {
    let shift = 0x80_u8.wrapping_sub(*range.start());
    (bytes + shift as i8).simd_lt(range.end().wrapping_add(shift) as i8 + 1)
}

/// Which bytes continue a UTF-8 character.
#[inline(always)]
fn continues<S: Simd>(bytes: S::i8s) -> S::mask8s {
    bytes.simd_lt(0xC0_u8 as i8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_agree_with_folding() {
        let (mut folded, mut unlisted) = (Vec::new(), Vec::new());
        for c in '\u{80}'..'\u{20000}' {
            let text = c.encode_utf8(&mut [0; 4]).to_owned();
            folded.clear();
            fold(text.as_bytes(), Folding::default(), &mut folded);
            if folded.chars().count() > 1 && !LIGATURES.iter().any(|it| it.contains(&c.into())) {
                unlisted.push(u32::from(c));
            }
            let leads = |letter| two_byte_leads(letter).contains(&text.as_bytes()[0]);
            assert!(text.len() > 2 || folded.chars().all(leads), "{c:?}");
        }
        assert!(unlisted.is_empty(), "{unlisted:x?}");
    }
}
