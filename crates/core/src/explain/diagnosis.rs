//! Answers "why is this file missing?" for one path.
//!
//! The reasons are tried from the policy inwards, so that what is said of a hidden place is the
//! same whether or not anything is there.

use std::path::{Path, PathBuf};
use std::time::Duration;

use everfind_query::escape::{clipped, shown};
use everfind_query::{
    Backend, Field, Filter, Gap, Page, RawPath, Scope, Search, WaitLimits, Warning,
};
use serde::Serialize;

use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::paths::{self, PlaceKind};
use crate::policy::Resolver;
use crate::request::Request;
use crate::scope::unplugged::{SavedEntry, exactly, saved_entry};
use crate::scope::{exclusion, is_unlistable, scope_at, select};
use crate::summary::describe;

const INDEX_WAIT: Duration = Duration::from_secs(2);

/// Whether searches can find a path, and if not, why.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PathDiagnosis {
    /// The path that was asked about, safe to show.
    pub path: String,
    /// The reason in a word.
    pub state: PathState,
    /// The reason, and what to do about it, safe to show.
    pub explanation: String,
}

/// Why searches can or cannot find a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PathState {
    /// It is not in an allowed root.
    Outside,
    /// A deny rule covers it.
    Denied,
    /// The way to it passes through a link.
    BehindLink,
    /// An exclude rule covers it.
    Excluded,
    /// The user may not list a folder above it.
    Unreadable,
    /// Nothing is there.
    Missing,
    /// The index has not reached it, or skips that place.
    NotIndexed,
    /// Searches find it.
    Present,
}

type Reason = (PathState, String);

/// Whether searches can find `typed`, and if not, why.
pub fn diagnose(context: Context, typed: &Path) -> Result<PathDiagnosis> {
    let cancel = context.cancel().within(context.resolver.policy.limits().timeout);
    let context = context.until(&cancel);
    let candidates = match context.resolver.candidates(typed) {
        Err(error) if error.kind() == ErrorKind::Denied => {
            return Ok(diagnosis(typed, (PathState::Outside, error.to_string())));
        }
        other => other?,
    };
    let mut diagnoses = Vec::new();
    for path in candidates {
        diagnoses.push(diagnosis(&path, find_reason(context, &path)?));
    }
    let rank = |found: &PathDiagnosis| match found.state {
        PathState::Outside => 2,
        PathState::Missing => 1,
        _ => 0,
    };
    diagnoses.into_iter().min_by_key(rank).ok_or_else(|| context.resolver.outside_roots())
}

fn find_reason(context: Context, typed: &Path) -> Result<Reason> {
    let resolver = context.resolver;
    if let Some(link) = link_on_the_way(context, typed)? {
        let real =
            resolver.admit(typed).map(|found| format!("; it leads to {}", shown(&found.path)));
        let reason = format!("{} is a link, which searches do not follow", shown(&link));
        let remedy = remedy_for_link(context, &link).unwrap_or_default();
        return Ok((PathState::BehindLink, reason + &real.unwrap_or_default() + &remedy));
    }
    let path = resolve_entry(typed, resolver)?;
    let root = match resolver.policy.roots {
        Some(_) => match resolver.root_of(&path) {
            None => return Ok((PathState::Outside, resolver.outside_roots().to_string())),
            root => root,
        },
        None => indexed_root_of(context, &path)?,
    };
    if let Err(refusal) = resolver.check_not_denied(&path) {
        return Ok((PathState::Denied, refusal.to_string()));
    }
    if let Some(rule) = exclusion(&context.resolver.policy.exclude, &path, root.as_deref()) {
        let rule = clipped(rule.written.as_bytes());
        let reason = format!("the exclude rule `{rule}` in config.toml leaves it out of the index");
        return Ok((PathState::Excluded, reason));
    }
    if let Some(reason) = reason_on_disk(&path, root.as_deref(), resolver) {
        let saved = (reason.0 == PathState::Missing).then(|| saved_entry(context, &path));
        return Ok(saved.flatten().map_or(reason, on_unplugged_drive));
    }
    match root {
        Some(root) if root == path => {
            Ok((PathState::Present, "it is a root; searches look below it".into()))
        }
        Some(root) => {
            let (state, reason) = ask_index(context, &path, &root)?;
            let remedy = remedy_for_link(context, &path);
            let link = remedy.map(|it| format!(". It is a link, which searches do not follow{it}"));
            Ok((state, reason + &link.unwrap_or_default()))
        }
        None => {
            let reason =
                "it is in no indexed folder; a search there, or `everfind index add`, indexes it";
            Ok((PathState::NotIndexed, reason.to_owned()))
        }
    }
}

/// How to search what lies behind `link`, if it leads to a folder that the caller may see.
fn remedy_for_link(context: Context, link: &Path) -> Option<String> {
    let resolver = context.resolver;
    let target =
        resolver.admit(link).ok().filter(|to| to.kind == PlaceKind::Folder && to.path != link)?;
    let name = shown(&target.path);
    Some(match is_in_default_scope(context, &target.path) {
        true => format!(". Searches find what lies behind it under {name}"),
        false => format!(". To search what lies behind it, run `everfind index add` on {name}"),
    })
}

