//! One result: a path and what is known about it.

use serde::{Deserialize, Serialize};

use super::name::extension;
use crate::RawPath;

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
        /// V. Outside Windows: a device, a pipe or a socket.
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
        /// On Windows: a folder with some of its entries in the cloud. Only the others are listed.
        const PARTIAL_FOLDER = 0x40_0000 | Flags::FOLDER.bits();
        /// Every Windows attribute, named here or not.
        const ATTRIBUTES = 0x00FF_FFF7;

        /// Outside Windows: a regular file that somebody may run. No Windows file has this bit.
        const EXECUTABLE = 0x8;
        /// Git ignores it, or it is part of `.git`.
        const IGNORED = 1 << 24;
        /// It lies in `node_modules`, a virtual environment or a tagged cache folder.
        const VENDORED = 1 << 25;
        /// The two flags that set an entry apart from a project's own files.
        const OUTSIDE_PROJECT = Flags::IGNORED.bits() | Flags::VENDORED.bits();
        /// A folder that could not be listed.
        const UNREADABLE = 1 << 26;
        /// An `exclude` rule matches it: it is in no answer, and was not entered.
        const EXCLUDED = 1 << 27;
        /// A folder not entered on purpose: a pseudo filesystem, snapshots, a cloud drive and so on.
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

/// A file or folder that matched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// The absolute path, with no trailing separator.
    pub path: RawPath,
    /// Its kind, its attributes, and whether it is ignored or vendored.
    pub flags: Flags,
    /// The top byte of its Windows attributes, for which [`Flags`] has no room. Only a file list
    /// or Everything supplies it.
    pub high_attributes: u8,
    /// Levels below the scope, whose children are at 1.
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
        // `INVALID_FILE_ATTRIBUTES`: Windows could not read them.
        let mask = if mask == u32::MAX { 0 } else { mask };
        let flags = Flags::from_bits_retain(mask) & Flags::ATTRIBUTES;
        Row { flags, high_attributes: (mask >> 24) as u8, ..Row::default() }
    }
}
