//! The modifiers, as flags.

bitflags::bitflags! {
    /// The prefixes that change how a term matches.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u32 {
        /// `case:`
        const CASE = 1;
        /// `diacritics:`
        const DIACRITICS = 1 << 1;
        /// `path:`
        const PATH = 1 << 2;
        /// `file:`
        const FILE = 1 << 3;
        /// `folder:`
        const FOLDER = 1 << 4;
        /// `wfn:`
        const WHOLE = 1 << 5;
        /// `ww:`
        const WHOLE_WORD = 1 << 6;
        /// `startwith:`
        const START = 1 << 7;
        /// `endwith:`
        const END = 1 << 8;
        /// `regex:`
        const REGEX = 1 << 9;
        /// `wildcards:`
        const WILDCARDS = 1 << 10;
        /// `prefix:`
        const PREFIX = 1 << 11;
        /// `suffix:`
        const SUFFIX = 1 << 12;
        /// `ignorepunc:`
        const IGNORE_PUNCTUATION = 1 << 13;
        /// `ignorews:`
        const IGNORE_WHITESPACE = 1 << 16;
        /// `from-disk:`
        const FROM_DISK = 1 << 14;
    }
}
