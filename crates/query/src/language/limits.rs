//! How large a query may be. Every bound is far above real use.

/// The longest query, in bytes.
pub const MAX_QUERY_BYTES: usize = 64 * 1024;
/// The deepest nesting of groups.
pub const MAX_NESTING: usize = 32;
/// The most terms in a query, counting each alternative of a `{a,b}`, each item of a `;` list and
/// each extension of a type such as `doc:`.
pub const MAX_TERMS: usize = 2048;
/// The most regular expressions in a query.
pub const MAX_REGEXES: usize = 64;
/// The longest that they may be together. One class can take a pass over all of Unicode to compile.
pub(super) const MAX_REGEX_BYTES: usize = 8 * 1024;
/// The most words in the `fuzzy:` terms of a query. Each takes a pass over the names.
pub const MAX_FUZZY_WORDS: usize = 16;
/// The longest such word, in characters. No name is longer.
pub const MAX_FUZZY_LETTERS: usize = 255;
/// The most alternatives that the braces of one term expand to.
pub const MAX_ALTERNATIVES: usize = 256;
