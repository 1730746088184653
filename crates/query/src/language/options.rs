//! How a query is to be read.

/// Everything's search options. A modifier in the query overrides them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// As if each term had `case:`.
    pub case: bool,
    /// As if each term had `ww:`.
    pub whole_word: bool,
    /// As if each term had `path:`.
    pub match_path: bool,
    /// As if each term had `diacritics:`.
    pub diacritics: bool,
    /// The whole query is one regular expression.
    pub regex: bool,
    /// Whose rules apply where everfind and Everything differ.
    pub dialect: Dialect,
}

/// The two interpretations of paths, brackets and operator words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Relative paths start at the scope, globs are a shell's, and `OR` is an operator.
    #[default]
    Everfind,
    /// Every path term tests the absolute path, and brackets and `OR` are text.
    Everything,
}
