//! A segment's file. Numbers are little-endian, and nothing is aligned.
//!
//! | part | content |
//! |---|---|
//! | [`Header`] | the version, and the lengths of the other parts |
//! | files | a [`FileRecord`] for each file |
//! | filter starts | for each file, the first word of its Bloom filter; then the end of the last |
//! | filters | words of 64 bits |
//! | groups | a [`Group`] for each first two symbols of a trigram |
//! | list starts | for each trigram that occurs, the first byte of its list; then the end of the last |
//! | lists | see `postings` |
//! | checksum | XXH3 of all that comes before |

use everfind_query::ContentQuery;
use xxhash_rust::xxh3::xxh3_64_with_seed;
use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::grams::TRIGRAM_BITS;

pub const MAGIC: [u8; 8] = *b"efngrams";
pub const GROUPS: usize = 1 << (TRIGRAM_BITS - 6);
pub const CHECKSUM_BYTES: usize = 8;

/// Raise this when the layout, the grams or the filters change.
const FORMAT: u64 = 2;

/// Another release may fold or extract text otherwise, so the version names the release too.
pub fn version() -> u64 {
    xxh3_64_with_seed(crate::documents::VERSION.as_bytes(), FORMAT)
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Header {
    pub magic: [u8; 8],
    pub version: U64,
    pub files: U32,
    pub filter_words: U32,
    pub trigrams: U32,
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct FileRecord {
    pub key: U64,
    pub version: U64,
    pub kind: u8,
}

#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Group {
    /// A bit for each third symbol that occurs.
    pub present: U64,
    /// The trigrams that occur in earlier groups.
    pub rank: U32,
}

/// One version of one file. A segment holds no names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId {
    /// A digest of its path and its version.
    pub key: u64,
    /// A digest of the metadata that any write changes.
    pub version: u64,
}

/// What a file's grams are of, and so which searches they answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// Of its text, in every encoding that a search may try.
    Text,
    /// Of its text as UTF-8. So little of that is outside ASCII that a search for such characters
    /// tries other encodings too.
    NearlyAscii,
    /// It has no grams: there is a NUL near its start.
    Binary,
    /// Of the text extracted from it, not of its bytes.
    Document,
}

impl Kind {
    /// Whether the grams of a file whose kind is stored as `kind` say all that `query` can find in it.
    pub(super) fn answers(kind: u8, query: &ContentQuery) -> bool {
        let when = [
            (Kind::Text, true),
            (Kind::NearlyAscii, query.is_ascii || !query.decodes),
            (Kind::Binary, query.skips_binary),
            (Kind::Document, query.decodes),
        ];
        when.iter().any(|&(known, answers)| known as u8 == kind && answers)
    }
}
