//! Names the encoding of text that is not Unicode.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The likeliest encoding of `text`: UTF-8 if it is valid as that. Unless it is the `whole` file,
/// it may end inside a character. A byte order mark is left to the decoder.
///
/// It is a guess, and a poor one when `text` has only a word or two outside ASCII.
pub fn guess(text: &[u8], whole: bool) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(text, whole);
    detector.guess(None, Utf8Detection::Allow)
}
