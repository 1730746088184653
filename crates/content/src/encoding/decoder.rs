//! Streams a file as UTF-8, a block at a time.
//!
//! UTF-8 and binary files pass through with no copy. The encoding is guessed at the first block
//! that is not UTF-8, since a legacy file may start with any amount of ASCII.

use std::fs::File;
use std::io::{self, BufRead, ErrorKind, Read, Seek};
use std::ops::Range;

use bstr::ByteSlice;
use encoding_rs::{Encoding, ISO_2022_JP, UTF_8};
use everfind_query::CancelToken;

use super::guess::{Evidence, cut_escape, guess, has_jis_escape, is_binary, is_mostly_utf8};

const BLOCK_BYTES: usize = 64 << 10;

/// The memory of a [`Decoder`]. Keep one for each thread.
pub struct ReadBuffer {
    raw: Box<[u8]>,
    decoded: String,
}

impl Default for ReadBuffer {
    fn default() -> ReadBuffer {
        ReadBuffer { raw: vec![0; BLOCK_BYTES].into(), decoded: String::new() }
    }
}

/// A file's text, without its byte order mark. Reading fails once the work is cancelled.
pub struct Decoder<'a> {
    file: &'a File,
    cancel: &'a CancelToken,
    buffer: &'a mut ReadBuffer,
    mode: Mode,
    evidence: Evidence,
    /// The bytes of `buffer.raw` that were read and not yet looked at.
    pending: Range<usize>,
    /// The text that was not yet consumed: in `buffer.decoded` while transcoding, else in `raw`.
    ready: Range<usize>,
    is_at_start: bool,
    is_at_end: bool,
}

enum Mode {
    /// All has been UTF-8 so far.
    Checking,
    Unchanged,
    Transcoding(encoding_rs::Decoder),
}