/// The first visible link that `typed` passes through inside a root.
fn link_on_the_way(context: Context, typed: &Path) -> Result<Option<PathBuf>> {
    let resolver = context.resolver;
    const MAX_STEPS: usize = 256;
    let above: Vec<_> = typed.ancestors().skip(1).collect();
    for folder in above.into_iter().rev().take(MAX_STEPS) {
        let at = resolve_entry(folder, resolver)?;
        if resolver.check_not_denied(&at).is_err()
            || at.parent().is_none_or(|p| resolver.admit(p).is_err())
        {
            continue;
        }
        let target = resolver.resolve(&at)?.path;
        if target != at
            && (resolver.policy.roots.is_some() || indexed_root_of(context, &at)?.is_some())
        {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

fn indexed_root_of(context: Context, path: &Path) -> Result<Option<PathBuf>> {
    if context.backends.everything_runs() {
        return Ok(path.ancestors().nth(1).map(Path::to_owned));
    }
    let roots = context.backends.index.status()?.live.roots;
    Ok(paths::innermost(roots.iter().map(|root| root.path.to_path()), path))
}

fn is_in_default_scope(context: Context, path: &Path) -> bool {
    let reaches = |scope: &Scope| {
        let scope = scope.path.to_path();
        paths::lies_in(path, &scope)
            && exclusion(&context.resolver.policy.exclude, path, Some(&scope)).is_none()
    };
    let chosen = select(context, &Request::default());
    chosen.is_ok_and(|it| it.scopes.is_empty() || it.scopes.iter().any(reaches))
}

fn ask_index(context: Context, path: &Path, root: &Path) -> Result<Reason> {
    let (raw, limits) = (RawPath::from(path), context.resolver.policy.limits());
    let filter =
        Filter::All(vec![exactly(Field::Name, raw.name()), exactly(Field::Path, raw.as_bytes())]);
    let search = Search {
        page: Page::NONE,
        wait_limits: WaitLimits {
            indexing: Some(INDEX_WAIT.min(limits.index_wait)),
            checking: limits.check_wait,
            ..WaitLimits::default()
        },
        ..context.search(&[scope_at(root)], filter)
    };
    let mut summary = context.backends.search(&search, context.cancel(), &mut Vec::new())?;
    if summary.total > 0 {
        let reason = if is_in_default_scope(context, path) {
            "it is indexed, and searches find it"
        } else {
            "it is indexed, but outside the default scope; name a folder above it, as `--in` \
                 does, or `everfind index add` one"
        };
        return Ok((PathState::Present, reason.to_owned()));
    }
    summary.warnings.retain(|warning| {
        !matches!(warning, Warning::Gap { kind: Gap::Excluded | Gap::Unreadable, .. })
    });
    let reasons = describe(&summary.warnings).join(" ");
    Ok((
        PathState::NotIndexed,
        format!("it exists, but is not in the index yet. {reasons}").trim().to_owned(),
    ))
}

fn on_unplugged_drive(entry: SavedEntry) -> Reason {
    let (state, outcome) = match entry {
        SavedEntry::Missing => (PathState::Missing, "its saved index does not have it"),
        _ => (PathState::Present, "searches find it in the saved index"),
    };
    (state, format!("its drive is not mounted, and {outcome}"))
}

/// `typed` with the folders above it resolved. A link is an entry of its own.
fn resolve_entry(typed: &Path, resolver: Resolver) -> Result<PathBuf> {
    let whole = resolver.resolve(typed)?.path;
    let (Some(parent), Some(name)) = (typed.parent(), typed.file_name()) else { return Ok(whole) };
    let entry = resolver.resolve(parent)?.path.join(name);
    let is_root_by_another_name =
        resolver.root_of(&entry).is_none() && resolver.root_of(&whole).is_some();
    let is_same = whole.as_os_str().eq_ignore_ascii_case(&entry);
    Ok(if is_root_by_another_name || is_same { whole } else { entry })
}

/// Why the disk keeps `path` from being found, told without touching a remote mount from this process.
fn reason_on_disk(path: &Path, root: Option<&Path>, resolver: Resolver) -> Option<Reason> {
    let above: Vec<_> = path
        .ancestors()
        .skip(1)
        .take_while(|at| root.is_none_or(|root| at.starts_with(root)))
        .collect();
    if let Some(locked) = above.into_iter().rev().find(|folder| is_unlistable(folder)) {
        return Some((PathState::Unreadable, format!("this user may not list {}", shown(locked))));
    }
    let found = resolver.resolve(path).ok()?;
    match found.kind {
        _ if found.path != path => None,
        PlaceKind::Missing => Some((PathState::Missing, "nothing is there on the disk".to_owned())),
        PlaceKind::Unreachable(cause) if !path.is_symlink() => {
            Some((PathState::Unreadable, format!("it cannot be reached: {cause}")))
        }
        _ => None,
    }
}

fn diagnosis(path: &Path, (state, explanation): Reason) -> PathDiagnosis {
    PathDiagnosis { path: shown(path), state, explanation }
}
