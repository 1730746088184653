//! Tells the files whose bytes are not their text, so that finding nothing in them proves nothing.

use bstr::ByteSlice;
use everfind_query::extension;

/// Of formats that are a zip archive, an OLE container or RTF.
const DOCUMENTS: &str = "doc docm docx dot dotm dotx epub key msg numbers odg odp ods odt ott oxps \
                         pages potx pps ppsx ppt pptm pptx rtf vsdx xls xlsb xlsm xlsx xltx xps";
const CONTAINERS: [&[u8]; 3] = [b"PK", b"\xD0\xCF\x11\xE0", br"{\rtf"];

/// Whether the file called `name`, which starts with `head`, is a document.
pub fn is_document(name: &[u8], head: &[u8]) -> bool {
    let is =
        |known: &str| extension(name).is_some_and(|it| it.eq_ignore_ascii_case(known.as_bytes()));
    head.starts_with(b"%PDF-")
        || (is("pdf") && head.contains_str("%PDF-"))
        || (CONTAINERS.iter().any(|magic| head.starts_with(magic)) && DOCUMENTS.split(' ').any(is))
}

/// Whether a file starts as UTF-32 does, or as UTF-16 without a byte order mark.
pub fn is_wide_text(head: &[u8]) -> bool {
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let units = head.as_chunks::<2>().0.iter().take(8);
    head.starts_with(b"\xFF\xFE\0\0")
        || head.starts_with(b"\0\0\xFE\xFF")
        || (units.len() > 1
            && (units.clone().all(|&[low, high]| is_text(low) && high == 0)
                || units.clone().all(|&[high, low]| is_text(low) && high == 0)))
}

/// Follows a file's bytes as they are read.
#[derive(Default)]
pub struct EncodingCheck {
    has_begun: bool,
    /// It has a NUL or a byte order mark, so it is in no legacy encoding.
    is_settled: bool,
    is_malformed: bool,
    /// The start of a character that the next read completes.
    pending: Vec<u8>,
}

impl EncodingCheck {
    /// Takes the next bytes; none at the end of the file.
    pub fn read(&mut self, mut bytes: &[u8]) {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        self.is_settled = self.is_settled
            || (is_first && encoding_rs::Encoding::for_bom(bytes).is_some())
            || bytes.find_byte(0).is_some();
        if self.is_settled || self.is_malformed {
            return;
        }
        if !self.pending.is_empty() {
            let rest = bytes.iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count();
            self.pending.extend_from_slice(&bytes[..rest]);
            self.is_malformed = !std::mem::take(&mut self.pending).is_utf8();
            bytes = &bytes[rest..];
        }
        match &bytes[encoding_rs::Encoding::utf8_valid_up_to(bytes)..] {
            tail @ ([] | [_] | [_, _] | [_, _, _]) => self.pending.extend_from_slice(tail),
            _ => self.is_malformed = true,
        }
    }

    /// Whether what was read is text, but not UTF-8 or UTF-16.
    pub fn is_legacy_text(&self) -> bool {
        !self.is_settled && (self.is_malformed || !self.pending.is_empty())
    }
}
