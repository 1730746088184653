//! `fuzzy:`: words that match a name by their letters in order, with a typo, or as they are typed
//! for Chinese and Korean.
//!
//! `spelling` turns a name into the letters that a person would type for it, `word` tests one word
//! against one name, and `score` says how well it fits. The test is kept apart from the score, since
//! a count needs only the first, and a page needs the second for few names.

mod prefilter;
mod score;
mod spelling;
mod word;

pub(crate) use score::{MAX_SCORE, Scorer};
pub use spelling::Speller;
pub use word::Word;

use crate::RawPath;

/// The words of a [`Filter::Fuzzy`](crate::Filter::Fuzzy).
#[derive(Clone, Debug)]
pub struct Fuzzy {
    /// None of them is empty.
    pub words: Vec<Word>,
}

impl Fuzzy {
    /// Compiles the words.
    pub fn new(words: &[String]) -> Fuzzy {
        Fuzzy { words: words.iter().filter_map(|word| Word::new(word)).collect() }
    }

    /// Whether a path below the scope matches: each word fits the entry or a folder above it, and
    /// at least one fits the entry.
    pub fn is_match(&self, relative: &[u8], speller: &mut Speller) -> bool {
        let mut folders = relative.rsplit(|&byte| byte == RawPath::SEPARATOR);
        let name = folders.next().unwrap_or_default();
        let parent = folders.clone().next().unwrap_or_default();
        let mut fits_entry = false;
        for word in &self.words {
            if word.matches(name, speller) || word.split(parent, name).is_some() {
                fits_entry = true;
            } else if self.words.len() == 1 || !folders.clone().any(|it| word.matches(it, speller))
            {
                return false;
            }
        }
        fits_entry
    }
}
