//! Everything_Mew's policy: the variables that say what an agent may see, and its path rules.

pub mod guard;
pub mod page;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use everfind_query::Scope;
use everfind_query::language::Syntax;

use super::scope::{self, Scopes};
use super::{Failure, Request, Service};
use crate::place;

const ROOTS: &str = "EVERYTHING_MCP_ALLOWED_ROOTS";
const UNSCOPED: &str = "EVERYTHING_MCP_ALLOW_UNSCOPED";
const METADATA: &str = "EVERYTHING_MCP_ALLOW_METADATA";

/// What the variables allow.
#[derive(Debug, Default)]
pub struct Mew {
    /// The folders that a scope may lie in.
    pub roots: Vec<PathBuf>,
    /// Any scope is allowed, and so is none.
    pub unscoped: bool,
    /// Sizes, dates and attributes may be shown.
    pub metadata: bool,
}

impl Mew {
    /// Whether the environment holds an Everything_Mew configuration, right or wrong.
    pub fn is_configured() -> bool {
        text(ROOTS).is_some() || text(UNSCOPED).is_some()
    }

    /// The configuration, or what is wrong with it.
    pub fn from_environment() -> Result<Mew, String> {
        let roots = text(ROOTS).map_or(Ok(Vec::new()), |list| roots(&list))?;
        let mew = Mew { roots, unscoped: switch(UNSCOPED)?, metadata: switch(METADATA)? };
        if mew.unscoped && !mew.roots.is_empty() {
            return Err(format!("{UNSCOPED}=1 contradicts {ROOTS}; unset one of them"));
        }
        Ok(mew)
    }

    /// Makes this contract hold in a child too, which has no command name to tell it so.
    pub fn pass_on(child: &mut Command) {
        if !Mew::is_configured() {
            child.env(UNSCOPED, "0");
        }
    }

    /// The request's scope, if it has one, or the first reason to deny it.
    pub fn admit(
        &self,
        request: &Request,
        service: &Service,
        scopes: &Scopes,
    ) -> Result<Option<Vec<Scope>>, Failure> {
        let denied = |reason: String| Err(Failure::Denied(reason));
        if request.details && !self.metadata {
            return denied(format!("leave out `metadata`, or ask the user to set {METADATA}=1"));
        }
        let Some(typed) = request.scopes.first().map(|scope| unquoted(scope)) else {
            return match (self.unscoped, self.roots.is_empty()) {
                (true, _) => Ok(None),
                (false, true) => Err(scopes.outside()),
                (false, false) => denied(format!("give a `scope` in {}", scopes.listed_roots())),
            };
        };
        if place::is_device(typed) {
            return Err(scope::device_path());
        } else if !typed.is_absolute() {
            return denied("the scope is a path of another platform; give one of this".to_owned());
        }
        let found = service.named_scopes(&[typed.to_owned()], scopes)?;
        if found.iter().any(|scope| is_root(&scope.path.to_string())) {
            return denied("the scope leads to a whole drive or share; give a folder".to_owned());
        }
        Ok(Some(found))
    }
}

/// A scope without the space and quotes around it.
fn unquoted(scope: &Path) -> &Path {
    scope.to_str().map_or(scope, |text| text.trim().trim_matches('"').trim().as_ref())
}

/// That program's clients are told when a query that found nothing has a function that
/// Everything 1.4 lacks.
pub fn note_on_newer_function(syntax: &Syntax) -> Option<String> {
    const NEWER: [&str; 7] =
        ["name", "stem", "parentname", "extension", "ancestor", "descendant", "sibling"];
    let terms = syntax.root.terms();
    let name = NEWER.iter().find(|name| terms.iter().any(|(term, _)| term.calls(name)))?;
    Some(format!("`{name}:` is understood here; Everything 1.4 would search it as literal text."))
}

/// Whether `path` is absolute in the spelling of any platform.
fn is_absolute(path: &str) -> bool {
    match path.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] | [drive, b':'] => drive.is_ascii_alphabetic(),
        [b'\\' | b'/', b'\\' | b'/', ..] => true,
        [b'/', ..] => !cfg!(windows),
        _ => false,
    }
}

/// Whether `path` spells the root of a drive, a share or the filesystem.
fn is_root(path: &str) -> bool {
    let is_share = path.starts_with(r"\\") || (cfg!(windows) && path.starts_with("//"));
    let prefix = if is_share { 2 } else { usize::from(!path.starts_with('/')) };
    let depth = path.split(['/', '\\']).fold(0, |depth: usize, part| match part {
        "" | "." => depth,
        ".." => depth.saturating_sub(1).max(prefix),
        _ => depth + 1,
    });
    is_absolute(path) && !place::is_device(path.as_ref()) && depth <= prefix
}

fn text(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().into_owned();
    Some(value).filter(|value| !value.is_empty())
}

fn switch(name: &str) -> Result<bool, String> {
    match text(name).as_deref() {
        None | Some("0") => Ok(false),
        Some("1") => Ok(true),
        Some(other) => Err(format!("{name} is `{other}`; set it to 0 or 1, with no spaces")),
    }
}

fn roots(list: &str) -> Result<Vec<PathBuf>, String> {
    let entries: Vec<String> = serde_json::from_str(list).map_err(|error| {
        format!(r#"{ROOTS} must be a JSON array of folders, such as ["/srv/app"] or ["D:\\app"] ({error})"#)
    })?;
    let root = |entry: &String| {
        let path = unquoted(entry.as_ref());
        let fault = if place::is_device(path) {
            "a device path"
        } else if !path.is_absolute() {
            "not absolute"
        } else if is_root(&path.to_string_lossy()) {
            "the root of a drive or share"
        } else {
            return Ok(path.to_owned());
        };
        Err(format!("{ROOTS} holds `{entry}`, which is {fault}; name a folder by its full path"))
    };
    entries.iter().map(root).collect()
}
