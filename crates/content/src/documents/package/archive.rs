//! Reads the parts of a zip archive, within a bound on what they unpack to together.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use percent_encoding::percent_decode_str;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::documents::{ExtractError, Limit};

pub struct Archive<'a> {
    bytes: &'a [u8],
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// Each entry's index, by its name in lower case.
    entries: HashMap<String, usize>,
    unpacked: u64,
    limit: u64,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8], limit: u64) -> Result<Archive<'a>, ExtractError> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|_| ExtractError::Broken)?;
        let names = zip.file_names_raw().map(|name| key(&String::from_utf8_lossy(name)));
        let entries = names.zip(0..).collect();
        Ok(Archive { bytes, zip, entries, unpacked: 0, limit })
    }

    pub fn has(&self, part: &str) -> bool {
        self.entries.contains_key(&key(part))
    }

    pub fn has_pictures(&self) -> bool {
        let endings = [".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp"];
        let is_picture = |name: &str| endings.iter().any(|ending| name.ends_with(ending));
        self.entries.keys().any(|name| is_picture(name) && !name.contains("thumbnail"))
    }

    /// The text of a part, which is UTF-8 or has a byte order mark.
    pub fn read(&mut self, part: &str) -> Result<String, ExtractError> {
        let index = *self.entries.get(&key(part)).ok_or(ExtractError::Broken)?;
        let too_large = ExtractError::TooLarge(Limit::Unpacked, self.limit);
        let left = self.limit.saturating_sub(self.unpacked);
        let entry = self.zip.by_index(index).map_err(|error| match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ExtractError::Encrypted,
            _ => ExtractError::Broken,
        })?;
        if entry.size() > left {
            return Err(too_large);
        }
        // The size above is only what the archive claims.
        let mut bytes = Vec::new();
        let read = entry.take(left.saturating_add(1)).read_to_end(&mut bytes);
        self.unpacked += bytes.len() as u64;
        if self.unpacked > self.limit {
            return Err(too_large);
        }
        read.map_err(|_| ExtractError::Broken)?;
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| encoding_rs::UTF_8.decode(error.as_bytes()).0.into_owned()))
    }

    /// The archive, for a library that unpacks its XML itself. If the sizes are understated, the
    /// limits on memory, text and time stop it instead.
    pub fn lend(&mut self) -> Result<Cursor<&'a [u8]>, ExtractError> {
        let parts = self.entries.iter().filter(|(name, _)| name.ends_with(".xml"));
        let sizes = parts.filter_map(|(_, &index)| Some(self.zip.by_index_raw(index).ok()?.size()));
        if sizes.fold(0, u64::saturating_add) > self.limit {
            return Err(ExtractError::TooLarge(Limit::Unpacked, self.limit));
        }
        Ok(Cursor::new(self.bytes))
    }
}

/// Links disagree with names about letter case, slashes and percent signs.
fn key(name: &str) -> String {
    percent_decode_str(name).decode_utf8_lossy().replace('\\', "/").to_lowercase()
}

/// The part that `link` in the part `from` leads to.
pub fn resolve(from: &str, link: &str) -> String {
    let mut path: Vec<&str> = from.split('/').collect();
    path.truncate(if link.starts_with('/') { 0 } else { path.len() - 1 });
    for step in link.split('/') {
        match step {
            "" | "." => {}
            ".." => _ = path.pop(),
            name => path.push(name),
        }
    }
    path.join("/")
}
