//! A list's paths may be another system's. They are searched with this system's separator.

use bstr::ByteSlice;
use everfind_query::RawPath;

/// Whose path it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `C:\a` or `\\server\share\a`.
    Windows,
    /// `/a` or `ftp://host/a`, where a backslash is part of a name.
    Slashed,
    /// Relative to the list's folder, or after a backslash to that folder's root.
    Relative,
}

impl Kind {
    pub fn of(path: &[u8]) -> Kind {
        let scheme = path.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        match path {
            [b'\\', b'\\', ..] | [_, b':'] | [_, b':', b'\\' | b'/', ..] => Kind::Windows,
            [b'/', ..] => Kind::Slashed,
            _ if path[scheme..].starts_with(b"://") => Kind::Slashed,
            _ => Kind::Relative,
        }
    }

    fn separates(self, byte: u8) -> bool {
        byte == b'/' || (byte == b'\\' && self != Kind::Slashed)
    }

    /// The path without the separator that marks a folder.
    pub fn trim(self, path: &[u8]) -> &[u8] {
        let end = path.iter().rposition(|&byte| !self.separates(byte));
        &path[..end.map_or(0, |last| last + 1)]
    }

    /// The path as the index holds it: with this system's separator, doubled only at the start.
    pub fn localize(self, path: &[u8]) -> RawPath {
        let local = |&byte| if self.separates(byte) { RawPath::SEPARATOR } else { byte };
        let mut bytes: Vec<u8> = self.trim(path).iter().map(local).collect();
        let is_share = bytes.starts_with(&[RawPath::SEPARATOR; 2]);
        bytes.dedup_by(|a, b| [*a, *b] == [RawPath::SEPARATOR; 2]);
        if is_share {
            bytes.insert(0, RawPath::SEPARATOR);
        }
        RawPath(bytes.into())
    }
}

/// The usual spelling of a localized path on its own system.
pub fn restore(local: &RawPath) -> RawPath {
    let slashed = local.0.replace([RawPath::SEPARATOR], "/");
    let is_windows = slashed.starts_with(b"//") || Kind::of(&slashed) == Kind::Windows;
    RawPath(if is_windows { slashed.replace("/", "\\") } else { slashed }.into())
}

/// Where the last name starts, in a path of any system.
pub fn name_start(path: &[u8]) -> usize {
    let kind = Kind::of(path);
    path.iter().rposition(|&byte| kind.separates(byte)).map_or(0, |separator| separator + 1)
}
