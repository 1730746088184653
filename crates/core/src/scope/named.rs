//! Turns the folders that a caller names into scopes.

use std::path::{Path, PathBuf};

use everfind_query::{RawPath, Rules, Scope};

use super::nesting::outermost;
use crate::error::{Error, ErrorKind, Result};
use crate::paths::{self, Place, PlaceKind};
use crate::policy::Resolver;

pub const MAX_SCOPES: usize = 1000;
/// The entries of a folder that are compared with a misspelled name.
const MAX_SIBLINGS: usize = 10_000;

/// The scope of a resolved folder, as this process sees it now.
pub fn scope_at(path: impl Into<RawPath>) -> Scope {
    let path = path.into();
    Scope { identity: everfind_fs::mounts::identify(&path), path }
}

/// The scopes of these folders on the disk.
pub fn named(resolver: Resolver, typed: &[PathBuf]) -> Result<Vec<Scope>> {
    named_or(resolver, typed, |_| Vec::new())
}

/// The same, where `instead` may know what to search for an allowed path that does not exist.
pub fn named_or(
    resolver: Resolver,
    typed: &[PathBuf],
    instead: impl Fn(&Path) -> Vec<Scope>,
) -> Result<Vec<Scope>> {
    if typed.len() > MAX_SCOPES {
        return Err(Error::TooManyScopes(MAX_SCOPES));
    }
    let mut found = Vec::new();
    for typed in typed {
        let candidates = resolver.candidates(typed)?;
        let tried = candidates.iter().map(|path| scopes_of(resolver, path, &instead));
        let (folders, errors): (Vec<_>, Vec<_>) = tried.partition(Result::is_ok);
        if folders.is_empty() {
            let errors = errors.into_iter().filter_map(Result::err);
            let likeliest = errors.min_by_key(|error| error.kind() == ErrorKind::Denied);
            return Err(likeliest.unwrap_or_else(|| resolver.outside_roots()));
        }
        found.extend(folders.into_iter().flatten().flatten());
    }
    Ok(outermost(found, &resolver.policy.exclude))
}

/// The scopes of the added folders, where they are now: one may have moved, and left a link behind.
pub fn added(resolver: Resolver, folders: Vec<RawPath>) -> Vec<Scope> {
    let now = |folder: RawPath| match paths::locate(&folder.to_path(), &Rules::default()) {
        Place { path, kind: PlaceKind::Folder | PlaceKind::Remote(_) }
            if resolver.check_not_denied(&path).is_ok() =>
        {
            scope_at(path.as_path())
        }
        _ => scope_at(folder),
    };
    outermost(folders.into_iter().map(now).collect(), &resolver.policy.exclude)
}

fn scopes_of(
    resolver: Resolver,
    path: &Path,
    instead: impl Fn(&Path) -> Vec<Scope>,
) -> Result<Vec<Scope>> {
    let Place { path, kind } = resolver.admit(path)?;
    match kind {
        PlaceKind::Folder | PlaceKind::Remote(_) => Ok(vec![scope_at(path.as_path())]),
        PlaceKind::File => Err(Error::NotAFolder(path)),
        PlaceKind::Unreachable(cause) => Err(Error::Unreachable { path, cause }),
        PlaceKind::Missing => Some(instead(&path))
            .filter(|others| !others.is_empty())
            .ok_or_else(|| Error::NotFound { similar: similar_folder(resolver, &path), path }),
    }
}

/// A visible folder beside `missing` whose name is one typo away.
fn similar_folder(resolver: Resolver, missing: &Path) -> Option<PathBuf> {
    let name = |path: &Path| Some(path.file_name()?.to_string_lossy().to_lowercase());
    let (parent, wanted) = (missing.parent()?, name(missing)?);
    if paths::locate(parent, &resolver.policy.deny).kind != PlaceKind::Folder {
        return None;
    }
    let entries = parent.read_dir().ok()?.take(MAX_SIBLINGS).flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let is_similar =
        |path: &PathBuf| name(path).is_some_and(|name| strsim::osa_distance(&name, &wanted) < 2);
    folders.map(|entry| entry.path()).filter(is_similar).filter(|it| resolver.is_visible(it)).min()
}
