//! Tests one word of a query against one name.

use std::ops::Range;

use bstr::ByteSlice;

use super::prefilter::Prefilter;
use super::spelling::{Letter, Speller, is_boundary};
use crate::language::MAX_FUZZY_LETTERS;
use crate::text::{Folding, fold};

/// In a shorter word, one edit gives another word more often than a typo.
const MIN_LETTERS_FOR_TYPO: usize = 4;
/// A shorter word with a typo must stand for whole words of the name, and not only for a start.
const MIN_LETTERS_FOR_TYPO_IN_PREFIX: usize = 6;
/// The least that a split word gives to the folder, and to the name.
const MIN_LETTERS_OF_PART: usize = 2;

/// One word of a query, folded.
#[derive(Clone, Debug)]
pub struct Word {
    pub(super) letters: Vec<char>,
    /// Its letters without punctuation, or none if it is too short to have a typo.
    bare: Vec<char>,
    prefilter: Option<Prefilter>,
    is_ascii: bool,
}

impl Word {
    /// `None` if folding leaves nothing of `text`.
    pub fn new(text: &str) -> Option<Word> {
        let mut folded = Vec::new();
        fold(text.as_bytes(), Folding::default(), &mut folded);
        let letters: Vec<_> = folded.chars().take(MAX_FUZZY_LETTERS).collect();
        let mut bare: Vec<_> = letters.iter().copied().filter(|it| !it.is_separator()).collect();
        if bare.len() < MIN_LETTERS_FOR_TYPO {
            bare.clear();
        }
        let prefilter = Prefilter::new(&letters, &bare);
        (!letters.is_empty()).then(|| Word {
            letters,
            bare,
            prefilter,
            is_ascii: folded.is_ascii(),
        })
    }

    /// Whether `name` has its letters in order, or has it with one typo.
    #[inline]
    pub fn matches(&self, name: &[u8], speller: &mut Speller) -> bool {
        if name.is_ascii() {
            return self.is_ascii && self.matches_spelling(name);
        }
        let mut is_match = false;
        speller.each(name, &self.letters, |text| is_match |= self.matches_spelling(text));
        is_match
    }

    /// What an ASCII name must have to match: these letters, all but so many of them. `None` if no
    /// such name matches.
    pub fn required_letters(&self) -> Option<(&[char], usize)> {
        let required =
            if self.bare.is_empty() { (&self.letters[..], 0) } else { (&self.bare[..], 1) };
        self.is_ascii.then_some(required)
    }

    /// What a folder's name must start with for the word to be [split](Word::split) there.
    pub fn split_prefix(&self) -> Option<char> {
        (self.is_ascii && self.letters.len() > 2 * MIN_LETTERS_OF_PART).then(|| self.letters[0])
    }

    /// How many of its letters a folder's name can take in a [split](Word::split).
    #[inline]
    pub fn head_lengths(&self, folder: &[u8]) -> Range<usize> {
        if self.split_prefix().is_none_or(|first| !starts_with(folder, first)) {
            return 0..0;
        }
        let longest = self.letters.len() - MIN_LETTERS_OF_PART;
        MIN_LETTERS_OF_PART..in_order(&self.letters[..longest], folder) + 1
    }

    /// Where the word divides into the start of a folder's name and the start of a name in it, as
    /// `srcmain` does for `src/main.rs`. Each part may skip letters.
    #[inline]
    pub fn split(&self, folder: &[u8], name: &[u8]) -> Option<usize> {
        self.head_lengths(folder).find(|&head| self.ends_in(head, name))
    }

    /// Whether the letters after the first `head` fit the start of `name`.
    #[inline]
    pub fn ends_in(&self, head: usize, name: &[u8]) -> bool {
        let tail = &self.letters[head..];
        starts_with(name, tail[0]) && in_order(tail, name) == tail.len()
    }

    #[inline]
    fn matches_spelling<L: Letter>(&self, text: &[L]) -> bool {
        let has_typo = || self.typos_from(0..text.len(), text).next().is_some();
        match self.prefilter.as_ref().and_then(|it| it.test(text)) {
            Some(verdict) => verdict.is_in_order || (verdict.may_have_typo && has_typo()),
            None => self.is_in_order(text) || has_typo(),
        }
    }

    #[inline]
    pub(super) fn is_in_order<L: Letter>(&self, text: &[L]) -> bool {
        in_order(&self.letters, text) == self.letters.len()
    }

