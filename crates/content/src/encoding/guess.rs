//! Asks chardetng for the encoding of text that is not UTF-8, and says what else it could be.

use bstr::ByteSlice;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    BIG5, EUC_JP, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1250,
    WINDOWS_1251, WINDOWS_1252,
};

/// The detector is slow, so it is given about this much.
const SAMPLE_BYTES: usize = 4 << 10;
/// With this many bytes outside ASCII, the detector does not mistake the script.
const AMPLE_EVIDENCE: usize = 256;
/// A few CJK characters in a legacy encoding can be valid UTF-8 by chance.
const CHANCE_UTF8_BYTES: usize = 16;

const ESCAPE: u8 = 0x1B;

static MULTI_BYTE: [&Encoding; 5] = [GBK, BIG5, SHIFT_JIS, EUC_JP, EUC_KR];
static SINGLE_BYTE: [&Encoding; 3] = [WINDOWS_1252, WINDOWS_1250, WINDOWS_1251];

/// The likeliest encoding of `text`: UTF-8 if it is valid as that. Unless it is the `whole` file,
/// it may end inside a character. A byte order mark is left to the decoder.
///
/// It is a guess, and a poor one when `text` has only a word or two outside ASCII.
pub fn guess(text: &[u8], whole: bool) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    let says_something = |line: &&[u8]| !line.is_ascii() || line.contains(&ESCAPE);
    let mut left = SAMPLE_BYTES;
    for line in text.lines_with_terminator().filter(says_something) {
        // The detector skips ASCII quickly only at the start of the text.
        let line = &line[line.find_non_ascii_byte().unwrap_or(0).saturating_sub(64)..];
        detector.feed(&line[..line.len().min(left)], false);
        left = left.saturating_sub(line.len());
        if left == 0 {
            break;
        }
    }
    detector.feed(&[], whole && left > 0);
    detector.guess(None, Utf8Detection::Allow)
}

/// Whether ASCII bytes switch to ISO-2022-JP's Japanese characters.
pub(super) fn has_jis_escape(text: &[u8]) -> bool {
    text.find_byte(ESCAPE).is_some_and(|at| text[at..].contains_str(b"\x1B$"))
}

/// Where an escape starts that is too near the end of `text` to be recognised.
pub(super) fn cut_escape(text: &[u8]) -> Option<usize> {
    let tail = text.len().checked_sub(8)?;
    text[tail..].find_byte(ESCAPE).map(|at| tail + at)
}

/// Whether bytes are no text at all. A NUL alone may separate records.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    bytes.find_byte(0).is_some() && bytes.iter().any(|byte| matches!(byte, 1..=8 | 14..=25))
}

/// Whether bytes are UTF-8 with a few errors, which the detector would call another encoding.
pub(super) fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let balance = bytes.utf8_chunks().map(|chunk| {
        let valid = chunk.valid().bytes().filter(|byte| !byte.is_ascii()).count();
        valid as isize - 3 * chunk.invalid().len() as isize
    });
    balance.sum::<isize>() >= 0
}

/// What reading a file showed of its encoding.
#[derive(Default)]
pub(super) struct Evidence {
    /// The guess, if the file is text but not valid UTF-8.
    pub guessed: Option<&'static Encoding>,
    /// The bytes outside ASCII in its text, counted until there are ample.
    non_ascii: usize,
    /// Whether it starts as UTF-16 could, little-endian and big-endian.
    could_be_utf16: [bool; 2],
}

impl Evidence {
    /// Takes the start of a file that has no byte order mark.
    pub fn add_head(&mut self, head: &[u8], is_utf8: bool) {
        let head = &head[..head.len().min(1024)];
        // UTF-16 has such bytes in spaces, line breaks and most alphabets.
        if is_utf8 && head.iter().fold(u8::MAX, |least, &byte| least.min(byte)) >= b'\t' {
            return;
        }
        let mut units = head.as_chunks().0;
        while let [rest @ .., [0, 0]] = units {
            units = rest;
        }
        self.could_be_utf16 = [u16::from_le_bytes, u16::from_be_bytes].map(|unit| {
            // The last unit may be half of a pair.
            let text = char::decode_utf16(units.iter().map(|&bytes| unit(bytes)));
            let mut text = text.take(units.len().saturating_sub(1));
            !units.is_empty() && text.all(|c| c.is_ok_and(|c| c >= '\t'))
        });
    }

    pub fn add_text(&mut self, text: &[u8]) {
        let mut rest = text;
        while let Some(at) = rest.find_non_ascii_byte().filter(|_| !self.is_ample()) {
            (self.non_ascii, rest) = (self.non_ascii + 1, &rest[at + 1..]);
        }
    }

    /// A binary file is in no legacy encoding, whatever text came first.
    pub fn add_binary(&mut self) {
        self.non_ascii = 0;
    }

    pub fn is_ample(&self) -> bool {
        self.non_ascii >= AMPLE_EVIDENCE
    }

    /// The encodings that the file could be in, other than the one that it was read in.
    pub fn alternatives(&self, wants_ascii: bool) -> Vec<&'static Encoding> {
        let mut others = Vec::new();
        match self.guessed {
            Some(guessed) => {
                let is_sure = self.is_ample() && guessed != UTF_8;
                others.push(UTF_8);
                others.extend(MULTI_BYTE.iter().filter(|_| !is_sure));
                others.extend(SINGLE_BYTE.iter().filter(|_| !is_sure || guessed.is_single_byte()));
                others.retain(|other| *other != guessed);
            }
            None if !wants_ascii && (1..=CHANCE_UTF8_BYTES).contains(&self.non_ascii) => {
                others.extend(MULTI_BYTE);
            }
            None => {}
        }
        let wide = [UTF_16LE, UTF_16BE].into_iter().zip(self.could_be_utf16);
        others.extend(wide.filter_map(|(encoding, could_be)| could_be.then_some(encoding)));
        others
    }
}
