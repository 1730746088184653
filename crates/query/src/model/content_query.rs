//! What a search of contents tells a content index, so that it can rule files out.

use serde::{Deserialize, Serialize};

use crate::RawPath;

/// The files that a caller is about to read are of no use to it unless they meet this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContentQuery {
    /// What their text must contain.
    pub required: RequiredText,
    /// The caller reads the text of documents, and decodes legacy encodings.
    pub decodes: bool,
    /// It stops reading a file at a NUL.
    pub skips_binary: bool,
    /// Its pattern names no character beyond ASCII.
    pub is_ascii: bool,
    /// No file at or below these paths may be ruled out: the caller must not learn what they hold.
    pub except: Vec<RawPath>,
    /// The owner's settings.
    pub settings: ContentSettings,
}

/// What the owner's configuration says of content indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContentSettings {
    /// A digest of the rules on what they may hold. One that was built under others is discarded.
    pub rules_digest: u64,
    /// The disk space for all of them together.
    pub max_bytes: u64,
}

/// A text can match only if its [fold](crate::fold) contains all the literals of one alternative.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequiredText {
    /// No literal holds a line break, or is shorter than [`RequiredText::MIN_LITERAL_BYTES`].
    pub alternatives: Vec<Vec<Vec<u8>>>,
}
