//! The description of a function or a modifier, as the table holds it.

use crate::language::Modifiers;
use crate::{Dupes, Field, Flags, Property, Relation};

/// A function or a modifier: a word that means something before a colon.
#[derive(Debug)]
pub struct Keyword {
    /// Its spellings, the usual one first.
    pub names: &'static [&'static str],
    /// What it does to the cost of a search.
    pub cost: Cost,
    /// A query that uses it.
    pub example: &'static str,
    /// What it means, as a sentence of Markdown.
    pub summary: &'static str,
    pub(crate) role: Role,
}

impl PartialEq for Keyword {
    fn eq(&self, other: &Keyword) -> bool {
        self.names == other.names
    }
}

impl Keyword {
    /// The usual spelling, without the colon.
    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// Whether it stands before a term, and has no value of its own.
    pub fn is_modifier(&self) -> bool {
        matches!(self.role, Role::On(_) | Role::Off(_) | Role::Hint)
    }

    /// Whether what follows its colon is its value, and not the next term.
    pub fn takes_value(&self) -> bool {
        !self.is_modifier() && !matches!(self.role, Role::Switch(_))
    }

    /// Whether only a running Everything can answer it.
    pub fn is_foreign(&self) -> bool {
        matches!(self.role, Role::Foreign)
    }
}

/// Whether two names are equal but for case, `-` and `_`.
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.bytes().filter(|byte| !matches!(byte, b'-' | b'_')).map(|b| b.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// The classes that the broad-query guard sorts terms into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cost {
    /// The index answers it, but it may leave many matches.
    Indexed,
    /// It is expected to leave few matches.
    Narrowing,
    /// It opens files.
    Disk,
}

/// How a keyword is parsed and resolved.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    On(Modifiers),
    Off(Modifiers),
    /// A modifier that changes no answer.
    Hint,
    /// The same as a term with no function.
    NameOrPath,
    /// Matches text against this field.
    Text(Field),
    Fuzzy,
    Extensions,
    WholeNames,
    Parent,
    Ancestor,
    Inside,
    Related(Relation),
    Number(Property),
    Size,
    Date(Property),
    Attributes,
    /// Takes no value: what follows the colon is one more term.
    Switch(Switch),
    Dupes,
    Count,
    Sort,
    Foreign,
}

/// The meaning of a function that takes no value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Switch {
    /// Files with one of these extensions, which spaces separate.
    Type(&'static str),
    Flagged(Flags),
    Project,
    Empty,
    Root,
    Outermost,
    Dupes(Dupes),
}

impl Role {
    /// Whether `<` and `>` at the start of its value compare.
    pub(crate) fn compares(self) -> bool {
        matches!(self, Role::Number(_) | Role::Size | Role::Date(_) | Role::Foreign)
    }

    pub(crate) fn finds_dupes(self) -> bool {
        matches!(self, Role::Dupes | Role::Switch(Switch::Dupes(_)))
    }

    /// Whether `;` separates alternatives in its value.
    pub(crate) fn takes_lists(self) -> bool {
        !matches!(self, Role::Text(Field::Content) | Role::Foreign | Role::Count)
    }

    /// Whether its value names files, so that braces expand in it.
    pub(crate) fn takes_globs(self) -> bool {
        match self {
            Role::Text(field) => field != Field::Content,
            Role::NameOrPath | Role::Extensions | Role::WholeNames | Role::Related(_) => true,
            Role::Parent | Role::Ancestor | Role::Inside => true,
            _ => false,
        }
    }
}
