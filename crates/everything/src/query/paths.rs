//! Terms that name paths: a scope, one folder, and what a `deny` or `exclude` rule covers.

use everfind_query::{
    Anchor, Error, EverythingError, Field, Filter, GlobToken, PathRule, Pattern, PatternKind,
    RawPath,
};

use super::expr::{Cost, Expr};
use super::quote;

/// The folder's path, ending in a backslash.
pub fn with_backslash(folder: &RawPath) -> Result<String, Error> {
    let text = str::from_utf8(folder.as_bytes())
        .map_err(|_| EverythingError::NotUnicode(folder.clone()))?;
    Ok(format!(r"{}\", text.replace('/', r"\").trim_end_matches('\\')))
}

/// What lies below `folder`, which ends in a backslash. Although this is a substring test, a drive
/// or a UNC prefix can only match at the start. Without `diacritics:`, `cafe\` would let in
/// `café\`.
pub fn inside(folder: &str) -> Expr {
    Expr::term(format!("diacritics:path:{}", quote::text(folder)), Cost::Path)
}

/// A query for the folder itself. Where an index begins, the name is the whole path.
pub fn folder_query(folder: &RawPath) -> Result<String, Error> {
    let path = with_backslash(folder)?;
    let path = path.trim_end_matches('\\');
    let name = path.rsplit('\\').next().unwrap_or(path);
    let (name, path) = (quote::text(name), quote::text(path));
    Ok(format!("folder: < root: | wfn:{name} > diacritics:wfn:path:{path}"))
}

/// Matches this one entry.
pub fn exactly(path: &RawPath) -> Filter {
    let text = path.to_string().replace('\\', "/");
    let pattern = Pattern::literal(Anchor::Edge, &text, Anchor::Edge);
    Filter::Text(Field::Path, Pattern { diacritics: true, ..pattern })
}

/// The entries that the rules match themselves.
pub fn matches(rules: &[PathRule]) -> Filter {
    Filter::Any(rules.iter().map(|rule| Filter::Text(rule.field, rule.pattern.clone())).collect())
}

/// What lies below those entries.
pub fn below_matches(rules: &[PathRule]) -> Filter {
    Filter::Any(rules.iter().filter_map(below).collect())
}

/// A rule is a glob that reaches the end of a name.
fn below(rule: &PathRule) -> Option<Filter> {
    let PatternKind::Glob { start, tokens, skipped, .. } = &rule.pattern.kind else {
        return None;
    };
    let start = if rule.field == Field::Path { *start } else { Anchor::Component };
    let tokens = tokens.iter().cloned().chain([GlobToken::Text("/".into())]).collect();
    let kind = PatternKind::Glob { start, tokens, end: Anchor::Free, skipped: *skipped };
    Some(Filter::Text(Field::Path, Pattern { kind, ..rule.pattern }))
}
