//! A path as bytes.

use std::fmt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

/// A path as the bytes of [`std::ffi::OsStr::as_encoded_bytes`], so that any name survives.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RawPath(pub BString);

impl RawPath {
    /// The separator of this platform.
    pub const SEPARATOR: u8 = MAIN_SEPARATOR as u8;

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The path, for the operating system.
    pub fn to_path(&self) -> PathBuf {
        #[cfg(windows)]
        if !self.0.is_utf8() {
            use std::os::windows::ffi::OsStringExt;
            return std::ffi::OsString::from_wide(&self.to_utf16()).into();
        }
        self.0.to_path_lossy().into_owned()
    }

    /// A path from Windows' UTF-16. An unpaired surrogate takes three bytes, as in `OsStr` there.
    pub fn from_utf16(units: impl Iterator<Item = u16>) -> RawPath {
        let mut path = RawPath(Vec::with_capacity(units.size_hint().0).into());
        path.extend_utf16(units);
        path
    }

    /// Appends what [`RawPath::from_utf16`] would make, with no separator.
    pub fn extend_utf16(&mut self, units: impl Iterator<Item = u16>) {
        let bytes = &mut self.0;
        for letter in char::decode_utf16(units) {
            match letter.map_err(|half| half.unpaired_surrogate()) {
                Ok(letter) => bytes.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(half) => {
                    bytes.extend([0xED, (half >> 6) as u8 & 0x3F | 0x80, half as u8 & 0x3F | 0x80]);
                }
            }
        }
    }

    /// The reverse of [`RawPath::from_utf16`].
    pub fn to_utf16(&self) -> Vec<u16> {
        let (mut units, mut rest) = (Vec::with_capacity(self.0.len()), self.as_bytes());
        while !rest.is_empty() {
            if let [0xED, high @ 0xA0..=0xBF, low @ 0x80..=0xBF, after @ ..] = rest {
                units.push(0xD000 | u16::from(high & 0x3F) << 6 | u16::from(low & 0x3F));
                rest = after;
            } else {
                let (letter, length) = bstr::decode_utf8(rest);
                let letter = letter.unwrap_or(char::REPLACEMENT_CHARACTER);
                units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
                rest = &rest[length..];
            }
        }
        units
    }

    /// The folder and the name. The folder has no trailing separator.
    pub fn split(&self) -> (&[u8], &[u8]) {
        self.0.rsplit_once_str(&[Self::SEPARATOR]).unwrap_or((b"", &self.0))
    }

    /// The folder that holds it. Unlike in [`RawPath::split`], that of `/a` is `/`.
    pub(crate) fn parent(&self) -> &[u8] {
        memchr::memrchr(Self::SEPARATOR, &self.0).map_or(&[], |end| &self.0[..end.max(1)])
    }

    /// This path, and each folder above it but `/`.
    pub fn ancestors(&self) -> impl Iterator<Item = &[u8]> {
        let ends = memchr::memrchr_iter(Self::SEPARATOR, &self.0).filter(|&end| end > 0);
        std::iter::once(self.as_bytes()).chain(ends.map(|end| &self.as_bytes()[..end]))
    }

    /// The last component.
    pub fn name(&self) -> &[u8] {
        self.split().1
    }

    /// Appends a relative path. An empty one changes nothing.
    pub fn push(&mut self, relative: &[u8]) {
        if !relative.is_empty() && self.0.last().is_some_and(|&last| last != Self::SEPARATOR) {
            self.0.push(Self::SEPARATOR);
        }
        self.0.extend_from_slice(relative);
    }

    /// This path with a relative one appended.
    #[must_use]
    pub fn join(&self, relative: &[u8]) -> RawPath {
        let mut joined = RawPath(Vec::with_capacity(self.0.len() + relative.len() + 1).into());
        joined.0.extend_from_slice(&self.0);
        joined.push(relative);
        joined
    }

    /// This path relative to `folder`: empty if they are equal, `None` if it is elsewhere.
    pub fn below(&self, folder: &RawPath) -> Option<&[u8]> {
        let rest = self.0.strip_prefix(folder.as_bytes())?;
        let at_boundary = folder.0.last().is_none_or(|&last| last == Self::SEPARATOR);
        if rest.is_empty() || at_boundary {
            Some(rest)
        } else {
            rest.strip_prefix(&[Self::SEPARATOR])
        }
    }
}

impl From<&Path> for RawPath {
    fn from(path: &Path) -> RawPath {
        RawPath(path.as_os_str().as_encoded_bytes().into())
    }
}

impl From<&[u8]> for RawPath {
    fn from(bytes: &[u8]) -> RawPath {
        RawPath(bytes.into())
    }
}

impl std::borrow::Borrow<[u8]> for RawPath {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

/// Lossy and unescaped. Use [`escape`](crate::escape) for a path that is shown.
impl fmt::Display for RawPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
