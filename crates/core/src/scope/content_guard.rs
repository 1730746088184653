//! Keeps `content:` from reading a whole disk or home folder, for callers that ask for that.
//!
//! Such a search must name its folder, as a scope or in a `path:` term. A folder that holds nearly
//! everything is cut to its direct children.

use std::path::{self, Component, Path, PathBuf, Prefix};

use everfind_query::escape::{clipped, list};
use everfind_query::language::{Cost, Expr, Modifiers, Options, Term, parse};
use everfind_query::{Filter, Property, Scope};

use super::named::named;
use crate::environment::Environment;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Resolver;
use crate::request::Request;

/// The folders to search in place of the request's, or `None` if the guard has no say in it.
/// Empty means the default scope, which a `path:` term then narrows.
pub fn folders(resolver: Resolver, request: &Request) -> Result<Option<Vec<PathBuf>>> {
    if !request.guard_content {
        return Ok(None);
    }
    // In a regex `content:` is mere text. Unscoped, that is far likelier a mistake than a name.
    let as_terms =
        parse(&request.query, &Options { dialect: request.options.dialect, ..Options::default() })
            .ok();
    let Some(syntax) = as_terms.filter(|syntax| reads(&syntax.root)) else {
        return Ok(None);
    };
    let folder = |path: &PathBuf| unstarred(resolver.environment.expand(path));
    match (&request.scopes[..], request.options.regex) {
        ([], true) => return Err(Error::ContentNeedsFolder),
        (_, true) => return Ok(None),
        ([], false) => {}
        (typed, false) => return Ok(Some(typed.iter().map(folder).collect())),
    }
    let typed = paths(&syntax.root).ok_or(Error::ContentNeedsFolder)?;
    let typed: Vec<_> = typed.iter().map(folder).collect();
    // A `path:` may also be just a part of a path, such as `src` or `/srv/app-`.
    let is_folder = |path: &PathBuf| {
        path.has_root()
            && !named(resolver, std::slice::from_ref(path))
                .is_err_and(|it| it.kind() == ErrorKind::Scope)
    };
    Ok(Some(if typed.iter().all(is_folder) { typed } else { Vec::new() }))
}

/// If any scope is broad, the condition that keeps the search to the top level, and its note.
pub fn top_level_only(scopes: &[Scope], environment: &Environment) -> Option<(Filter, String)> {
    let home = environment.home.as_deref().and_then(|home| everfind_fs::disk::resolve(home).ok());
    let broad = scopes.iter().filter(|scope| is_broad(&scope.path.to_path(), home.as_deref()));
    let names: Vec<_> = broad.map(|scope| clipped(scope.path.as_bytes())).collect();
    (!names.is_empty()).then(|| {
        let warning = format!(
            "{} is too broad for content:, so no subfolder was searched; name a folder in it.",
            list(names.into_iter(), 3)
        );
        (Filter::Number(Property::Depth, 1..=1), warning)
    })
}

fn reads(expr: &Expr) -> bool {
    let is_time = |term: &Term| term.calls("dc") || term.calls("da");
    expr.terms().iter().any(|(term, _)| term.cost() == Cost::Disk && !is_time(term))
}

/// Paths of which every match must have one, if the query gives any.
fn paths(expr: &Expr) -> Option<Vec<PathBuf>> {
    match expr {
        Expr::Term(term) => path_of(term).map(|path| vec![path]),
        Expr::Or(parts) => Some(parts.iter().map(paths).collect::<Option<Vec<_>>>()?.concat()),
        Expr::And(parts) => parts.iter().filter_map(paths).max_by_key(|paths| {
            paths.iter().map(|path| (is_rooted(path), path.components().count())).min()
        }),
        Expr::Not(_) => None,
    }
}

fn path_of(term: &Term) -> Option<PathBuf> {
    let path = unstarred(term.value.clone().into());
    let is_path = match term.function {
        None => term.on.contains(Modifiers::PATH) || is_rooted(&path),
        Some(_) => term.calls("parent") || term.calls("ancestor"),
    };
    (is_path && !path.as_os_str().is_empty()).then_some(path)
}

fn is_rooted(path: &Path) -> bool {
    path.has_root() || path.starts_with("~")
}

/// The folder that `folder\*` stands for, and the root that a bare `C:` does.
fn unstarred(mut path: PathBuf) -> PathBuf {
    while path.ends_with("*") || path.ends_with("**") {
        path.pop();
    }
    if matches!(path.components().next_back(), Some(Component::Prefix(_))) {
        path.push(path::MAIN_SEPARATOR_STR);
    }
    path
}

/// Whether a resolved folder is a drive's root, the folder of all users, or any user's own.
fn is_broad(folder: &Path, home: Option<&Path>) -> bool {
    let mut names = Vec::new();
    for component in folder.components() {
        match component {
            Component::Normal(name) => names.push(name.to_ascii_lowercase()),
            Component::Prefix(prefix) if !matches!(prefix.kind(), Prefix::Disk(_)) => {
                return Some(folder) == home;
            }
            _ => {}
        }
    }
    let holds_users =
        |top| top == "users" || top == "documents and settings" || (cfg!(unix) && top == "home");
    Some(folder) == home || (names.len() <= 2 && names.first().is_none_or(holds_users))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_roots_and_the_folders_of_users_are_broad() {
        let drive = if cfg!(windows) { "C:" } else { "" };
        let is_broad = |path: &str| {
            let home = format!("{drive}/var/me");
            is_broad(&unstarred(format!("{drive}{path}").into()), Some(home.as_ref()))
        };
        for path in ["/", "/*", "/Users", "/users/ann/", "/Documents and Settings/bo", "/var/me/*"]
        {
            assert!(is_broad(path), "{path}");
        }
        for path in ["/Users/ann/code", "/var", "/var/me/code", "/srv/Users", "/Users2"] {
            assert!(!is_broad(path), "{path}");
        }
        assert_eq!(is_broad("/home/ann"), cfg!(unix));
    }
}
