//! Picks terms out of a syntax tree.

use everfind_query::language::{Expr, Modifiers, Syntax, Term};

/// The parts of a query that must all hold.
pub fn conjuncts(syntax: &Syntax) -> &[Expr] {
    match &syntax.root {
        Expr::And(parts) => parts,
        only => std::slice::from_ref(only),
    }
}

/// The parts of which one must hold.
pub fn alternatives(expr: &Expr) -> &[Expr] {
    match expr {
        Expr::Or(parts) => parts,
        only => std::slice::from_ref(only),
    }
}

/// The term, if `expr` is plain text that is looked for in names.
pub fn word(expr: &Expr) -> Option<&Term> {
    let Expr::Term(term) = expr else { return None };
    let harmless = Modifiers::WHOLE | Modifiers::FILE | Modifiers::FOLDER;
    let is_plain = term.function.is_none() && harmless.contains(term.on);
    let is_name = !term.value.is_empty() && !term.value.contains(['*', '?', '/', '\\', '"']);
    (is_plain && is_name).then_some(term)
}
