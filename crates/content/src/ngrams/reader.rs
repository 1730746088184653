//! Gathers the grams of a file in every reading that a search may give it.
//!
//! A search skips the files that their grams rule out, and so says nothing of them. A file of which
//! a search would have something to say, such as that it is damaged, gets no grams.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use everfind_query::{CancelToken, Folding, fold};

use super::format::Kind;
use super::grams::Grams;
use crate::documents::{Extractor, Format};
use crate::encoding::{Decoder, ReadBuffer};

/// A search of lines sees a NUL within so many bytes before it reports any line, however they are
/// decoded.
const BINARY_HEAD_BYTES: usize = 8 << 10;

/// One thread's means of reading files.
#[derive(Default)]
pub struct GramReader {
    buffer: ReadBuffer,
    text: Text,
}

/// Folds text on its way to the grams.
#[derive(Default)]
struct Text {
    grams: Grams,
    /// The end of the last piece, which may be a part of a character, and then the next piece.
    held: Vec<u8>,
    folded: Vec<u8>,
    /// Hangul jamo combine when folded, so the index could miss a literal.
    has_hangul_letters: bool,
    has_nul: bool,
}

impl GramReader {
    /// The grams of the `file` called `name`, which is at its start. `None` if they could not stand
    /// for it in a search.
    pub fn read(
        &mut self,
        file: &File,
        name: &[u8],
        extractor: Option<&Extractor>,
        cancel: &CancelToken,
    ) -> io::Result<Option<(Kind, &Grams)>> {
        let GramReader { buffer, text } = self;
        text.clear();
        let decoder = Decoder::new(file, buffer, cancel)?;
        let kind = match (Format::detect(name, decoder.head()), extractor) {
            _ if decoder.is_utf32() => None,
            (None, _) => text.add_file(decoder, file)?,
            (Some(format), Some(extractor)) if !Format::is_plain_text(decoder.head()) => {
                match extractor.extract(file.try_clone()?, format, cancel) {
                    Ok(Ok(document)) if document.omissions().is_none() => {
                        text.add(&mut document.text().as_bytes())?;
                        Some(Kind::Document)
                    }
                    _ => None,
                }
            }
            (Some(_), _) => None,
        };
        Ok(kind.filter(|_| !text.has_hangul_letters).map(|kind| (kind, &text.grams)))
    }
}

impl Text {
    fn clear(&mut self) {
        self.grams.clear();
        self.held.clear();
        (self.has_hangul_letters, self.has_nul) = (false, false);
    }

    fn add_file(&mut self, mut decoder: Decoder, mut file: &File) -> io::Result<Option<Kind>> {
        let is_utf16 = |encoding: &Encoding| encoding == UTF_16LE || encoding == UTF_16BE;
        let head = decoder.head();
        let is_binary = head[..head.len().min(BINARY_HEAD_BYTES)].contains(&0)
            && !Encoding::for_bom(head).is_some_and(|(encoding, _)| is_utf16(encoding));
        // The searcher would take this for a second byte order mark, and decode the text again.
        if Encoding::for_bom(decoder.fill_buf()?).is_some_and(|(encoding, _)| is_utf16(encoding)) {
            return Ok(None);
        } else if is_binary {
            let is_certain = !decoder.other_encodings(true).into_iter().any(is_utf16);
            return Ok(is_certain.then_some(Kind::Binary));
        }
        self.add(&mut decoder)?;
        // A search that stops at a NUL may guess other encodings than one that reads on.
        if self.has_nul {
            return Ok(None);
        } else if !decoder.is_transcoding() && decoder.other_encodings(true).is_empty() {
            let is_certain = decoder.other_encodings(false).is_empty();
            return Ok(Some(if is_certain { Kind::Text } else { Kind::NearlyAscii }));
        }
        decoder.find_other_encoding(false, |other| self.add(other).map(|()| false))?;
        file.rewind()?;
        self.add(&mut BufReader::new(file))?;
        Ok(Some(Kind::Text))
    }

    /// Adds one reading, to its end.
    fn add(&mut self, text: &mut dyn BufRead) -> io::Result<()> {
        loop {
            let piece = text.fill_buf()?;
            let length = piece.len();
            self.has_nul |= piece.find_byte(0).is_some();
            if self.held.is_empty() && piece.is_ascii() {
                self.grams.add(piece);
            } else {
                self.held.extend_from_slice(piece);
                let last = self.held.iter().rev().take(3).position(|&byte| byte >= 0xC0);
                let kept = last.filter(|_| length > 0).map_or(0, |from_end| from_end + 1);
                self.add_held(self.held.len() - kept);
            }
            if length == 0 {
                self.grams.add(b"\n");
                return Ok(());
            }
            text.consume(length);
        }
    }

    fn add_held(&mut self, length: usize) {
        let text = &self.held[..length];
        let is_hangul_letter = |at: usize| matches!(text.get(at + 1), Some(0x84..=0x87));
        self.has_hangul_letters |= text.find_iter(b"\xE1").any(is_hangul_letter);
        self.folded.clear();
        fold(text, Folding::default(), &mut self.folded);
        self.grams.add(&self.folded);
        self.held.drain(..length);
    }
}
