//! Prints a [`Filter`] in the syntax of the running Everything.
//!
//! Everything cannot express every filter, and 1.4 expresses less than 1.5. So a filter is printed
//! as [`Bounds`]: one query that finds at least its matches, and one that finds no others. Where
//! the two differ, `execute` tests the candidates itself. None of the user's text is passed on as
//! it was typed, so no query can reach outside the terms that confine it.

mod expr;
mod foreign;
mod glob;
mod numbers;
mod paths;
mod quote;
mod relative;
mod syntax;
#[cfg(test)]
mod tests;

use everfind_query::{Error, Field, Filter, Flags, Relation, Scope};

pub use expr::{Bounds, Cost, Expr};
pub use foreign::{is_foreign_content, is_unknown_function};
pub use paths::{below_matches, exactly, folder_query, matches};
pub use syntax::Syntax;

/// Prints the filters of one search.
#[derive(Debug)]
pub struct Printer {
    syntax: Syntax,
    /// The scopes, each with a trailing backslash.
    scopes: Vec<String>,
    /// Everything sees entries that the caller must not, so terms on relatives match too much.
    pub hides_entries: bool,
    /// `foo:bar` is sent as a function, in case Everything has a function of that name.
    pub passes_unknown_functions: bool,
}

impl Printer {
    /// Fails if a scope cannot be written in a query.
    pub fn new(syntax: Syntax, scopes: &[Scope]) -> Result<Printer, Error> {
        let scopes = scopes.iter().map(|scope| paths::with_backslash(&scope.path));
        let scopes = scopes.collect::<Result<_, _>>()?;
        Ok(Printer { syntax, scopes, hides_entries: false, passes_unknown_functions: false })
    }

    /// Matches what lies in the scopes.
    pub fn scope(&self) -> Expr {
        match self.scopes.as_slice() {
            [] => Expr::EVERYTHING,
            scopes => Expr::any(scopes.iter().map(|scope| paths::inside(scope))),
        }
    }

    /// The closest queries to `filter`.
    pub fn print(&self, filter: &Filter) -> Bounds {
        match filter {
            Filter::All(parts) => Bounds::all(parts.iter().map(|part| self.print(part))),
            Filter::Any(parts) => Bounds::any(parts.iter().map(|part| self.print(part))),
            Filter::Not(inner) => !self.print(inner),
            Filter::Text(field, pattern) => match foreign::unknown_function(*field, pattern) {
                Some(term) if self.passes_unknown_functions => foreign::print(&term),
                _ if *field == Field::RelativePath => {
                    relative::print(pattern, &self.scopes, &self.syntax)
                }
                _ if *field == Field::Content => {
                    self.if_on_disk(glob::print(*field, pattern, &self.syntax))
                }
                _ => glob::print(*field, pattern, &self.syntax),
            },
            Filter::Flags(flags) => Bounds::all(flags.iter().map(flag)),
            Filter::Number(property, range) => {
                numbers::print(*property, range, &self.scopes, &self.syntax)
            }
            Filter::Related(relation, inner) => self.related(*relation, inner),
            Filter::Fuzzy(_) => Bounds::UNKNOWN,
            Filter::Foreign(term) if is_foreign_content(filter) => {
                self.if_on_disk(foreign::print(term))
            }
            Filter::Foreign(term) => foreign::print(term),
        }
    }

    /// Keeps a term that opens files from cloud placeholders, which Everything would download. `M`
    /// is `RECALL_ON_DATA_ACCESS`, which 1.4 has no letter for.
    fn if_on_disk(&self, term: Bounds) -> Bounds {
        let letters = if self.syntax.is_v15() { "OM" } else { "O" }.chars();
        let lacks = |letter| Bounds::exact(!Expr::term(format!("attrib:{letter}"), Cost::Metadata));
        Bounds::all(letters.map(lacks).chain([term]))
    }

    fn related(&self, relation: Relation, inner: &Filter) -> Bounds {
        let printed = match (inner, relation, &self.syntax) {
            (Filter::Text(Field::Name, pattern), Relation::Child, Syntax::V14(_))
            | (Filter::Text(Field::Name, pattern), _, Syntax::V15) => {
                glob::print_related(relation, pattern, &self.syntax)
            }
            _ => Bounds::UNKNOWN,
        };
        let printed = if self.hides_entries { printed.into_inexact() } else { printed };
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
