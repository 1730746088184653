//! Documents that are XML in a zip archive. The contents tell which kind, whatever the name.

mod archive;
mod epub;
mod odf;
mod ooxml;
mod pages;
mod xlsx;
mod xml;

use bstr::ByteSlice;

use self::archive::Archive;
use super::builder::Builder;
use super::format::COMPOUND_FILE;
use super::{ExtractError, Limits, Outcome};

pub fn extract(bytes: &[u8], limits: &Limits) -> Outcome {
    if bytes.starts_with(COMPOUND_FILE) {
        let stream: Vec<u8> =
            "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let encrypted = bytes.contains_str(stream);
        return Err(if encrypted { ExtractError::Encrypted } else { ExtractError::Unsupported });
    }
    let mut archive = Archive::open(bytes, limits.unpacked_bytes)?;
    let mut builder = Builder::new(limits.text_bytes);
    let read = if archive.has(epub::CONTAINER) {
        epub::read(&mut archive, &mut builder)
    } else if archive.has(odf::MANIFEST) || archive.has(odf::CONTENT) {
        odf::read(&mut archive, &mut builder)
    } else {
        ooxml::read(&mut archive, &mut builder)
    };
    builder.tolerate(read)?;
    let document = builder.finish()?;
    if document.text().is_empty() && archive.has_pictures() {
        return Err(ExtractError::Scanned);
    }
    Ok(document)
}
