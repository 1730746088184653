//! Folds away the differences that a search ignores: letter case and accents.
//!
//! Folding works a character at a time, so the fold of a substring is a substring of the fold.
//! The index relies on that. The one exception is Hangul, whose letters are joined into syllables.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bstr::{ByteSlice, ByteVec};
use icu_casemap::CaseMapper;
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_normalizer::properties::{CanonicalCombiningClassMap, CanonicalComposition};

/// Which differences are kept. The default keeps neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Folding {
    /// Keep letter case.
    pub case: bool,
    /// Keep accents, and the difference between composed and decomposed forms.
    pub diacritics: bool,
}

/// Appends the folded form of `text` to `out`, as UTF-8. Invalid bytes become U+FFFD.
#[inline]
pub fn fold(text: &[u8], folding: Folding, out: &mut Vec<u8>) {
    if !text.is_ascii() {
        fold_unicode(text, folding, None, out);
    } else {
        fold_ascii(text, folding, out);
    }
}

#[inline]
fn fold_ascii(text: &[u8], folding: Folding, out: &mut Vec<u8>) {
    if folding.case {
        out.extend_from_slice(text);
    } else {
        out.extend(text.iter().map(u8::to_ascii_lowercase));
    }
}

/// Where one character folds to several, as `ß` does, `joiner` is put between them.
pub(super) fn fold_unicode(text: &[u8], folding: Folding, joiner: Option<u8>, out: &mut Vec<u8>) {
    let start = out.len();
    let cased = |c| if folding.case { c } else { CaseMapper::new().simple_fold(c) };
    let mut rest = text;
    loop {
        // A file's contents are mostly long runs of ASCII.
        let plain;
        (plain, rest) = rest.split_at(rest.find_non_ascii_byte().unwrap_or(rest.len()));
        fold_ascii(plain, folding, out);
        let (c, length) = bstr::decode_utf8(rest);
        if length == 0 {
            return;
        }
        rest = &rest[length..];
        let c = c.unwrap_or(char::REPLACEMENT_CHARACTER);
        if is_syllable(c) || matches!(c, '\u{4E00}'..='\u{9FFF}' | char::REPLACEMENT_CHARACTER) {
            out.push_char(c);
        } else if folding.diacritics {
            out.push_char(cased(c));
        } else if is_jamo(c) {
            join_jamo(c, start, out);
        } else if let Some(known) = cache_slot(c, folding).and_then(cached) {
            out.push_char(known);
        } else {
            let first = out.len();
            let mut push = |letter| {
                out.extend(joiner.filter(|_| out.len() > first));
                out.push_char(letter);
            };
            for letter in decompose(c).filter(|&part| !is_accent(part)).map(cased) {
                match plain_spelling(letter) {
                    Some(plain) => plain.chars().for_each(&mut push),
                    None => push(as_hiragana(letter)),
                }
            }
            if let (Some(only), length) = bstr::decode_utf8(&out[first..])
                && first + length == out.len()
                && let Some(slot) = cache_slot(c, folding)
            {
                slot.store(only.into(), Relaxed);
            }
        }
    }
}

/// Where the default fold of `c` is cached once it is known to be one character; until then 0.
/// Working it out takes several look-ups, which is slow on text in Cyrillic or kana.
fn cache_slot(c: char, folding: Folding) -> Option<&'static AtomicU32> {
    static FOLDS: [AtomicU32; 1 << 16] = [const { AtomicU32::new(0) }; 1 << 16];
    FOLDS.get(c as usize).filter(|_| folding == Folding::default())
}

fn cached(slot: &AtomicU32) -> Option<char> {
    char::from_u32(slot.load(Relaxed)).filter(|&known| known != '\0')
}

/// Splits off accents, and spells ligatures and wide or raised forms plainly.
fn decompose(c: char) -> impl Iterator<Item = char> {
    let loosely = || DecomposingNormalizerBorrowed::new_nfkd().normalize_iter([c].into_iter());
    // Nothing may turn into a separator or a dot, nor may Hangul letters join their neighbours.
    let is_letter = |part: char| (part.is_alphanumeric() || is_accent(part)) && !is_jamo(part);
    let is_wide = ('！'..='～').contains(&c) && !matches!(c, '／' | '＼' | '．');
    if is_wide || c.is_whitespace() || loosely().all(is_letter) {
        loosely()
    } else {
        DecomposingNormalizerBorrowed::new_nfd().normalize_iter([c].into_iter())
    }
}

fn as_hiragana(c: char) -> char {
    char::from_u32(u32::from(c).wrapping_sub(0x60))
        .filter(|_| ('ァ'..='ヶ').contains(&c))
        .unwrap_or(c)
}

fn is_accent(c: char) -> bool {
    CanonicalCombiningClassMap::new().get_u8(c) != 0
}

pub(super) fn is_syllable(c: char) -> bool {
    ('\u{AC00}'..='\u{D7A3}').contains(&c)
}

pub(super) fn is_jamo(c: char) -> bool {
    ('\u{1100}'..='\u{11FF}').contains(&c)
}

/// macOS stores Hangul as separate letters; people type syllables.
fn join_jamo(letter: char, start: usize, out: &mut Vec<u8>) {
    let (last, length) = bstr::decode_last_utf8(&out[start..]);
    let joined = last.and_then(|last| CanonicalComposition::new().compose(last, letter));
    if joined.is_some() {
        out.truncate(out.len() - length);
    }
    out.push_char(joined.unwrap_or(letter));
}

/// Letters that Unicode does not decompose, but that people type without their mark.
fn plain_spelling(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' => "ss",
        'ẞ' => "SS",
        'æ' => "ae",
        'Æ' => "AE",
        'œ' => "oe",
        'Œ' => "OE",
        'þ' => "th",
        'Þ' => "TH",
        'ø' => "o",
        'Ø' => "O",
        'đ' | 'ð' => "d",
        'Đ' | 'Ð' => "D",
        'ħ' => "h",
        'Ħ' => "H",
        'ł' => "l",
        'Ł' => "L",
        'ŋ' => "n",
        'Ŋ' => "N",
        'ŧ' => "t",
        'Ŧ' => "T",
        'ı' => "i",
        '‐'..='―' => "-",
        '‘' | '’' => "'",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(text: &[u8], case: bool, diacritics: bool) -> String {
        let mut out = Vec::new();
        fold(text, Folding { case, diacritics }, &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn case_and_accents_fold_apart() {
        let name = "Ærø RÉSUME\u{301} Straße Отчёт".as_bytes();
        assert_eq!(folded(name, false, false), "aero resume strasse отчет");
        assert_eq!(folded(name, true, false), "AEro RESUME Strasse Отчет");
        assert_eq!(folded(name, false, true), "ærø résume\u{301} straße отчёт");
    }

    #[test]
    fn variant_forms_fold_to_plain_ones_but_never_to_a_separator() {
        assert_eq!(folded("ﬁＡ²–’ガ\u{A0}／．½".as_bytes(), false, false), "fia2-'か ／．½");
    }

    #[test]
    fn hangul_letters_join_into_syllables() {
        assert_eq!(folded("\u{1112}\u{1161}\u{11AB}글".as_bytes(), false, false), "한글");
    }

    #[test]
    fn invalid_bytes_become_one_character_each() {
        assert_eq!(folded(b"a\xFFb", true, true), "a\u{FFFD}b");
    }
}
