//! Tests many names against one pattern.

use std::ops::Range;

use everfind_query::{Anchor, CancelToken, Error, Matcher, RequiredLiterals, Scratch, stem};

use super::scan;
use super::set::{Part, ids};
use super::sieve::Sieve;
use crate::snapshot::{Letters, Names, Padded, Shortlist};
use crate::{Id, bits};

pub struct NameTest<'a> {
    matcher: &'a Matcher,
    sieve: Option<Sieve<'a>>,
    of_stem: bool,
}

impl<'a> NameTest<'a> {
    pub fn of_name(matcher: &'a Matcher) -> NameTest<'a> {
        NameTest { matcher, sieve: Sieve::new(matcher), of_stem: false }
    }

    /// Tests the stem of a file of that name.
    pub fn of_stem(matcher: &'a Matcher) -> NameTest<'a> {
        NameTest { of_stem: true, ..NameTest::of_name(matcher) }
    }

    pub fn needs(&self) -> &RequiredLiterals {
        self.matcher.needs()
    }

    /// The names that may pass.
    pub fn shortlist<'n>(&self, names: &'n Names, most_list_bytes: usize) -> Shortlist<'n> {
        let range = match self.matcher.plain() {
            Some((Anchor::Edge, whole, Anchor::Edge)) => names.with_stem(whole),
            _ => names.starting_with(&self.needs().prefix),
        };
        names.shortlist(range, self.needs(), most_list_bytes)
    }

    /// Whether every name with the needed letters matches.
    pub fn is_proved_by_letters(&self) -> bool {
        let plain = self.matcher.plain().filter(|_| !self.of_stem);
        matches!(plain, Some((Anchor::Free, needle, Anchor::Free)) if Letters::prove(needle))
    }

    /// Keeps the bits whose name matches.
    pub fn retain<'n>(
        &self,
        part: &mut Part,
        cancel: &CancelToken,
        name_of: impl Fn(Id) -> Padded<'n> + Sync,
    ) -> Result<(), Error> {
        let state = || (Vec::new(), self.judge(cancel));
        scan::in_blocks(part, cancel, state, |(names, judge), first, words| {
            names.clear();
            ids(first, words).for_each(|id| names.push((id as usize - first, name_of(id))));
            names.iter().for_each(|(_, name)| scan::prefetch(name.bytes));
            for &(bit, mut name) in &*names {
                if self.of_stem {
                    name.len = stem(name.get(), false).len();
                }
                let verdict = self.sieve.as_ref().and_then(|sieve| sieve.judge(name));
                let is_match = verdict.unwrap_or_else(|| judge(name.get()));
                words[bit / 64] &= !(u64::from(!is_match) << (bit % 64));
            }
        })
    }

    /// The same for a set of the snapshot's names. These lie end to end, so the sieve can run
    /// through a group of them without stopping at each.
    pub fn retain_names(
        &self,
        part: &mut Part,
        cancel: &CancelToken,
        names: &Names,
    ) -> Result<(), Error> {
        let Some(sieve) = self.sieve.as_ref().filter(|sieve| sieve.is_free() && !self.of_stem)
        else {
            return self.retain(part, cancel, |name| names.padded(name));
        };
        let state = || (Vec::new(), self.judge(cancel));
        scan::in_blocks(part, cancel, state, |(groups, judge), first, words| {
            let (starts, bytes) = (&names.strings.starts[first..], names.strings.bytes);
            let start = |bit: usize| starts[bit] as usize;
            groups.clear();
            groups.extend(groups_of(words));
            for group in &*groups {
                starts[group.start..=group.end].chunks(16).for_each(scan::prefetch);
            }
            for group in &*groups {
                bytes[start(group.start)..start(group.end)].chunks(64).for_each(scan::prefetch);
            }
            let candidates = std::mem::replace(words, [0; _]);
            for Range { start: mut bit, end } in groups.iter().cloned() {
                while let Some(at) = sieve.find(bytes, start(bit)..start(end)) {
                    while start(bit + 1) <= at {
                        bit += 1;
                    }
                    let verdict = sieve.confirm(&bytes[at..start(bit + 1)]);
                    if bits::get(&candidates, bit)
                        && verdict.unwrap_or_else(|| judge(&bytes[start(bit)..start(bit + 1)]))
                    {
                        bits::set(words, bit);
                    }
                    bit += 1;
                }
            }
        })
    }

    /// Asks the matcher, which can be slow. Once the search is to stop, it only says no.
    fn judge(&self, cancel: &CancelToken) -> impl FnMut(&[u8]) -> bool {
        let mut scratch = Scratch::default();
        move |name| self.matcher.is_match_or_stop(name, &mut scratch, cancel)
    }
}

/// In each half of a word, the bits from the first one to the last.
fn groups_of(words: &[u64]) -> impl Iterator<Item = Range<usize>> {
    let halves = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
    (0..).step_by(32).zip(halves).filter(|&(_, half)| half != 0).map(|(at, half)| {
        at + half.trailing_zeros() as usize..at + 32 - half.leading_zeros() as usize
    })
}
