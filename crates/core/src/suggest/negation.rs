//! `!node_modules` drops that folder, but not what it holds.

use everfind_query::language::{Dialect, Expr, Modifiers, Syntax, Term};

use super::probe::Probe;
use super::terms::{alternatives, conjuncts};
use everfind_query::escape::{clipped, printable};

const MAX_NEGATED: usize = 5;

/// The note for a query whose matches lie in folders that it seems to leave out.
pub fn kept_contents(probe: &Probe, syntax: &Syntax) -> Option<String> {
    let (terms, names): (Vec<_>, Vec<_>) = leaking(probe, syntax).into_iter().unzip();
    let kept = count_inside(probe, syntax, &names)?;
    let typed: Vec<_> =
        terms.iter().map(|term| format!("!{}", clipped(term.value.as_bytes()))).collect();
    let meant: Vec<_> = names.iter().map(|name| format!("!{}", inside(name))).collect();
    let which = if probe.reads_disk {
        "some matches may".to_owned()
    } else {
        format!("{kept} of these matches")
    };
    Some(format!(
        "`{}` does not cover all that a folder holds: {which} lie inside a folder of that name. `{}` drops them.",
        typed.join(" "),
        printable(meant.join(" ").as_bytes())
    ))
}

/// The query with each negated folder's contents left out too.
pub fn without_contents(probe: &Probe, syntax: &Syntax) -> String {
    let mut query = syntax.text.clone();
    for (term, name) in leaking(probe, syntax).into_iter().rev() {
        let (head, tail) = (&query[..term.span.start], &query[term.span.end.min(query.len())..]);
        let both = format!("{query} !{}", inside(name));
        let instead = format!("{head}{}{tail}", inside(name));
        let total = |query: &str| probe.find(query).map(|found| found.total);
        let is_alone = head.ends_with('!') && syntax.text[term.span.clone()] == term.value;
        query = if is_alone && total(&instead) == total(&both) { instead } else { both };
    }
    query
}

/// The negated terms that name a folder with matches in it, each with that name.
fn leaking<'s>(probe: &Probe, syntax: &'s Syntax) -> Vec<(&'s Term, &'s str)> {
    let negated = conjuncts(syntax).iter().flat_map(|part| match part {
        Expr::Not(inner) => alternatives(inner),
        _ => &[],
    });
    // Everything's `in:` also sees the folders above the scope.
    let is_above = |name: &str| {
        probe.preparer.options.dialect == Dialect::Everything
            && probe
                .scopes()
                .iter()
                .any(|scope| scope.to_path().iter().any(|at| at.eq_ignore_ascii_case(name)))
    };
    let named = negated.filter_map(folder_name).take(MAX_NEGATED);
    named
        .filter(|(_, name)| !is_above(name) && count_inside(probe, syntax, &[name]).is_some())
        .collect()
}

/// How many matches lie in these folders. Contents are not read again, so then any entry counts.
fn count_inside(probe: &Probe, syntax: &Syntax, names: &[&str]) -> Option<u64> {
    let folders: Vec<_> = names.iter().map(|name| inside(name)).collect();
    let query = if probe.reads_disk { "" } else { &syntax.text };
    let query = (!names.is_empty()).then(|| format!("{} {query}", folders.join("|")))?;
    Some(probe.find(&query)?.total)
}

/// The folder that `name`, `**/name` or `*/name/*` is about.
fn folder_name(expr: &Expr) -> Option<(&Term, &str)> {
    let Expr::Term(term) = expr else { return None };
    let is_plain = term.function.is_none()
        && (Modifiers::WHOLE | Modifiers::FILE | Modifiers::FOLDER).contains(term.on);
    let name =
        ["**/", "*/"].iter().find_map(|head| term.value.strip_prefix(head)).unwrap_or(&term.value);
    let name = ["/**", "/*", "/"].iter().find_map(|tail| name.strip_suffix(tail)).unwrap_or(name);
    let is_complete =
        (term.value.ends_with('/') || term.value.ends_with("/**")) && !term.value.starts_with("*/");
    let is_name = !name.is_empty() && !name.contains(['*', '?', '/', '\\', '"']);
    (is_plain && is_name && !is_complete).then_some((term, name))
}

fn inside(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_alphanumeric() || "._-@".contains(c));
    if is_bare { format!("in:{name}") } else { format!("in:\"{name}\"") }
}
