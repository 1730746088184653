//! The syntax tree: a query's structure, with its values still as text.
//!
//! What stands before a group is already applied to each term in it, and braces are expanded, so
//! a term can be resolved without looking at its surroundings.

use std::ops::Range;

use crate::language::functions::keyword::Role;
use crate::language::{Cost, Dialect, KEYWORDS, Keyword, Modifiers};

/// A parsed query. It prints as text that parses, with default options, to an equal tree.
#[derive(Clone, Debug)]
pub struct Syntax {
    /// The whole query.
    pub root: Expr,
    /// The text that the terms' spans refer to.
    pub text: String,
    /// The dialect in which it was parsed, and is to be resolved.
    pub dialect: Dialect,
}

impl PartialEq for Syntax {
    fn eq(&self, other: &Syntax) -> bool {
        self.root == other.root
    }
}

/// A part of a query.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// `a b`. An empty query or group has no parts; any other has at least two.
    And(Vec<Expr>),
    /// `a|b`, with at least two parts.
    Or(Vec<Expr>),
    /// `!a`.
    Not(Box<Expr>),
    /// One condition.
    Term(Term),
}

impl Expr {
    /// Every term, in the order typed, and whether it is negated.
    pub fn terms(&self) -> Vec<(&Term, bool)> {
        match self {
            Expr::And(parts) | Expr::Or(parts) => parts.iter().flat_map(Expr::terms).collect(),
            Expr::Not(inner) => inner.terms().into_iter().map(|(term, not)| (term, !not)).collect(),
            Expr::Term(term) => vec![(term, false)],
        }
    }
}

/// Text to match, or a function and its value.
#[derive(Clone, Debug, Default)]
pub struct Term {
    /// The modifiers that a prefix or a search option turns on.
    pub on: Modifiers,
    /// The modifiers that a prefix such as `nocase:` turns off.
    pub off: Modifiers,
    /// The function; `None` for plain text, which includes an unknown `foo:bar`.
    pub function: Option<&'static Keyword>,
    /// The text or the function's value, without its quotes and escapes.
    pub value: String,
    /// A `;` in the value was quoted, and so separates no list.
    pub verbatim: bool,
    /// What one relative must match, for `child:<a b>` and the like. The value is then its text.
    pub relative: Option<Box<Expr>>,
    /// Where the term stands in the query, from its first modifier on. Equality ignores this.
    pub span: Range<usize>,
}

impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        (self.on, self.off, self.function) == (other.on, other.off, other.function)
            && (&self.value, self.verbatim) == (&other.value, other.verbatim)
            && self.relative == other.relative
    }
}

impl Term {
    /// Whether the term's function has this name, such as `ext`, or a synonym of it.
    pub fn calls(&self, name: &str) -> bool {
        self.function.is_some() && self.function == Keyword::named(name)
    }

    /// The items of the value's `;` list. A function that takes no list has one item.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        let is_list = !self.verbatim && self.function.is_some_and(|f| f.role.takes_lists());
        self.value.split_terminator(move |character| is_list && character == ';')
    }

    /// The term's cost class, from its function and modifiers.
    pub fn cost(&self) -> Cost {
        if self.calls("dupe") && self.items().any(|item| item.eq_ignore_ascii_case("content")) {
            return Cost::Disk;
        }
        // With a function, the only modifiers that count are those that read the disk.
        let modifiers = KEYWORDS.iter().filter(|keyword| match keyword.role {
            Role::On(flag) => {
                self.on.contains(flag) && (self.function.is_none() || keyword.cost == Cost::Disk)
            }
            _ => false,
        });
        modifiers.chain(self.function).map(|keyword| keyword.cost).max().unwrap_or(Cost::Indexed)
    }
}
