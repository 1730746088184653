//! A resolved query, in which dates are instants, sizes are bytes and
//! every modifier has been applied to its pattern.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Flags;

/// A condition on one file or folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Filter {
    /// Every part holds. With no parts, everything matches.
    All(Vec<Filter>),
    /// Some part holds. With no parts, nothing matches.
    Any(Vec<Filter>),
    /// The inner filter does not hold.
    Not(Box<Filter>),
    /// The field matches the pattern.
    Text(Field, Pattern),
    /// The entry has all of these flags.
    Flags(Flags),
    /// The entry has the property, and its value lies in the range.
    Number(Property, RangeInclusive<i64>),
    /// Some relative of the entry matches the inner filter.
    Related(Relation, Box<Filter>),
    /// A term that only Everything can answer, such as `runcount:>3`, in Everything's syntax.
    Foreign(String),
    /// Each word loosely fits the name or a folder above it, and at least one fits the name.
    Fuzzy(Vec<String>),
}

impl Filter {
    /// Matches every entry.
    pub const EVERYTHING: Filter = Filter::All(Vec::new());
    /// Matches no entry.
    pub const NOTHING: Filter = Filter::Any(Vec::new());

    /// Whether `test` holds for this filter or for any filter nested in it.
    pub fn contains(&self, test: &impl Fn(&Filter) -> bool) -> bool {
        test(self)
            || match self {
                Filter::All(parts) | Filter::Any(parts) => parts.iter().any(|p| p.contains(test)),
                Filter::Not(inner) | Filter::Related(_, inner) => inner.contains(test),
                _ => false,
            }
    }

    /// The name and path terms that are neither negated nor about a relative.
    pub(crate) fn wanted_names(&self) -> Vec<(Field, &Pattern)> {
        match self {
            Filter::All(parts) | Filter::Any(parts) => {
                parts.iter().flat_map(Filter::wanted_names).collect()
            }
            Filter::Text(
                field @ (Field::Name | Field::Stem | Field::Path | Field::RelativePath),
                pattern,
            ) => vec![(*field, pattern)],
            _ => Vec::new(),
        }
    }
}

impl Default for Filter {
    fn default() -> Filter {
        Filter::EVERYTHING
    }
}

impl std::ops::Not for Filter {
    type Output = Filter;

    fn not(self) -> Filter {
        match self {
            Filter::Not(inner) => *inner,
            other => Filter::Not(Box::new(other)),
        }
    }
}

/// The text of an entry that a pattern is matched against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Field {
    /// The name, extension included.
    Name,
    /// A file's name without its last extension; a folder's whole name.
    Stem,
    /// What follows the last dot of a file's name, or nothing. Folders never match.
    Extension,
    /// The absolute path. A glob spells every separator `/`; a regex sees the path as it is.
    Path,
    /// The name of the folder that holds the entry.
    ParentName,
    /// A file's text.
    Content,
    /// The path below the scope that holds the entry, with no leading separator. Separators are
    /// spelled as for [`Field::Path`].
    RelativePath,
}

impl Field {
    /// Whether its text has separators.
    pub fn is_path(self) -> bool {
        matches!(self, Field::Path | Field::RelativePath)
    }
}

/// A test of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern {
    /// The glob or the regex.
    pub kind: PatternKind,
    /// Letter case must agree.
    pub case: bool,
    /// Accents must agree. A regex always tells them apart.
    pub diacritics: bool,
}

impl Pattern {
    /// `text` between two anchors, ignoring case and accents.
    pub fn literal(start: Anchor, text: &str, end: Anchor) -> Pattern {
        let tokens = vec![GlobToken::Text(text.to_owned())];
        let kind = PatternKind::Glob { start, tokens, end, skipped: Skipped::NOTHING };
        Pattern { kind, case: false, diacritics: false }
    }
}

/// The two kinds of pattern. Plain text is a glob of one token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PatternKind {
    /// Text and wildcards.
    Glob {
        /// Where the match may begin.
        start: Anchor,
        /// Its literals and wildcards.
        tokens: Vec<GlobToken>,
        /// Where it may end.
        end: Anchor,
        /// The characters of the text that are passed over.
        skipped: Skipped,
    },
    /// A Perl-style regular expression, unanchored.
    Regex(String),
}

