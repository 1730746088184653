//! Tests many names against one pattern.

use std::ops::Range;

use everfind_query::{Anchor, CancelToken, Error, Matcher, RequiredLiterals, Scratch, stem};

use super::prefilter::Prefilter;
use crate::engine::scan;
use crate::engine::set::{Bitmap, ids};
use crate::snapshot::{Candidates, CharMask, Names, PaddedName};
use crate::{Id, bits, simd};

pub struct NameTest<'a> {
    matcher: &'a Matcher,
    prefilter: Option<Prefilter<'a>>,
    of_stem: bool,
}

impl<'a> NameTest<'a> {
    pub fn of_name(matcher: &'a Matcher) -> NameTest<'a> {
        NameTest { matcher, prefilter: Prefilter::new(matcher), of_stem: false }
    }

    /// Tests the stem of a file of that name.
    pub fn of_stem(matcher: &'a Matcher) -> NameTest<'a> {
        NameTest { of_stem: true, ..NameTest::of_name(matcher) }
    }

    pub fn required_literals(&self) -> &RequiredLiterals {
        self.matcher.required_literals()
    }

    /// The names that may pass.
    pub fn candidates<'n>(&self, names: &'n Names, max_list_bytes: usize) -> Candidates<'n> {
        let range = match self.matcher.plain() {
            Some((Anchor::Edge, whole, Anchor::Edge)) => names.with_stem(whole),
            _ => names.starting_with(&self.required_literals().prefix),
        };
        names.candidates(range, self.required_literals(), max_list_bytes)
    }

    /// Whether the character mask alone decides a match.
    pub fn is_decided_by_mask(&self) -> bool {
        let plain = self.matcher.plain().filter(|_| !self.of_stem);
        matches!(plain, Some((Anchor::Free, needle, Anchor::Free)) if CharMask::is_exact_for(needle))
    }

    /// Keeps the bits whose name matches.
    pub fn retain<'n>(
        &self,
        bitmap: &mut Bitmap,
        cancel: &CancelToken,
        name_of: impl Fn(Id) -> PaddedName<'n> + Sync,
    ) -> Result<(), Error> {
        let state = || (Vec::new(), self.verify(cancel));
        scan::in_blocks(bitmap, cancel, state, |(names, verify), first, words| {
            names.clear();
            ids(first, words).for_each(|id| names.push((id as usize - first, name_of(id))));
            names.iter().for_each(|(_, name)| simd::prefetch(name.bytes));
            for &(bit, mut name) in &*names {
                if self.of_stem {
                    name.len = stem(name.get(), false).len();
                }
                let verdict = self.prefilter.as_ref().and_then(|prefilter| prefilter.test(name));
                let is_match = verdict.unwrap_or_else(|| verify(name.get()));
                words[bit / 64] &= !(u64::from(!is_match) << (bit % 64));
            }
        })
    }

    /// The same for a set of the snapshot's names. These lie end to end, so the prefilter can scan
    /// a group of them as one text.
    pub fn retain_names(
        &self,
        bitmap: &mut Bitmap,
        cancel: &CancelToken,
        names: &Names,
    ) -> Result<(), Error> {
        let Some(prefilter) =
            self.prefilter.as_ref().filter(|prefilter| prefilter.is_unanchored() && !self.of_stem)
        else {
            return self.retain(bitmap, cancel, |name| names.padded(name));
        };
        let state = || (Vec::new(), self.verify(cancel));
        scan::in_blocks(bitmap, cancel, state, |(groups, verify), first, words| {
            let (starts, bytes) = (&names.strings.starts[first..], names.strings.bytes);
            let start = |bit: usize| starts[bit] as usize;
            groups.clear();
            groups.extend(groups_of(words));
            for group in &*groups {
                starts[group.start..=group.end].chunks(16).for_each(simd::prefetch);
            }
            for group in &*groups {
                bytes[start(group.start)..start(group.end)].chunks(64).for_each(simd::prefetch);
            }
            let candidates = std::mem::replace(words, [0; _]);
            for Range { start: mut bit, end } in groups.iter().cloned() {
                while let Some(at) = prefilter.find(bytes, start(bit)..start(end)) {
                    while start(bit + 1) <= at {
                        bit += 1;
                    }
                    let verdict = prefilter.confirm(&bytes[at..start(bit + 1)]);
                    if bits::get(&candidates, bit)
                        && verdict.unwrap_or_else(|| verify(&bytes[start(bit)..start(bit + 1)]))
                    {
                        bits::set(words, bit);
                    }
                    bit += 1;
                }
            }
        })
    }

    /// Runs the full matcher, which can be slow. After cancellation it returns false.
    fn verify(&self, cancel: &CancelToken) -> impl FnMut(&[u8]) -> bool {
        let mut scratch = Scratch::default();
        move |name| self.matcher.is_match_or_cancel(name, &mut scratch, cancel)
    }
}

/// In each half of a word, the bits from the first one to the last.
fn groups_of(words: &[u64]) -> impl Iterator<Item = Range<usize>> {
    let halves = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
    (0..).step_by(32).zip(halves).filter(|&(_, half)| half != 0).map(|(at, half)| {
        at + half.trailing_zeros() as usize..at + 32 - half.leading_zeros() as usize
    })
}
