//! Prints a [`Filter`] in the syntax of the running Everything.
//!
//! Everything cannot say all that a filter can, and 1.4 less than 1.5. So a filter is printed as
//! [`Bounds`]: one query that finds at least its matches, and one that finds no others. Where the
//! two differ, `answer` tests the candidates itself. None of the user's text is passed on as it was
//! typed, so no query can reach outside the terms that confine it.

mod expr;
mod foreign;
mod glob;
mod numbers;
mod places;
mod quote;
mod relative;
#[cfg(test)]
mod tests;

use everfind_query::{Error, Field, Filter, Flags, Relation, Scope};
use jiff::tz::TimeZone;

use crate::Version;
pub use expr::{Bounds, Cost, Expr};
pub use foreign::is_unknown_function;
pub use places::{below_matches, exactly, matches, the_folder};

/// The two syntaxes.
#[derive(Clone, Debug)]
pub enum Dialect {
    /// 1.4, which reads dates only as local time in this zone.
    Old(TimeZone),
    /// 1.5 and later.
    New,
}

impl Dialect {
    pub fn of(version: Version) -> Dialect {
        if version < Version([1, 5, 0, 0]) {
            Dialect::Old(TimeZone::system())
        } else {
            Dialect::New
        }
    }

    fn is_new(&self) -> bool {
        matches!(self, Dialect::New)
    }
}

/// Prints the filters of one search.
#[derive(Debug)]
pub struct Printer {
    dialect: Dialect,
    /// The scopes, each with a trailing backslash.
    scopes: Vec<String>,
    /// Everything sees entries that the caller must not, so `child:` and its kin find too much.
    pub hides_entries: bool,
    /// `foo:bar` is sent as a function, in case Everything has one of that name.
    pub passes_unknown_functions: bool,
}

impl Printer {
    pub fn new(dialect: Dialect, scopes: &[Scope]) -> Result<Printer, Error> {
        let scopes = scopes.iter().map(|scope| places::with_backslash(&scope.path));
        let scopes = scopes.collect::<Result<_, _>>()?;
        Ok(Printer { dialect, scopes, hides_entries: false, passes_unknown_functions: false })
    }

    /// Matches what lies in the scopes.
    pub fn scope(&self) -> Expr {
        match self.scopes.as_slice() {
            [] => Expr::EVERYTHING,
            scopes => Expr::any(scopes.iter().map(|scope| places::inside(scope))),
        }
    }

    pub fn print(&self, filter: &Filter) -> Bounds {
        match filter {
            Filter::All(parts) => Bounds::all(parts.iter().map(|part| self.print(part))),
            Filter::Any(parts) => Bounds::any(parts.iter().map(|part| self.print(part))),
            Filter::Not(inner) => !self.print(inner),
            Filter::Text(field, pattern) => match foreign::unknown_function(*field, pattern) {
                Some(term) if self.passes_unknown_functions => foreign::print(&term),
                _ if *field == Field::RelativePath => relative::print(pattern, self),
                _ => glob::print(*field, pattern, &self.dialect),
            },
            Filter::Flags(flags) => Bounds::all(flags.iter().map(flag)),
            Filter::Number(property, range) => numbers::print(*property, range, self),
            Filter::Related(relation, inner) => self.related(*relation, inner),
            Filter::Foreign(term) => foreign::print(term),
        }
    }

    fn related(&self, relation: Relation, inner: &Filter) -> Bounds {
        let printed = match (inner, relation, &self.dialect) {
            (Filter::Text(Field::Name, pattern), Relation::Child, Dialect::Old(_))
            | (Filter::Text(Field::Name, pattern), _, Dialect::New) => {
                glob::print_related(relation, pattern, &self.dialect)
            }
            _ => Bounds::UNKNOWN,
        };
        let printed = if self.hides_entries { printed.loosened() } else { printed };
        match relation {
            Relation::Child | Relation::Descendant if !printed.is_exact() => {
                Bounds::all([flag(Flags::FOLDER), printed])
            }
            _ => printed,
        }
    }
}

fn flag(flag: Flags) -> Bounds {
    match flag.letters().next() {
        Some('D') => Bounds::exact(Expr::term("folder:", Cost::Column)),
        // Everything's V is not the device bit.
        None | Some('V') => Bounds::UNKNOWN,
        Some(letter) => Bounds::exact(Expr::term(format!("attrib:{letter}"), Cost::Metadata)),
    }
}