impl<'a> Decoder<'a> {
    /// Reads the first block of `file`, which is at its start.
    pub fn new(
        file: &'a File,
        buffer: &'a mut ReadBuffer,
        cancel: &'a CancelToken,
    ) -> io::Result<Decoder<'a>> {
        let mut decoder = Decoder {
            file,
            cancel,
            buffer,
            mode: Mode::Checking,
            evidence: Evidence::default(),
            pending: 0..0,
            ready: 0..0,
            is_at_start: true,
            is_at_end: false,
        };
        decoder.read_block()?;
        Ok(decoder)
    }

    /// The first bytes of the file, as they are. Ask before reading.
    pub fn head(&self) -> &[u8] {
        &self.buffer.raw[self.pending.clone()]
    }

    /// Whether the file has a byte order mark of UTF-32, which is not decoded. Ask before reading.
    pub fn is_utf32(&self) -> bool {
        [b"\xFF\xFE\0\0", b"\0\0\xFE\xFF"].iter().any(|mark| self.head().starts_with(*mark))
    }

    /// Whether the text so far differs from the file's bytes by more than a byte order mark.
    pub fn is_transcoding(&self) -> bool {
        matches!(self.mode, Mode::Transcoding(_))
    }

    /// The encodings that [`Decoder::find_other_encoding`] would try now.
    pub fn other_encodings(&self, pattern_is_ascii: bool) -> Vec<&'static Encoding> {
        self.evidence.alternatives(pattern_is_ascii)
    }

    /// After a search found nothing: another encoding that the file could be in, and in which
    /// `is_match` holds. For most files there is none to try.
    pub fn find_other_encoding(
        self,
        pattern_is_ascii: bool,
        mut is_match: impl FnMut(&mut dyn BufRead) -> io::Result<bool>,
    ) -> io::Result<Option<&'static Encoding>> {
        let Decoder { mut file, cancel, buffer, evidence, .. } = self;
        for encoding in evidence.alternatives(pattern_is_ascii) {
            file.rewind()?;
            let mut other = Decoder::new(file, buffer, cancel)?;
            other.mode = Mode::of(encoding);
            if is_match(&mut other)? {
                return Ok(Some(encoding));
            }
        }
        Ok(None)
    }

    /// Fills the raw buffer, after what is pending.
    fn read_block(&mut self) -> io::Result<()> {
        self.cancel.check().map_err(io::Error::other)?;
        let raw = &mut self.buffer.raw;
        raw.copy_within(self.pending.clone(), 0);
        self.pending = 0..self.pending.len();
        while !self.is_at_end && self.pending.end < raw.len() {
            match self.file.read(&mut raw[self.pending.end..]) {
                Ok(0) => self.is_at_end = true,
                Ok(length) => self.pending.end += length,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Looks at the pending block, and perhaps settles the mode. Returns how much of the block to
    /// pass on.
    fn check_block(&mut self, is_first: bool) -> usize {
        let block = &self.buffer.raw[self.pending.clone()];
        if let Some((encoding, length)) = Encoding::for_bom(block).filter(|_| is_first) {
            self.mode = Mode::of(encoding);
            self.pending.start += length;
            return self.pending.len();
        }
        let ascii = block.find_non_ascii_byte().unwrap_or(block.len());
        let valid = ascii + Encoding::utf8_valid_up_to(&block[ascii..]);
        if is_first {
            self.evidence.add_head(block, valid == block.len());
        }
        if ascii == block.len() {
            if has_jis_escape(block) && guess(block, self.is_at_end) == ISO_2022_JP {
                self.evidence.guessed = Some(ISO_2022_JP);
                self.mode = Mode::of(ISO_2022_JP);
            } else if let Some(start) = cut_escape(block).filter(|_| !self.is_at_end) {
                return start;
            }
        } else if valid == block.len() {
            self.evidence.add_text(&block[ascii..]);
        } else if !self.is_at_end && valid > BLOCK_BYTES / 2 {
            // The block ends inside a character, or too soon after the error for a good guess.
            let word = block[BLOCK_BYTES / 2..valid].iter().rposition(u8::is_ascii_whitespace);
            let end = word.map_or(valid, |space| BLOCK_BYTES / 2 + space);
            self.evidence.add_text(&block[..end]);
            return end;
        } else if is_binary(block) {
            self.evidence.add_binary();
            self.mode = Mode::Unchanged;
        } else {
            let is_utf8 = self.evidence.is_ample() || is_mostly_utf8(block);
            let encoding = if is_utf8 { UTF_8 } else { guess(block, self.is_at_end) };
            self.evidence.add_text(&block[ascii..]);
            self.evidence.guessed = Some(encoding);
            self.mode = Mode::of(encoding);
        }
        block.len()
    }

    /// Makes the next block of text ready.
    fn advance(&mut self) -> io::Result<()> {
        let is_first = std::mem::take(&mut self.is_at_start);
        if !is_first {
            self.read_block()?;
        }
        let length = match self.mode {
            Mode::Checking => self.check_block(is_first),
            _ => self.pending.len(),
        };
        self.ready = self.pending.start..self.pending.start + length;
        self.pending.start += length;
        if let Mode::Transcoding(decoder) = &mut self.mode {
            let ReadBuffer { raw, decoded } = &mut *self.buffer;
            decoded.clear();
            decoded.reserve(decoder.max_utf8_buffer_length(length).unwrap_or_default());
            // With that much room it takes all of its input, and replaces what is malformed.
            let _ = decoder.decode_to_string(&raw[self.ready.clone()], decoded, self.is_at_end);
            self.ready = 0..decoded.len();
        }
        Ok(())
    }
}

impl Mode {
    fn of(encoding: &'static Encoding) -> Mode {
        match encoding == UTF_8 {
            true => Mode::Unchanged,
            false => Mode::Transcoding(encoding.new_decoder_without_bom_handling()),
        }
    }
}

impl BufRead for Decoder<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.ready.is_empty() && (self.is_at_start || !self.is_at_end) {
            self.advance()?;
        }
        Ok(match self.mode {
            Mode::Transcoding(_) => &self.buffer.decoded.as_bytes()[self.ready.clone()],
            _ => &self.buffer.raw[self.ready.clone()],
        })
    }

    fn consume(&mut self, length: usize) {
        self.ready.start += length;
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(into)?;
        self.consume(length);
        Ok(length)
    }
}
