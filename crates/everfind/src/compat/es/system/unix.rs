//! Text is UTF-8 unless a code page is asked for, and numbers and dates follow no locale.

use bstr::ByteSlice;
use encoding_rs::{EncoderResult, Encoding};
use jiff::civil::DateTime;

use crate::compat::es::error::{Error, Result};

/// There are only arguments here.
pub fn command_line() -> Option<String> {
    None
}

pub fn console_code_page() -> u32 {
    65001
}

/// The digits in a group, and what stands between groups.
pub fn digit_grouping() -> (u64, String) {
    (3, ",".to_owned())
}

/// Says whether it wrote the date in the user's locale.
pub fn write_date(_: DateTime, _: &mut Vec<u8>) -> bool {
    false
}

/// Converts UTF-8 to a code page. What that lacks becomes `?`.
pub struct Encoder {
    encoding: &'static Encoding,
    encoded: Vec<u8>,
}

impl Encoder {
    /// `None` for UTF-8.
    pub fn new(code_page: u32) -> Result<Option<Encoder>> {
        let label = match code_page {
            // The first two are the system's own.
            0 | 1 | 65001 => return Ok(None),
            866 => "ibm866",
            932 => "shift_jis",
            936 => "gbk",
            950 => "big5",
            54936 => "gb18030",
            other => &format!("windows-{other}"),
        };
        let unknown = || Error::bad_value("Unknown code page", &code_page.to_string());
        let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(unknown)?;
        Ok(Some(Encoder { encoding, encoded: Vec::new() }))
    }

    pub fn encode(&mut self, text: &[u8]) -> &[u8] {
        let (text, mut encoder) = (text.to_str_lossy(), self.encoding.new_encoder());
        self.encoded.clear();
        self.encoded.reserve(4 * text.len());
        let mut rest = &text[..];
        while let (EncoderResult::Unmappable(_), read) =
            encoder.encode_from_utf8_to_vec_without_replacement(rest, &mut self.encoded, false)
        {
            self.encoded.push(b'?');
            rest = &rest[read..];
        }
        &self.encoded
    }
}