    /// The stretches of `text`, each from the start of a word, that differ from this word in
    /// punctuation and in at most one letter: added, dropped, replaced or swapped with the next.
    #[inline]
    pub(super) fn typos<L: Letter>(&self, text: &[L]) -> impl Iterator<Item = Range<usize>> {
        let verdict = || self.prefilter.as_ref()?.test(text);
        let is_far = self.bare.is_empty() || verdict().is_some_and(|it| !it.may_have_typo);
        self.typos_from(if is_far { 0..0 } else { 0..text.len() }, text)
    }

    #[inline]
    fn typos_from<L: Letter>(
        &self,
        starts: Range<usize>,
        text: &[L],
    ) -> impl Iterator<Item = Range<usize>> {
        let starts = if self.bare.is_empty() { 0..0 } else { starts };
        // Whatever the typo, one of the first two letters is still one of the first two.
        let is_near =
            |at: usize| text.get(at).is_some_and(|it| self.bare[..2].contains(&it.lower()));
        let may_start = move |&at: &usize| {
            (is_near(at) || is_near(at + 1)) && !text[at].is_separator() && is_boundary(text, at)
        };
        starts.filter(may_start).filter_map(|start| Some(start..self.typo_end(text, start)?))
    }

    fn typo_end<L: Letter>(&self, text: &[L], start: usize) -> Option<usize> {
        let next = |from: usize| (from..text.len()).find(|&at| !text[at].is_separator());
        let follow = |letters: &[char], from: usize| {
            letters.iter().try_fold(from, |from, &letter| {
                next(from).filter(|&at| text[at].lower() == letter).map(|at| at + 1)
            })
        };
        let (mut rest, mut at) = (&self.bare[..], start);
        while let Some(end) = rest.get(..1).and_then(|first| follow(first, at)) {
            (rest, at) = (&rest[1..], end);
        }
        let [typed, after @ ..] = rest else { return Some(at) };
        // `v2` is no typo for `v1`.
        let is_letter = !typed.is_ascii_digit();
        let skipped = next(at).filter(|&at| !text[at].lower().is_ascii_digit()).map(|at| at + 1);
        let swapped = || follow(&after[1..], follow(&[*after.first()?, *typed], at)?);
        let edits = [
            (!after.is_empty()).then(swapped).flatten(),
            skipped.and_then(|at| follow(rest, at)),
            skipped.filter(|_| is_letter).and_then(|at| follow(after, at)),
            is_letter.then(|| follow(after, at)).flatten(),
        ];
        let mut ends = edits.into_iter().flatten();
        let whole_words = ends.clone().find(|&end| is_boundary(text, end));
        whole_words.or(ends.next().filter(|_| self.bare.len() >= MIN_LETTERS_FOR_TYPO_IN_PREFIX))
    }
}

#[inline]
fn starts_with(name: &[u8], letter: char) -> bool {
    name.first().is_some_and(|first| first.lower() == letter)
}

/// How many of the first `letters` occur in `text` in order.
#[inline]
fn in_order<L: Letter>(letters: &[char], text: &[L]) -> usize {
    let is_next = |found: usize, letter: &L| letters.get(found) == Some(&letter.lower());
    text.iter().fold(0, |found, letter| found + usize::from(is_next(found, letter)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// Every text of `length` letters from `alphabet`.
    fn texts(alphabet: &[u8], length: u32) -> impl Iterator<Item = Vec<u8>> {
        let base = alphabet.len();
        let text = move |n: usize| (0..length).map(move |at| alphabet[n / base.pow(at) % base]);
        (0..base.pow(length)).map(move |number| text(number).collect())
    }

    fn assert_prefilter_agrees<L: Letter + std::fmt::Debug>(word: &Word, text: &[L]) {
        let plain = Word { prefilter: None, ..word.clone() };
        assert!(word.typos(text).eq(plain.typos(text)), "{word:?} {text:?}");
        assert_eq!(word.matches_spelling(text), plain.matches_spelling(text), "{word:?} {text:?}");
    }

    #[test]
    fn the_prefilter_changes_no_answer_for_any_short_text() {
        for word in ["abca", "aabc", "abcabb", "a-b"].map(|word| Word::new(word).unwrap()) {
            for text in (0..=7).flat_map(|length| texts(b"aBc-", length)) {
                assert_prefilter_agrees(&word, &text);
            }
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 5000, ..Config::default() })]

        #[test]
        fn nor_for_long_texts_with_digits_and_other_scripts(
            word in "[ab1.]{1,6}",
            text in "(x{0,2}|[x_]{52,60})[abAB1é操._ ]{0,12}",
        ) {
            assert_prefilter_agrees(&Word::new(&word).unwrap(), &Vec::from_iter(text.chars()));
        }
    }
}
