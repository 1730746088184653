//! Resolves the folders that a request names, and refuses those that the policy forbids.
//!
//! A refusal never depends on what exists in a place that the caller may not see.

mod choice;
mod content_guard;
mod links;
mod nesting;
mod unplugged;

use std::path::{self, Path, PathBuf};

use everfind_query::{
    Anchor, CancelToken, Error, Field, Filter, GlobToken, Pattern, PatternKind, RawPath, Rules,
    Scope,
};

use super::Failure;
use super::policy::{Root, Settings};
use crate::escape::{list, shown};
use crate::place::{self, Kind, Place, remote, typed_path};
pub use choice::{Choice, Unscoped};
pub use nesting::exclusion;
pub use unplugged::SavedEntry;

const MAX_SCOPES: usize = 1000;
const MAX_SCOPE_BYTES: usize = 32 * 1024;

const NO_ROOTS: &str = "no folder is allowed yet; ask the user to start the server with \
    `--root DIR`, to list `roots` in everfind's config.toml, or to set EVERYTHING_MCP_ALLOWED_ROOTS";

/// Resolves the scopes of one request.
pub struct Scopes<'a> {
    pub settings: &'a Settings,
    pub cancel: &'a CancelToken,
    /// Whether a `\\server\share` may be asked about its folders.
    pub probes_shares: bool,
}

