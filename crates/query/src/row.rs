//! One result: a path and what is known about it.

use std::fmt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use crate::name::extension;

/// An instant, in microseconds since 1970 UTC.
pub type Micros = i64;

bitflags::bitflags! {
    /// The low 24 bits are Windows file attributes; the high ones are everfind's own.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u32 {
        /// R. Outside Windows: nobody has write permission.
        const READ_ONLY = 0x1;
        /// H. Outside Windows: the name starts with a dot.
        const HIDDEN = 0x2;
        /// S.
        const SYSTEM = 0x4;
        /// D.
        const FOLDER = 0x10;
        /// A.
        const ARCHIVE = 0x20;
        /// V.
        const DEVICE = 0x40;
        /// N.
        const NORMAL = 0x80;
        /// T.
        const TEMPORARY = 0x100;
        /// L: a symbolic link, or another reparse point.
        const LINK = 0x400;
        /// C.
        const COMPRESSED = 0x800;
        /// O: the data is elsewhere, as for a cloud placeholder.
        const OFFLINE = 0x1000;
        /// I.
        const NOT_CONTENT_INDEXED = 0x2000;
        /// E.
        const ENCRYPTED = 0x4000;
        /// Every Windows attribute, named here or not.
        const ATTRIBUTES = 0x00FF_FFFF;

        /// Git ignores it, or it is part of `.git`.
        const IGNORED = 1 << 24;
        /// It lies in `node_modules`, a virtual environment or a tagged cache folder.
        const VENDORED = 1 << 25;
        /// The two marks that set an entry apart from a project's own files.
        const OUTSIDE_PROJECT = Flags::IGNORED.bits() | Flags::VENDORED.bits();
        /// A folder that could not be listed.
        const UNREADABLE = 1 << 26;
        /// An `exclude` rule matches it: it is in no answer, and was not entered.
        const EXCLUDED = 1 << 27;
        /// A folder not entered on purpose: a pseudo filesystem, snapshots or a placeholder.
        const SKIPPED = 1 << 28;
        /// The mount point of a network or FUSE filesystem, which has an index of its own.
        const REMOTE = 1 << 29;
    }
}

impl Flags {
    /// The attributes that have a letter, in the order in which Everything prints them.
    const LETTERS: [(char, Flags); 13] = [
        ('R', Flags::READ_ONLY),
        ('H', Flags::HIDDEN),
        ('S', Flags::SYSTEM),
        ('D', Flags::FOLDER),
        ('A', Flags::ARCHIVE),
        ('V', Flags::DEVICE),
        ('N', Flags::NORMAL),
        ('T', Flags::TEMPORARY),
        ('L', Flags::LINK),
        ('C', Flags::COMPRESSED),
        ('O', Flags::OFFLINE),
        ('I', Flags::NOT_CONTENT_INDEXED),
        ('E', Flags::ENCRYPTED),
    ];

    /// The attribute that has this letter, in either case.
    pub fn of_letter(letter: char) -> Option<Flags> {
        let found = Flags::LETTERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&letter));
        found.map(|(_, flag)| *flag)
    }

    /// Whether the entry is a folder.
    pub fn is_folder(self) -> bool {
        self.contains(Flags::FOLDER)
    }

    /// The letters of the attributes that are set, such as `HA`.
    pub fn letters(self) -> impl Iterator<Item = char> + Clone {
        Flags::LETTERS.into_iter().filter(move |(_, flag)| self.contains(*flag)).map(|(c, _)| c)
    }
}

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

    /// A path as Windows spells it. Half a surrogate pair takes three bytes, as in `OsStr` there.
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

    /// The way from `folder` down to this path: empty if they are equal, `None` if it is elsewhere.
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

/// Lossy and unescaped: whoever shows it makes it safe.
impl fmt::Display for RawPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A file or folder that matched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// The absolute path, with no trailing separator.
    pub path: RawPath,
    /// Its kind, attributes and marks.
    pub flags: Flags,
    /// The top byte of its Windows attributes, for which [`Flags`] has no room. Only a file list
    /// or Everything supplies it.
    pub high_attributes: u8,
    /// Steps down from the scope, whose children are at 1.
    pub depth: u32,
    /// Bytes; for a folder, the sum of everything below it.
    pub size: Option<u64>,
    /// When it was last written.
    pub modified: Option<Micros>,
    /// When it was created. Our index does not hold this.
    pub created: Option<Micros>,
    /// When it was last read. Our index does not hold this.
    pub accessed: Option<Micros>,
}

impl Row {
    /// The path below the scope.
    pub fn relative_path(&self) -> &[u8] {
        let path = self.path.as_bytes();
        let Some(folders) = self.depth.checked_sub(1) else { return &[] };
        let end_of_scope = memchr::memrchr_iter(RawPath::SEPARATOR, path).nth(folders as usize);
        &path[end_of_scope.map_or(0, |separator| separator + 1)..]
    }

    /// The folders above it and below its scope, innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = &[u8]> {
        let path = self.path.as_bytes();
        let ends = memchr::memrchr_iter(RawPath::SEPARATOR, path);
        ends.map(|end| &path[..end.max(1)]).take(self.depth.saturating_sub(1) as usize)
    }

    /// The extension as it is on disk; empty for a folder and for a name without a dot.
    pub fn extension(&self) -> &[u8] {
        extension(self.path.name()).filter(|_| !self.flags.is_folder()).unwrap_or_default()
    }

    /// The whole Windows attribute mask.
    pub fn attributes(&self) -> u32 {
        u32::from(self.high_attributes) << 24 | (self.flags & Flags::ATTRIBUTES).bits()
    }

    /// A row with this Windows attribute mask, and nothing else known.
    pub fn with_attributes(mask: u32) -> Row {
        // Windows' own mark for attributes that could not be read.
        let mask = if mask == u32::MAX { 0 } else { mask };
        let flags = Flags::from_bits_retain(mask) & Flags::ATTRIBUTES;
        Row { flags, high_attributes: (mask >> 24) as u8, ..Row::default() }
    }
}
