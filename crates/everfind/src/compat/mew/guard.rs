//! Everything_Mew's broad-query guard, which judges a query by its form alone.
//!
//! The query is expanded to an OR of ANDs, and each branch must pass by itself: one broad
//! alternative makes the whole search broad.

use std::path::Path;

use everfind_core::language::{Context, Cost, Expr, Modifiers, Options, Syntax, Term, parse};

use super::paths::{is_absolute, is_root};

const MAX_TOKENS: usize = 256;
const MAX_BRANCHES: usize = 128;

/// Terms that must all hold, each with whether it is negated.
type Branch<'a> = Vec<(&'a Term, bool)>;

/// Fails with advice if the query is malformed or too broad for `scope`.
pub fn check(query: &str, options: &Options, scope: Option<&Path>) -> Result<(), String> {
    if query.trim().is_empty() {
        return Err("Give a query: a name, or a filter such as ext:rs.".into());
    }
    if let Some(scope) = scope.map(|scope| scope.to_string_lossy()) {
        if !is_absolute(&scope) {
            return Err("The scope must be an absolute folder.".into());
        } else if is_root(&scope) {
            return Err("A whole drive or share is too broad a scope; give a folder in it.".into());
        }
    }
    let syntax = parse(query, options).map_err(|error| format!("Fix the query: {error}"))?;
    check_form(&syntax)?;
    let branches = branches(&syntax.root, false)?;
    branches.iter().try_for_each(|branch| check_branch(branch, scope.is_some()))
}

/// The parser forgives what Everything forgives; the guard does not.
fn check_form(syntax: &Syntax) -> Result<(), String> {
    let mut terms: Vec<_> = syntax.root.terms().into_iter().map(|(term, _)| term).collect();
    terms.dedup_by_key(|term| term.span.clone());
    let mut in_term = vec![false; syntax.text.len()];
    terms.iter().for_each(|term| in_term[term.span.clone()].fill(true));
    let between = || syntax.text.bytes().zip(&in_term).filter(|(_, inside)| !**inside);
    let count = |wanted: &[u8]| between().filter(|(byte, _)| wanted.contains(byte)).count();

    if terms.len() + count(b"|!<>") > MAX_TOKENS {
        return Err(format!("The query has over {MAX_TOKENS} terms and operators; shorten it."));
    }
    if syntax.text.matches('"').count() % 2 == 1 || count(b"<") > count(b">") {
        return Err("Fix the query: close every quote and every < group >.".into());
    }
    if terms.iter().any(|term| syntax.text[term.span.clone()].starts_with('>')) {
        return Err("Fix the query: a > closes no group.".into());
    }
    let is_regex = |at| terms.iter().any(|t| t.span == at && t.on.contains(Modifiers::REGEX));
    if terms.iter().any(|term| term.on.contains(Modifiers::REGEX))
        && let Err(error) = syntax.resolve(&Context::new(std::env::home_dir()))
        && is_regex(error.span.clone())
    {
        return Err(format!("Fix the query: {error}"));
    }
    Ok(())
}

fn branches(expr: &Expr, negated: bool) -> Result<Vec<Branch<'_>>, String> {
    let bounded = |count| match count {
        0..=MAX_BRANCHES => Ok(()),
        _ => Err(format!("The query has over {MAX_BRANCHES} alternatives in all; split it up.")),
    };
    match (expr, negated) {
        (Expr::Term(term), _) => Ok(vec![vec![(term, negated)]]),
        (Expr::Not(inner), _) => branches(inner, !negated),
        (Expr::Or(parts), false) | (Expr::And(parts), true) => {
            let mut all = Vec::new();
            for part in parts {
                all.extend(branches(part, negated)?);
                bounded(all.len())?;
            }
            if !negated {
                all.iter().try_for_each(check_meaningful)?;
            }
            Ok(all)
        }
        (Expr::And(parts), false) | (Expr::Or(parts), true) => {
            parts.iter().try_fold(vec![Branch::new()], |heads, part| {
                let tails = branches(part, negated)?;
                bounded(heads.len() * tails.len())?;
                let pairs =
                    heads.iter().flat_map(|head| tails.iter().map(move |tail| (head, tail)));
                Ok(pairs.map(|(head, tail)| [&head[..], tail].concat()).collect())
            })
        }
    }
}

fn check_meaningful(branch: &Branch) -> Result<(), String> {
    match positive(branch).next() {
        Some(_) => Ok(()),
        None => Err("Each alternative needs a name or a filter to match, not only *, or what \
                     to leave out."
            .into()),
    }
}

fn check_branch(branch: &Branch, scoped: bool) -> Result<(), String> {
    check_meaningful(branch)?;
    let any = |test: fn(&Term) -> bool| branch.iter().any(|(term, _)| test(term));
    let narrowed = positive(branch).any(narrows);
    let is_pattern = |term: &Term| term.on.intersects(Modifiers::REGEX | Modifiers::WILDCARDS);

    let advice = if positive(branch).any(names_a_root) {
        "A whole drive or share is too broad a path; name a folder in it."
    } else if any(|term| term.on.contains(Modifiers::REGEX))
        && !positive(branch).any(|term| narrows(term) && !is_pattern(term))
    {
        "regex: needs a separate narrowing term, such as ext:, path:, size: or dm:."
    } else if any(|term| term.cost() == Cost::Disk) && !(scoped && narrowed) {
        "Reading contents needs a scope and a separate narrowing term, such as ext:, size: or dm:."
    } else if !scoped
        && (!narrowed || positive(branch).all(|term| term.calls("ext") || term.calls("extension")))
    {
        "Give a scope, or narrow the query: path:, size:, dm:, or a name together with ext:."
    } else {
        return Ok(());
    };
    Err(advice.into())
}

/// The terms that say something about what must match.
fn positive<'a>(branch: &'a Branch) -> impl Iterator<Item = &'a Term> {
    branch.iter().filter(move |(term, not)| !not && is_meaningful(term)).map(|(term, _)| *term)
}

/// Only text, and the functions that narrow or read the disk, need a value: `audio:` has none.
fn is_meaningful(term: &Term) -> bool {
    let has_value = !term.value.trim().trim_matches('*').is_empty() && term.value != "*.*";
    has_value || term.function.is_some_and(|function| function.cost == Cost::Indexed)
}

fn narrows(term: &Term) -> bool {
    match term.cost() {
        Cost::Indexed => term.function.is_none() && is_absolute(&term.value),
        cost => cost == Cost::Narrowing,
    }
}

fn names_a_root(term: &Term) -> bool {
    (term.function.is_none() || term.calls("parent") || term.calls("ancestor"))
        && is_root(term.value.trim_end_matches('*'))
}