bitflags::bitflags! {
    /// The kinds of character that a glob passes over.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Skipped: u8 {
        /// ASCII punctuation.
        const PUNCTUATION = 1;
        /// Spaces of every kind, tabs and line breaks.
        const WHITESPACE = 2;
    }
}

impl Skipped {
    /// Every character counts.
    pub const NOTHING: Skipped = Skipped::empty();

    /// Whether this character is passed over.
    pub(crate) fn covers(self, character: char) -> bool {
        (self.contains(Skipped::PUNCTUATION) && character.is_ascii_punctuation())
            || (self.contains(Skipped::WHITESPACE) && character.is_whitespace())
    }

    /// A regex for any run of such characters.
    pub(crate) fn to_regex(self) -> &'static str {
        match self {
            Skipped::NOTHING => "",
            Skipped::PUNCTUATION => "[[:punct:]]*",
            Skipped::WHITESPACE => r"\s*",
            _ => r"[[:punct:]\s]*",
        }
    }
}

/// One part of a glob.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GlobToken {
    /// These characters.
    Text(String),
    /// `?`: one character, in a path not a separator.
    One,
    /// `*`: any run, in a path without a separator.
    Run,
    /// `**`: any run.
    Deep,
    /// `**/`: any number of whole folders, none included.
    Folders,
    /// `[a-z]`: one character, never a separator.
    Class {
        /// `[!a-z]`: the character is in none of the ranges.
        negated: bool,
        /// The first and last character of each range.
        ranges: Vec<(char, char)>,
    },
}

impl GlobToken {
    /// Whether it is a wildcard for exactly one character.
    pub fn is_one_character(&self) -> bool {
        matches!(self, GlobToken::One | GlobToken::Class { .. })
    }
}

/// Where one end of a match may lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Anchor {
    /// Anywhere.
    Free,
    /// Not next to a letter or digit outside the match.
    Word,
    /// At the edge of the text or next to a separator.
    Component,
    /// At the edge of the text.
    Edge,
}

/// A number that an entry has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Property {
    /// Bytes; for a folder, the sum of everything below it.
    Size,
    /// The modified time, as [`Micros`](crate::Micros).
    Modified,
    /// The created time.
    Created,
    /// The accessed time.
    Accessed,
    /// The name's length in UTF-16 units.
    NameLength,
    /// Levels below the scope, whose children are at 1.
    Depth,
    /// A folder's direct children. Files lack this and the next two.
    Children,
    /// A folder's direct children that are files.
    ChildFiles,
    /// A folder's direct children that are folders.
    ChildFolders,
    /// When the journal last saw it change.
    RecentChange,
}

impl Property {
    /// Whether it counts a folder's children, which a row does not know.
    pub fn counts_children(self) -> bool {
        matches!(self, Property::Children | Property::ChildFiles | Property::ChildFolders)
    }
}

/// How another entry is related to the one being tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    /// Directly in it.
    Child,
    /// Anywhere below it.
    Descendant,
    /// Another entry of the same folder.
    Sibling,
}

/// A `deny` or `exclude` glob. It covers the entries that it matches and all below them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathRule {
    /// The glob as its owner wrote it.
    pub written: String,
    /// [`Field::Name`] or [`Field::Path`].
    pub field: Field,
    /// What that field must match.
    pub pattern: Pattern,
}

impl PathRule {
    /// The entries that the rule itself matches.
    pub fn matched(&self) -> Filter {
        Filter::Text(self.field, self.pattern.clone())
    }

    /// The entries below those that it matches.
    pub fn below(&self) -> Filter {
        let mut pattern = self.pattern.clone();
        let PatternKind::Glob { start, tokens, end, .. } = &mut pattern.kind else {
            return Filter::NOTHING;
        };
        match tokens.last_mut() {
            Some(GlobToken::Text(text)) => text.push('/'),
            _ => tokens.push(GlobToken::Text("/".into())),
        }
        *end = Anchor::Free;
        if self.field == Field::Name {
            *start = Anchor::Component;
        }
        Filter::Text(Field::Path, pattern)
    }

    /// The entries that it matches, and all below them.
    pub fn covered(&self) -> Filter {
        Filter::Any(vec![self.matched(), self.below()])
    }
}

/// The only part, or else `join` of them all.
pub(crate) fn joined<T>(mut parts: Vec<T>, join: fn(Vec<T>) -> T) -> T {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}
