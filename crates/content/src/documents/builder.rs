//! Collects a document's text in the form that a person would type it, whatever its format.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_compatible;

use super::{Document, ExtractError, Limit, Location, Omissions, Outcome};

/// What is owed before the next character. Of several in a row, the greatest stands.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Separator {
    None,
    Space,
    Tab,
}

/// A [`Document`] in the making.
pub struct Builder {
    document: Document,
    separator: Separator,
    limit: u64,
}

impl Builder {
    pub fn new(limit: u64) -> Builder {
        Builder { document: Document::default(), separator: Separator::None, limit }
    }

    /// The length of the text so far.
    pub fn len(&self) -> usize {
        self.document.text.len()
    }

    pub fn at_line_start(&self) -> bool {
        self.document.text.as_bytes().last().is_none_or(|&last| last == b'\n')
    }

    /// Continues the line. Line breaks in `text` are spaces.
    pub fn push(&mut self, text: &str) -> Result<(), ExtractError> {
        if text.is_ascii() {
            text.chars().for_each(|c| self.push_char(c));
        } else {
            let mut plain = String::with_capacity(text.len());
            text.chars().for_each(|c| undo_typesetting(c, |c| plain.push(c)));
            plain.nfc().for_each(|c| self.push_char(c));
        }
        if self.len() as u64 > self.limit {
            return Err(ExtractError::TooLarge(Limit::Text, self.limit));
        }
        Ok(())
    }

    fn push_char(&mut self, c: char) {
        if c.is_whitespace() {
            return self.end_word();
        }
        if c.is_control() {
            return;
        }
        match std::mem::replace(&mut self.separator, Separator::None) {
            Separator::Space if !self.at_line_start() => self.document.text.push(' '),
            Separator::Tab if !self.at_line_start() => self.document.text.push('\t'),
            _ => {}
        }
        self.document.text.push(c);
    }

    pub fn end_word(&mut self) {
        if self.separator < Separator::Space {
            self.separator = Separator::Space;
        }
    }

    pub fn end_cell(&mut self) {
        self.separator = Separator::Tab;
    }

    pub fn end_line(&mut self) {
        if !self.at_line_start() {
            self.document.text.push('\n');
        }
    }

    /// Says where the text from here on stands.
    pub fn move_to(&mut self, location: Option<Location>) {
        let offset = self.len();
        let locations = &mut self.document.locations;
        locations.pop_if(|(start, _)| *start == offset);
        if locations.last().is_none_or(|(_, current)| *current != location) {
            locations.push((offset, location));
        }
    }

    pub fn forget_locations(&mut self) {
        self.document.locations.clear();
    }

    pub fn omissions(&mut self) -> &mut Omissions {
        &mut self.document.omissions
    }

    /// Notes that a part is broken, so that the rest can be read. Other errors end the document.
    pub fn tolerate(&mut self, part: Result<(), ExtractError>) -> Result<(), ExtractError> {
        self.end_line();
        if part == Err(ExtractError::Broken) {
            self.omissions().unreadable_parts = true;
            return Ok(());
        }
        part
    }

    pub fn finish(mut self) -> Outcome {
        self.end_line();
        match self.document.omissions() {
            Some(omissions) if self.len() == 0 && omissions.unreadable_parts => {
                Err(ExtractError::Broken)
            }
            Some(_) if self.len() == 0 => Err(ExtractError::Scanned),
            _ => Ok(self.document),
        }
    }
}

/// Replaces a character that only typesetting put there by the ones that the author typed.
pub fn undo_typesetting(c: char, mut emit: impl FnMut(char)) {
    match c {
        // The soft hyphen, zero-width spaces and marks of direction.
        '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' => {}
        '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}' => {}
        '\u{2010}' | '\u{2011}' => emit('-'),
        // Ligatures, Arabic letter forms, and radicals that fonts give for ideographs.
        '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' | '\u{2F00}'..='\u{2FDF}' => {
            decompose_compatible(c, emit);
        }
        _ => emit(c),
    }
}
