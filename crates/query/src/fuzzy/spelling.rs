//! Spells a name with the letters that a person types for it.
//!
//! Accents go. Capitals of ASCII stay, since they mark where words start. A Chinese character
//! becomes its pinyin, as in `CaoZuo`, and a Hangul syllable its first consonant, unless the query
//! has that very character. So whole readings, initials and mixtures are all letters in order.

use std::ops::Range;

use bstr::ByteSlice;
use pinyin::ToPinyinMulti;

use crate::text::{Folding, fold};

/// The first consonants of Hangul syllables in Unicode's order, as a keyboard types them.
const INITIALS: [char; 19] = [
    'ㄱ', 'ㄲ', 'ㄴ', 'ㄷ', 'ㄸ', 'ㄹ', 'ㅁ', 'ㅂ', 'ㅃ', 'ㅅ', 'ㅆ', 'ㅇ', 'ㅈ', 'ㅉ', 'ㅊ', 'ㅋ',
    'ㅌ', 'ㅍ', 'ㅎ',
];
const FIRST_SYLLABLE: u32 = 0xAC00;
const SYLLABLES_PER_INITIAL: u32 = 21 * 28;
/// A character's further readings are archaic.
const MAX_READINGS: usize = 3;

/// Which readings of a Chinese character are spelled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Readings {
    Commonest,
    /// One after the other, as 行 is `XingHang`. A query skips those that it does not mean.
    All,
}

/// Buffers for spelling names without allocating. Use one for each thread.
#[derive(Debug, Default)]
pub struct Speller {
    folded: Vec<u8>,
    lowered: Vec<u8>,
    letters: Vec<char>,
}

impl Speller {
    /// Gives `visit` each spelling of `name` for a query of these letters.
    pub(super) fn each(&mut self, name: &[u8], query: &[char], mut visit: impl FnMut(&[char])) {
        for readings in [Readings::Commonest, Readings::All] {
            self.letters.clear();
            let has_others = self.append(name, query, readings);
            visit(&self.letters);
            if !has_others {
                return;
            }
        }
    }

    /// One spelling, and for each of its letters the bytes of `name` that it stands for.
    pub(super) fn traced(
        &mut self,
        name: &[u8],
        query: &[char],
        readings: Readings,
    ) -> (&[char], Vec<Range<usize>>) {
        let mut origins = Vec::new();
        self.letters.clear();
        for (start, end, _) in name.grapheme_indices() {
            self.append(&name[start..end], query, readings);
            origins.resize(self.letters.len(), start..end);
        }
        (&self.letters, origins)
    }

    /// Returns whether some character has readings that were left out.
    fn append(&mut self, text: &[u8], query: &[char], readings: Readings) -> bool {
        let Speller { folded, lowered, letters } = self;
        let has_latin = query.iter().any(char::is_ascii_lowercase);
        let has_initials = query.iter().any(|letter| INITIALS.contains(letter));
        let mut has_others = false;
        folded.clear();
        fold(text, Folding { case: true, diacritics: false }, folded);
        for letter in folded.chars() {
            if letter.is_ascii() || query.contains(&letter) {
                letters.push(letter);
            } else if let Some(initial) = initial_of(letter) {
                letters.push(if has_initials { initial } else { letter });
            } else if let Some(all) = letter.to_pinyin_multi().filter(|_| has_latin) {
                let reading = |at| all.get(at).plain();
                for at in 0..all.count().min(MAX_READINGS) {
                    if (0..at).any(|earlier| reading(earlier) == reading(at)) {
                        continue;
                    } else if at > 0 && readings == Readings::Commonest {
                        has_others = true;
                        break;
                    }
                    // Input methods take `v` for `ü`.
                    let mut typed = reading(at).chars().map(|c| if c == 'ü' { 'v' } else { c });
                    letters.extend(typed.next().map(|first| first.to_ascii_uppercase()));
                    letters.extend(typed);
                }
            } else {
                lowered.clear();
                fold(letter.encode_utf8(&mut [0; 4]).as_bytes(), Folding::default(), lowered);
                letters.extend(lowered.chars());
            }
        }
        has_others
    }
}

fn initial_of(syllable: char) -> Option<char> {
    let position = u32::from(syllable).checked_sub(FIRST_SYLLABLE)? / SYLLABLES_PER_INITIAL;
    INITIALS.get(position as usize).copied()
}

/// A letter of a spelling: a byte of an ASCII name, which is its own spelling, or a character.
pub(super) trait Letter: Copy + Into<char> {
    #[inline]
    fn lower(self) -> char {
        self.into().to_ascii_lowercase()
    }

    #[inline]
    fn is_separator(self) -> bool {
        let letter: char = self.into();
        letter.is_ascii() && !letter.is_ascii_alphanumeric()
    }
}

impl Letter for u8 {}
impl Letter for char {}

/// Whether a word starts or ends before the letter at `at`: at an end of the text, beside
/// punctuation, between letters and digits, and at the capitals of `userProfile` and `HTTPServer`.
#[inline]
pub(super) fn is_boundary<L: Letter>(text: &[L], at: usize) -> bool {
    if at == 0 || at >= text.len() {
        return true;
    }
    let (before, here): (char, char) = (text[at - 1].into(), text[at].into());
    let starts_lower = || text.get(at + 1).is_some_and(|&next| next.into().is_ascii_lowercase());
    before.is_separator()
        || here.is_separator()
        || before.is_ascii_digit() != here.is_ascii_digit()
        || before.is_ascii() != here.is_ascii()
        || (here.is_ascii_uppercase() && (before.is_ascii_lowercase() || starts_lower()))
}

/// The positions of the first letter of each word.
#[inline]
pub(super) fn word_starts<L: Letter>(text: &[L]) -> impl Iterator<Item = usize> {
    (0..text.len()).filter(|&at| !text[at].is_separator() && is_boundary(text, at))
}
