//! Finds where a path leads, and refuses what the policy forbids.
//!
//! A refusal never depends on what exists in a place that the caller may not see.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use everfind_query::{CancelToken, Error as BackendError, Rules};

use super::private::PrivateRules;
use super::rules::{Policy, Root};
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::paths::{self, Place, PlaceKind, remote};

const MAX_PATH_BYTES: usize = 32 * 1024;

/// Resolves the paths of one call.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub policy: &'a Policy,
    pub environment: &'a Environment,
    pub cancel: &'a CancelToken,
    /// Whether a `\\server\share` may be asked about its folders.
    pub resolves_shares: bool,
}

impl Resolver<'_> {
    /// The absolute paths that `typed` may stand for. Where there are roots, a relative path starts
    /// at the working folder if it is allowed and found there, else at each root.
    pub fn candidates(&self, typed: &Path) -> Result<Vec<PathBuf>> {
        if typed.as_os_str().len() > MAX_PATH_BYTES {
            return Err(Error::PathTooLong(MAX_PATH_BYTES));
        }
        let path = self.environment.expand(typed);
        let absolute = |path: &Path| {
            path::absolute(path)
                .map_err(|error| Error::Unreachable { path: path.into(), cause: error.to_string() })
        };
        if self.policy.roots.is_none() {
            return Ok(vec![absolute(dunce::simplified(&path))?]);
        }
        let roots = self.roots()?;
        if paths::is_device(&path) {
            return Err(Error::DevicePath);
        } else if path.is_absolute() {
            return Ok(vec![absolute(&path)?]);
        }
        let here = absolute(&path).ok();
        let exists =
            |path: &PathBuf| self.admit(path).is_ok_and(|at| at.kind != PlaceKind::Missing);
        if let Some(here) = here.clone().filter(exists) {
            return Ok(vec![here]);
        }
        let in_roots = roots.iter().map(|root| absolute(&self.root_path(root).join(&path)));
        in_roots.chain(here.map(Ok)).collect()
    }

    /// Where an absolute path leads, if the caller may know.
    pub fn admit(&self, path: &Path) -> Result<Place> {
        let found = self.resolve(path)?;
        if paths::is_device(&found.path) || !self.is_in_roots(&found.path) {
            return Err(self.outside_roots());
        }
        self.check_not_denied(&found.path)?;
        Ok(found)
    }

    /// Where an absolute path leads, which the caller may not be told until it is admitted.
    pub fn resolve(&self, path: &Path) -> Result<Place> {
        let found = paths::locate(path, &self.policy.deny);
        match &found.kind {
            PlaceKind::Remote(mount) if self.may_probe(mount) => Ok(remote::locate(
                &found.path,
                mount,
                self.environment.program.as_ref(),
                self.cancel,
            )?),
            _ => Ok(found),
        }
    }

    /// Whether a resolved path lies in the roots, and no deny rule covers it.
    pub fn is_visible(&self, path: &Path) -> bool {
        self.is_in_roots(path) && self.check_not_denied(path).is_ok()
    }

    /// Whether a resolved path lies where the caller may search.
    pub fn is_in_roots(&self, path: &Path) -> bool {
        let Some(roots) = &self.policy.roots else { return true };
        // The likeliest root first, so that another's silent mount does not hold this call up.
        let (likely, others): (Vec<_>, Vec<_>) =
            roots.iter().partition(|root| path.starts_with(&root.written));
        likely.into_iter().chain(others).any(|root| paths::lies_in(path, &self.root_path(root)))
    }

    /// Fails if a deny rule covers a resolved path.
    pub fn check_not_denied(&self, path: &Path) -> Result<()> {
        match self.policy.deny.covering(&path.into()) {
            None => Ok(()),
            Some(rule) => Err(Error::Denied { path: path.into(), rule: rule.written.clone() }),
        }
    }

    /// The refusal for any path outside the roots, whether it exists or not.
    pub fn outside_roots(&self) -> Error {
        self.roots().err().unwrap_or_else(|| Error::OutsideRoots { roots: self.root_paths() })
    }

    /// The innermost root that holds a resolved path.
    pub fn root_of(&self, path: &Path) -> Option<PathBuf> {
        paths::innermost(self.root_paths(), path)
    }

    /// The roots, resolved.
    pub fn root_paths(&self) -> Vec<PathBuf> {
        self.roots().unwrap_or_default().iter().map(|root| self.root_path(root)).collect()
    }

    /// Each root, or why it cannot be searched. A missing one can: the index may remember it.
    pub fn searchable_roots(&self) -> Result<Vec<Result<Place>>> {
        let check = |root: &Root| {
            let path = self.root_path(root);
            self.check_not_denied(&path)?;
            match paths::locate(&path, &Rules::default()) {
                now if now.path != path => Err(Error::RootIsLink(path)),
                Place { kind: PlaceKind::File, .. } => Err(Error::RootNotAFolder(path)),
                now => Ok(now),
            }
        };
        Ok(self.roots()?.iter().map(check).collect())
    }

    /// The `private` rules, if they bind the caller.
    pub fn private_rules(&self) -> Result<Option<Arc<PrivateRules>>> {
        let Policy { private, config, dirs, .. } = self.policy;
        let compile =
            || PrivateRules::new(config, dirs, self.environment, &self.root_paths()).map(Arc::new);
        private.as_ref().map(|rules| rules.get_or_init(compile).clone()).transpose()
    }

    fn roots(&self) -> Result<&[Root]> {
        self.policy.roots.as_deref().filter(|roots| !roots.is_empty()).ok_or(Error::NoRoots)
    }

    fn root_path(&self, root: &Root) -> PathBuf {
        if let Some(resolved) = root.resolved.get() {
            return resolved.clone();
        }
        let mut found = paths::locate(&root.written, &Rules::default());
        if let PlaceKind::Remote(mount) = &found.kind {
            let probe = || {
                remote::locate(&found.path, mount, self.environment.program.as_ref(), self.cancel)
            };
            found = match self.may_ask(mount).then(probe) {
                Some(Ok(probed)) => probed,
                Some(Err(BackendError::Cancelled)) => found,
                // A silent mount is waited for once, not on every call.
                _ => Place { kind: PlaceKind::Folder, ..found },
            };
        }
        match found.kind {
            PlaceKind::Folder => root.resolved.get_or_init(|| found.path).clone(),
            _ => found.path,
        }
    }

    /// A mount that has nothing to do with the roots is not worth waiting for.
    fn may_probe(&self, mount: &Path) -> bool {
        let overlaps = |root: &PathBuf| paths::overlap(root, mount);
        self.may_ask(mount)
            && (self.policy.roots.is_none() || self.root_paths().iter().any(overlaps))
    }

    fn may_ask(&self, mount: &Path) -> bool {
        self.resolves_shares || paths::share(mount).is_none()
    }
}
