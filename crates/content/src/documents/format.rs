//! Tells documents from other files.

use bstr::ByteSlice;
use everfind_query::extension;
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
    &["doc", "dot", "xls", "xlt", "ppt", "pps", "pot", "msg", "pub", "vsd", "wps", "et", "dps"];
const OTHER_ZIP_EXTENSIONS: &[&str] =
    &["xlsb", "vsdx", "xps", "oxps", "pages", "numbers", "key", "hwpx", "ofd", "sxw", "sxc", "sxi"];
const OTHER_BINARY_EXTENSIONS: &[&str] =
    &["djvu", "djv", "mobi", "azw", "azw3", "chm", "one", "wpd", "hwp", "wps"];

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
    /// The format of the file called `name` that starts with `head`, or `None` if it is no document.
    /// 128 bytes are enough. A file that is a document only by its name is found to be broken
    /// when it is extracted.
    pub fn detect(name: &[u8], head: &[u8]) -> Option<Format> {
        if head.starts_with(PDF) {
            return Some(Format::Pdf);
        }
        let zip = head.starts_with(ZIP);
        if zip && (names_its_type(head) || (extension(name).is_none() && is_office(head))) {
            return Some(Format::Package);
        }
        // Office's lock files and macOS's attribute files borrow their document's name.
        if head.is_empty() || (!zip && (name.starts_with(b"~$") || name.starts_with(b"._"))) {
            return None;
        }
        let extension = extension(name)?;
        let among =
            |list: &[&str]| list.iter().any(|one| extension.eq_ignore_ascii_case(one.as_bytes()));
        if among(PACKAGE_EXTENSIONS) || (zip && among(OLD_OFFICE_EXTENSIONS)) {
            Some(Format::Package)
        } else if among(&["pdf"]) {
            Some(if zip { Format::Package } else { Format::Pdf })
        } else {
            // Plain text has most of these extensions too.
            let unsupported = (head.starts_with(COMPOUND_FILE) && among(OLD_OFFICE_EXTENSIONS))
                || (head.starts_with(RTF) && among(&["rtf", "doc"]))
                || (zip && among(OTHER_ZIP_EXTENSIONS))
                || (among(OTHER_BINARY_EXTENSIONS) && head.contains(&0));
            unsupported.then_some(Format::Unsupported)
        }
    }

    /// Whether a file that [`Format::detect`] calls a document is text as it stands: RTF, or a text
    /// file with a document's extension.
    pub fn is_plain_text(head: &[u8]) -> bool {
        let start = &head[..head.len().min(1024)];
        !start.contains(&0) && !start.contains_str(PDF) && !start.starts_with(ZIP)
    }
}

/// Office Open XML has no mark of its own, but the name of its first entry tells it from an archive.
fn is_office(zip: &[u8]) -> bool {
    let parts = ["[Content_Types].xml", "_rels/", "docProps/", "word/", "xl/", "ppt/"];
    zip.get(30..).is_some_and(|entry| parts.iter().any(|part| entry.starts_with_str(part)))
}

/// OpenDocument and EPUB store their media type as the archive's first entry, uncompressed.
fn names_its_type(zip: &[u8]) -> bool {
    let Some(entry) = zip.get(30..) else { return false };
    let Some(subtype) = entry.strip_prefix(b"mimetypeapplication/") else { return false };
    let open_document = subtype.strip_prefix(b"vnd.oasis.opendocument.").unwrap_or_default();
    let kinds = ["text", "spreadsheet", "presentation", "graphics"];
    subtype.starts_with(b"epub+zip") || kinds.iter().any(|kind| open_document.starts_with_str(kind))
}
