//! A vectorized prefilter that tests names in place for one literal.
//!
//! Most names are ASCII, for which folding only lowers the case, or Chinese or Korean, which it
//! leaves alone. So nothing need be copied, and neighbouring names can be searched as one text.

use std::ops::Range;

use bstr::ByteSlice;
use everfind_query::{Anchor, Matcher};
use wide::u8x32;

use crate::snapshot::PaddedName;

const LANES: usize = 32;
/// How many of the literal's first bytes are compared a vector at a time.
const PROBES: usize = 4;

/// The bytes that one step looks at.
type Window = [u8; LANES + PROBES];

pub struct Prefilter<'a> {
    literal: &'a [u8],
    /// A byte, the bit that makes a capital letter equal to it, and its place in the literal.
    probes: [(u8x32, u8x32, usize); PROBES],
    at_start: bool,
    at_end: bool,
    /// The pattern is only this literal, so finding it decides the match.
    is_exact: bool,
}

impl<'a> Prefilter<'a> {
    /// `None` if the pattern needs no literal that can be looked for.
    pub fn new(matcher: &'a Matcher) -> Option<Prefilter<'a>> {
        let is_simple = |anchor| matches!(anchor, Anchor::Free | Anchor::Edge);
        let plain = matcher.plain().filter(|&(start, _, end)| is_simple(start) && is_simple(end));
        let (start, literal, end) = plain.or_else(|| {
            let longest =
                matcher.required_literals().literals.iter().max_by_key(|literal| literal.len())?;
            Some((Anchor::Free, longest, Anchor::Free))
        })?;
        // Invalid UTF-8 folds to the replacement character, which a byte scan cannot find.
        let last = literal.len().checked_sub(1).filter(|_| !literal.contains_str("\u{FFFD}"))?;
        let probe = |offset: usize| {
            let byte = literal[offset.min(last)];
            let case = if byte.is_ascii_lowercase() { 0x20 } else { 0 };
            (u8x32::splat(byte), u8x32::splat(case), offset.min(last))
        };
        Some(Prefilter {
            literal,
            probes: std::array::from_fn(probe),
            at_start: start == Anchor::Edge,
            at_end: end == Anchor::Edge,
            is_exact: plain.is_some(),
        })
    }

    /// Whether the literal may be anywhere in a name.
    pub fn is_unanchored(&self) -> bool {
        !self.at_start && !self.at_end
    }

    /// Whether the name matches; `None` if only the matcher can tell.
    #[inline]
    pub fn test(&self, name: PaddedName) -> Option<bool> {
        if self.is_unanchored() {
            let hit = self.find(name.bytes, 0..name.len);
            return hit.map_or(Some(false), |at| self.confirm(&name.get()[at..]));
        }
        let (name, length) = (name.get(), self.literal.len().min(name.len));
        let edge = match (self.at_start, self.at_end) {
            (true, false) => &name[..length],
            (false, true) => &name[name.len() - length..],
            // One more byte shows a name to be too long.
            _ => &name[..name.len().min(length + 1)],
        };
        edge.is_ascii().then(|| edge.eq_ignore_ascii_case(self.literal))
    }

    /// The first position in `range` where a match may start: the literal's first bytes, or a
    /// character that folding may change. No name before it matches.
    #[inline(always)]
    pub fn find(&self, bytes: &[u8], range: Range<usize>) -> Option<usize> {
        for at in range.clone().step_by(LANES) {
            let Some(hits) = self.hits(&bytes[at..]) else { return Some(at) };
            if hits != 0 {
                return Some(at + hits.trailing_zeros() as usize).filter(|&at| at < range.end);
            }
        }
        None
    }

    /// A bit for each of the first bytes where a match may start; `None` if too few bytes remain.
    #[inline(always)]
    fn hits(&self, bytes: &[u8]) -> Option<u32> {
        let window: &Window = bytes.first_chunk()?;
        let mut equal = u8x32::splat(u8::MAX);
        for (byte, case, offset) in self.probes {
            equal &= (load(window, offset) | case).simd_eq(byte);
        }
        let is_ascii = load(window, 0).to_bitmask() == 0;
        Some(equal.to_bitmask() | if is_ascii { 0 } else { foldable(window) })
    }

    /// `Some(true)` if the rest of a name, from a candidate position on, proves a match.
    #[inline(always)]
    pub fn confirm(&self, rest: &[u8]) -> Option<bool> {
        let found = rest.get(..self.literal.len())?;
        (self.is_exact && found.is_ascii() && found.eq_ignore_ascii_case(self.literal))
            .then_some(true)
    }
}

#[inline(always)]
fn load(window: &Window, offset: usize) -> u8x32 {
    wide::bytemuck::pod_read_unaligned(&window[offset % PROBES..][..LANES])
}

/// A bit for each byte that starts a character other than ASCII, U+4000 to U+9FFF and U+AC00 to
/// U+D7FF.
#[inline(never)] // Keeps the loop over ASCII names small.
fn foldable(window: &Window) -> u32 {
    let (bytes, next) = (load(window, 0), load(window, 1));
    let among = |bytes: u8x32, min, max| {
        bytes.max(u8x32::splat(min)).min(u8x32::splat(max)).simd_eq(bytes).to_bitmask()
    };
    let before_hangul = among(bytes, 0xEA, 0xEA) & !among(next, 0xB0, 0xBF);
    among(bytes, 0xC0, 0xFF) & !among(bytes, 0xE4, 0xED) | before_hangul
}

#[cfg(test)]
mod tests {
    use everfind_query::{Field, Folding, Pattern, Scratch, fold};
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_character_that_is_not_foldable_folds_to_itself() {
        let mut passed = 0;
        for text in ('\u{80}'..=char::MAX).map(String::from) {
            let mut window = [0; _];
            window[..text.len()].copy_from_slice(text.as_bytes());
            if foldable(&window) == 0 {
                let mut folded = Vec::new();
                fold(text.as_bytes(), Folding::default(), &mut folded);
                assert_eq!(folded.as_bstr(), text);
                passed += 1;
            }
        }
        assert_eq!(passed, (0xA000 - 0x4000) + (0xD800 - 0xAC00));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Config::default() })]

        #[test]
        fn the_prefilter_agrees_with_the_matcher(
            name in "[x@`\\x0E]{0,70}([aA.]{0,10}|[aÀ.]{2})x{0,2}",
            padding in "[aé]{40}",
            literal in "[a.@]{1,2}|a{7,9}",
            start in select(&[Anchor::Free, Anchor::Edge, Anchor::Word][..]),
            end in select(&[Anchor::Free, Anchor::Edge][..]),
        ) {
            let matcher = Matcher::new(Field::Name, &Pattern::literal(start, &literal, end)).unwrap();
            let bytes = (name.clone() + &padding).into_bytes();
            let verdict = Prefilter::new(&matcher).unwrap().test(PaddedName { bytes: &bytes, len: name.len() });

            let is_match = matcher.is_match(name.as_bytes(), &mut Scratch::default());
            let is_simple = name.is_ascii() && start != Anchor::Word;
            let must_tell = is_simple && literal.len() == 1 && literal != "a";
            prop_assert!(verdict == Some(is_match) || (verdict.is_none() && !must_tell));
        }

        #[test]
        fn the_prefilter_agrees_with_the_matcher_on_korean_and_chinese(
            // With Hangul as single letters, a compatibility ideograph, and any bytes cut off.
            name in "[x合]{0,14}[a가각\u{1100}\u{1161}\u{11A8}\u{8C48}\u{F900}]{0,5}",
            cut in 0..3_usize,
            literal in "[a가각\u{8C48}\u{FFFD}]{1,2}",
        ) {
            let pattern = Pattern::literal(Anchor::Free, &literal, Anchor::Free);
            let matcher = Matcher::new(Field::Name, &pattern).unwrap();
            let name = &name.as_bytes()[..name.len().saturating_sub(cut)];
            let bytes = [name, &[b'x'; 40]].concat();
            let prefilter = Prefilter::new(&matcher);
            let verdict = prefilter.and_then(|prefilter| prefilter.test(PaddedName { bytes: &bytes, len: name.len() }));

            prop_assert_ne!(verdict, Some(!matcher.is_match(name, &mut Scratch::default())));
        }
    }
}
