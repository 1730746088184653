//! Tells documents from other files.

use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

/// How an old Office file starts, and an encrypted new one.
pub(super) const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
const ZIP: &[u8] = b"PK\x03\x04";
const PDF: &[u8] = b"%PDF-";
const RTF: &[u8] = b"{\\rtf";

const PACKAGE_EXTENSIONS: &[&str] = &[
    "docx", "docm", "dotx", "dotm", "xlsx", "xlsm", "xltx", "xltm", "pptx", "pptm", "potx", "potm",
    "ppsx", "ppsm", "odt", "ott", "ods", "ots", "odp", "otp", "odg", "otg", "epub",
];
const OLD_OFFICE_EXTENSIONS: &[&str] =
    &["doc", "dot", "xls", "xlt", "ppt", "pps", "pot", "msg", "pub", "vsd", "wps", "hwp"];
const OTHER_ZIP_EXTENSIONS: &[&str] =
    &["xlsb", "vsdx", "xps", "oxps", "pages", "numbers", "key", "hwpx", "sxw", "sxc", "sxi"];
const OTHER_BINARY_EXTENSIONS: &[&str] =
    &["djvu", "djv", "mobi", "azw", "azw3", "chm", "one", "wpd"];

/// A kind of document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// PDF.
    Pdf,
    /// XML in a zip archive: Office Open XML, OpenDocument or EPUB.
    Package,
    /// A document that we cannot read, such as doc, xls, ppt or rtf.
    Unsupported,
}

impl Format {
    /// The format of the file at `path` that starts with `head`, or `None` if it is no document.
    /// 128 bytes are enough. A file that is a document only by its name is found to be broken
    /// when it is extracted.
    pub fn detect(path: &Path, head: &[u8]) -> Option<Format> {
        if head.starts_with(PDF) {
            return Some(Format::Pdf);
        }
        let zip = head.starts_with(ZIP);
        if zip && names_its_type(head) {
            return Some(Format::Package);
        }
        // Office's lock files and macOS's attribute files borrow their document's name.
        let name = path.file_name()?.as_encoded_bytes();
        if head.is_empty() || (!zip && (name.starts_with(b"~$") || name.starts_with(b"._"))) {
            return None;
        }
        let extension = path.extension()?;
        let among = |list: &[&str]| list.iter().any(|one| extension.eq_ignore_ascii_case(one));
        if among(PACKAGE_EXTENSIONS) || (zip && among(OLD_OFFICE_EXTENSIONS)) {
            Some(Format::Package)
        } else if among(&["pdf"]) {
            Some(if zip { Format::Package } else { Format::Pdf })
        } else {
            // Plain text has most of these extensions too.
            let unsupported = (head.starts_with(COMPOUND_FILE) && among(OLD_OFFICE_EXTENSIONS))
                || (head.starts_with(RTF) && among(&["rtf", "doc"]))
                || (zip && among(OTHER_ZIP_EXTENSIONS))
                || (head.contains(&0) && among(OTHER_BINARY_EXTENSIONS));
            unsupported.then_some(Format::Unsupported)
        }
    }
}

/// OpenDocument and EPUB store their media type as the archive's first entry, uncompressed.
fn names_its_type(zip: &[u8]) -> bool {
    let entry = zip.get(30..).and_then(|entry| entry.strip_prefix(b"mimetypeapplication/"));
    let Some(subtype) = entry else { return false };
    let open_document = subtype.strip_prefix(b"vnd.oasis.opendocument.").unwrap_or_default();
    let kinds = ["text", "spreadsheet", "presentation", "graphics"];
    subtype.starts_with(b"epub+zip") || kinds.iter().any(|kind| open_document.starts_with_str(kind))
}