impl Scopes<'_> {
    /// The folders on the disk that the caller named.
    pub fn named(&self, typed: &[PathBuf]) -> Result<Vec<Scope>, Failure> {
        self.named_or(typed, |_| Vec::new())
    }

    /// The same, where `instead` may know what to search for an allowed path that does not exist.
    fn named_or(
        &self,
        typed: &[PathBuf],
        instead: impl Fn(&Path) -> Vec<Scope>,
    ) -> Result<Vec<Scope>, Failure> {
        if typed.len() > MAX_SCOPES {
            return Err(Failure::Scope(format!("there are over {MAX_SCOPES} scopes; give fewer")));
        }
        let mut found = Vec::new();
        for typed in typed {
            let tried = self.readings(typed)?.into_iter().map(|path| self.folders(&path, &instead));
            let (folders, failures): (Vec<_>, Vec<_>) = tried.partition(Result::is_ok);
            if folders.is_empty() {
                let failures = failures.into_iter().filter_map(Result::err);
                let likeliest =
                    failures.min_by_key(|failure| matches!(failure, Failure::Denied(_)));
                return Err(likeliest.unwrap_or_else(|| self.outside()));
            }
            found.extend(folders.into_iter().flatten().flatten());
        }
        Ok(self.merged(found))
    }

    /// All the allowed roots. One that is absent goes to the backend, which may remember it.
    fn allowed(&self) -> Result<Choice, Failure> {
        let (mut found, mut faults) = (Vec::new(), Vec::new());
        for root in self.roots()? {
            match self.root_scope(root) {
                Ok(scope) => found.push(scope),
                Err(fault) => faults.push(fault),
            }
        }
        if found.is_empty() {
            return Err(faults.swap_remove(0));
        }
        Ok(Choice {
            scopes: self.merged(found),
            notes: faults.iter().map(|fault| format!("Not searched: {fault}.")).collect(),
            is_partial: faults.iter().any(|fault| matches!(fault, Failure::Scope(_))),
            ..Choice::default()
        })
    }

    /// The added roots, where they are now: one may have moved, and left a link behind.
    fn added(&self, roots: Vec<RawPath>) -> Vec<Scope> {
        let now = |root: RawPath| match place::locate(&root.to_path(), &Rules::default()) {
            Place { path, kind: Kind::Folder | Kind::Remote(_) }
                if self.refuse_if_denied(&path).is_ok() =>
            {
                path.as_path().into()
            }
            _ => root,
        };
        self.merged(roots.into_iter().map(now).map(scope).collect())
    }

    /// The absolute paths that `typed` may stand for. An agent's relative path starts at the
    /// working folder if that is allowed, else at each root.
    pub fn readings(&self, typed: &Path) -> Result<Vec<PathBuf>, Failure> {
        if typed.as_os_str().len() > MAX_SCOPE_BYTES {
            return Err(Failure::Scope(format!("the path is over {MAX_SCOPE_BYTES} bytes long")));
        }
        let path = typed_path(typed);
        let absolute = |path: &Path| {
            path::absolute(path).map_err(|error| {
                Failure::Scope(format!("cannot tell where `{}` is: {error}", shown(path)))
            })
        };
        if self.settings.roots.is_none() {
            return Ok(vec![absolute(dunce::simplified(&path))?]);
        }
        let roots = self.roots()?;
        if place::is_device(&path) {
            return Err(device_path());
        } else if path.is_absolute() {
            return Ok(vec![absolute(&path)?]);
        }
        let here = absolute(&path).ok();
        let is_there = |path: &PathBuf| self.admit(path).is_ok_and(|at| at.kind != Kind::Missing);
        if let Some(here) = here.clone().filter(is_there) {
            return Ok(vec![here]);
        }
        let in_roots = roots.iter().map(|root| absolute(&self.root_path(root).join(&path)));
        in_roots.chain(here.map(Ok)).collect()
    }

    /// Where an absolute path leads, if the caller may know.
    pub fn admit(&self, path: &Path) -> Result<Place, Failure> {
        let found = self.resolve(path)?;
        if place::is_device(&found.path) || !self.is_allowed(&found.path) {
            return Err(self.outside());
        }
        self.refuse_if_denied(&found.path)?;
        Ok(found)
    }

    /// Where an absolute path leads, which the caller may not be told until it is admitted.
    pub fn resolve(&self, path: &Path) -> Result<Place, Failure> {
        let found = place::locate(path, &self.settings.deny);
        match &found.kind {
            Kind::Remote(mount) if self.may_probe(mount) => {
                Ok(remote::locate(&found.path, mount, self.cancel)?)
            }
            _ => Ok(found),
        }
    }

    /// The innermost allowed root that holds a resolved path.
    pub fn root_of(&self, path: &Path) -> Option<PathBuf> {
        let roots = self.root_paths().into_iter();
        roots.filter(|root| place::lies_in(path, root)).max_by_key(|root| root.as_os_str().len())
    }

    /// The allowed roots, resolved.
    pub fn root_paths(&self) -> Vec<PathBuf> {
        self.roots().unwrap_or_default().iter().map(|root| self.root_path(root)).collect()
    }

    /// Why some or all of them cannot be searched.
    pub fn root_faults(&self) -> Vec<String> {
        let fault = |root: &Root| {
            let path = match self.root_scope(root) {
                Ok(scope) => scope.path.to_path(),
                Err(fault) => return Some(fault.to_string()),
            };
            let is_absent = place::locate(&path, &Rules::default()).kind == Kind::Missing;
            is_absent.then(|| format!("the allowed root {} does not exist", shown(&path)))
        };
        match self.roots() {
            Ok(roots) => roots.iter().filter_map(fault).collect(),
            Err(none) => vec![none.to_string()],
        }
    }

    /// The first few of them, for a message.
    pub fn listed_roots(&self) -> String {
        list(self.root_paths().iter().map(|root| shown(root)), 5)
    }

    /// The refusal for any path outside the roots, whether it exists or not.
    pub fn outside(&self) -> Failure {
        if self.roots().is_err() {
            return Failure::Denied(NO_ROOTS.to_owned());
        }
        let roots = self.listed_roots();
        Failure::Denied(format!(
            "that path is outside the allowed roots; use a folder in {roots}, or ask the user to \
             allow another"
        ))
    }

    fn roots(&self) -> Result<&[Root], Failure> {
        let roots = self.settings.roots.as_deref().filter(|roots| !roots.is_empty());
        roots.ok_or_else(|| Failure::Denied(NO_ROOTS.to_owned()))
    }

    fn is_allowed(&self, path: &Path) -> bool {
        let Some(roots) = &self.settings.roots else { return true };
        // The likeliest root first, so that another's silent mount does not hold this call up.
        let (likely, others): (Vec<_>, Vec<_>) =
            roots.iter().partition(|root| path.starts_with(&root.written));
        likely.into_iter().chain(others).any(|root| place::lies_in(path, &self.root_path(root)))
    }

    fn may_probe(&self, mount: &Path) -> bool {
        let touches = |root: &PathBuf| place::lies_in(root, mount) || place::lies_in(mount, root);
        self.may_ask(mount)
            && (self.settings.roots.is_none() || self.root_paths().iter().any(touches))
    }

    fn may_ask(&self, mount: &Path) -> bool {
        self.probes_shares || place::share(mount).is_none()
    }

    /// Fails if a deny rule covers a resolved path.
    pub fn refuse_if_denied(&self, path: &Path) -> Result<(), Failure> {
        match self.settings.deny.covering(&path.into()) {
            None => Ok(()),
            Some(rule) => Err(Failure::Denied(format!(
                "the deny rule `{}` covers {}; only the user can lift it, in everfind's config.toml",
                rule.written,
                shown(path)
            ))),
        }
    }

    fn root_path(&self, root: &Root) -> PathBuf {
        if let Some(resolved) = root.resolved.get() {
            return resolved.clone();
        }
        let mut found = place::locate(&root.written, &Rules::default());
        if let Kind::Remote(mount) = &found.kind {
            found = match self
                .may_ask(mount)
                .then(|| remote::locate(&found.path, mount, self.cancel))
            {
                Some(Ok(probed)) => probed,
                Some(Err(Error::Cancelled)) => found,
                // A silent mount is waited for once, not on every call.
                _ => Place { kind: Kind::Folder, ..found },
            };
        }
        match found.kind {
            Kind::Folder => root.resolved.get_or_init(|| found.path).clone(),
            _ => found.path,
        }
    }

    fn root_scope(&self, root: &Root) -> Result<Scope, Failure> {
        let path = self.root_path(root);
        self.refuse_if_denied(&path)?;
        let now = place::locate(&path, &Rules::default());
        let fault = match now.kind {
            _ if now.path != path => "has become a link, which is not followed",
            Kind::File => "is not a folder",
            _ => return Ok(scope(path.as_path().into())),
        };
        Err(Failure::Scope(format!("the allowed root {} {fault}", shown(&path))))
    }

    fn folders(
        &self,
        path: &Path,
        instead: impl Fn(&Path) -> Vec<Scope>,
    ) -> Result<Vec<Scope>, Failure> {
        let Place { path, kind } = self.admit(path)?;
        let others = if kind == Kind::Missing { instead(&path) } else { Vec::new() };
        let fault = match kind {
            Kind::Folder | Kind::Remote(_) => return Ok(vec![scope(path.as_path().into())]),
            _ if !others.is_empty() => return Ok(others),
            Kind::File => "is a file; give the folder that holds it".to_owned(),
            Kind::Unreachable(cause) => format!("cannot be reached: {cause}"),
            Kind::Missing => match self.near_folder(&path) {
                Some(near) => format!("does not exist; did you mean {}?", shown(&near)),
                None => "does not exist; check the name, or give a folder above it".to_owned(),
            },
        };
        Err(Failure::Scope(format!("the scope {} {fault}", shown(&path))))
    }

    /// A visible folder beside `missing` whose name is one slip away.
    fn near_folder(&self, missing: &Path) -> Option<PathBuf> {
        const MAX_SIBLINGS: usize = 10_000;
        let name = |path: &Path| Some(path.file_name()?.to_string_lossy().to_lowercase());
        let (parent, wanted) = (missing.parent()?, name(missing)?);
        if place::locate(parent, &self.settings.deny).kind != Kind::Folder {
            return None;
        }
        let entries = parent.read_dir().ok()?.take(MAX_SIBLINGS).flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let is_near =
            |path: &PathBuf| name(path).is_some_and(|n| strsim::osa_distance(&n, &wanted) < 2);
        let is_visible =
            |path: &PathBuf| self.is_allowed(path) && self.refuse_if_denied(path).is_ok();
        folders.map(|entry| entry.path()).filter(is_near).filter(is_visible).min()
    }
}

/// The refusal for `\\?\` and `\\.\`.
pub fn device_path() -> Failure {
    Failure::Denied("device paths are refused; give an ordinary folder".to_owned())
}

/// The scope of a resolved folder, as this process sees it now.
pub fn scope(path: RawPath) -> Scope {
    Scope { identity: everfind_fs::mounts::identify(&path), path }
}

/// The condition that a name or a path is just this one.
pub fn exactly(field: Field, text: &[u8]) -> Filter {
    let token = |chunk: std::str::Utf8Chunk| {
        let valid = chunk.valid().replace(std::path::MAIN_SEPARATOR, "/");
        let valid = (!valid.is_empty()).then_some(GlobToken::Text(valid));
        valid.into_iter().chain((!chunk.invalid().is_empty()).then_some(GlobToken::Run))
    };
    let tokens = text.utf8_chunks().flat_map(token).collect();
    let shape = PatternKind::Glob {
        start: Anchor::Edge,
        tokens,
        end: Anchor::Edge,
        skip_punctuation: false,
    };
    Filter::Text(field, Pattern { shape, case: true, diacritics: true })
}
