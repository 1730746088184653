//! Prints patterns on the path below the scope. Everything only tests whole paths.

use bstr::ByteSlice;
use everfind_query::{Anchor, Field, Folding, GlobToken, Pattern, PatternKind, Skipped, fold};

use super::expr::Bounds;
use super::syntax::Syntax;
use super::{glob, paths};

/// With more scopes, a term is not spelled out for each, and its matches are tested here.
const MAX_SCOPES: usize = 16;

pub fn print(pattern: &Pattern, scopes: &[String], syntax: &Syntax) -> Bounds {
    let on_path =
        |kind, case| glob::print(Field::Path, &Pattern { kind, case, ..*pattern }, syntax);
    let (start, tokens, end) = match &pattern.kind {
        PatternKind::Glob { skipped, .. } if !skipped.is_empty() => return Bounds::UNKNOWN,
        PatternKind::Glob { start, tokens, end, .. } => (*start, tokens, *end),
        PatternKind::Regex(regex) => {
            let Some(regex) = unanchored(regex) else { return Bounds::UNKNOWN };
            return on_path(PatternKind::Regex(regex.to_owned()), pattern.case).into_inexact();
        }
    };
    let glob = |start, tokens| PatternKind::Glob { start, tokens, end, skipped: Skipped::NOTHING };
    if start != Anchor::Edge && !scopes.iter().any(|scope| may_start_in(scope, tokens)) {
        return on_path(pattern.kind.clone(), pattern.case);
    }
    if !(1..=MAX_SCOPES).contains(&scopes.len()) {
        let start = if start == Anchor::Edge { Anchor::Component } else { start };
        return on_path(glob(start, tokens.clone()), pattern.case).into_inexact();
    }
    let below = anchored(start, tokens);
    let bounds = Bounds::any(scopes.iter().map(|scope| {
        let head = GlobToken::Text(scope.replace('\\', "/"));
        let tokens = std::iter::once(head).chain(below.iter().cloned()).collect();
        // Everything may spell the scope in another case.
        let whole = on_path(glob(Anchor::Edge, tokens), false);
        match scopes.len() {
            1 => whole,
            // The glob would take `café\` for `cafe\`.
            _ => Bounds::all([Bounds::exact(paths::inside(scope)), whole]),
        }
    }));
    if pattern.case || start == Anchor::Word { bounds.into_inexact() } else { bounds }
}

/// Whether a match in a whole path could begin within `scope`.
fn may_start_in(scope: &str, tokens: &[GlobToken]) -> bool {
    let Some(GlobToken::Text(text)) = tokens.first() else { return true };
    let folded = |text: &str| {
        let mut folded = Vec::new();
        fold(text.as_bytes(), Folding::default(), &mut folded);
        folded
    };
    folded(scope).contains_str(folded(text.split('/').next().unwrap_or_default()))
}

/// The glob with a wildcard for whatever may lie between the scope and its start.
fn anchored(start: Anchor, tokens: &[GlobToken]) -> Vec<GlobToken> {
    let (gap, rest) = match (start, tokens) {
        (Anchor::Edge, _) => return tokens.to_vec(),
        (_, [GlobToken::Run | GlobToken::Deep, rest @ ..]) => (GlobToken::Deep, rest),
        (Anchor::Component, [GlobToken::Folders, rest @ ..] | rest) => (GlobToken::Folders, rest),
        (_, [GlobToken::Folders, rest @ ..]) => return anchored(start, rest),
        (_, rest) => (GlobToken::Deep, rest),
    };
    [&[gap], rest].concat()
}

/// A regex that matches a whole path wherever `regex` matches the end of it, if one is easily
/// derived.
fn unanchored(regex: &str) -> Option<&str> {
    let rest = regex.strip_prefix('^').unwrap_or(regex);
    let bare = rest.replace("[^", "");
    let looks_back = ["^", r"\A", r"\G", "(?<"].iter().any(|sign| bare.contains(sign));
    Some(rest)
        .filter(|rest| !looks_back && !rest.is_empty() && !rest.starts_with(['*', '+', '?', '{']))
}
