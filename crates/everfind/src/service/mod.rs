//! The one way from a request to an answer: policy, guard, parse, backend, disk terms, notes.
//!
//! Every rule lives here, so the command line and the tools cannot disagree. Front ends only
//! decode a [`Request`] and render the [`Answer`].

mod advice;
mod disk;
mod failure;
mod mew;
pub mod notes;
mod plan;
mod policy;
mod prepare;
mod private;
mod request;
mod rows;
mod scope;
mod search;
mod whereabouts;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use everfind_query::{CancelToken, RawPath};
use parking_lot::Mutex;

pub use failure::Failure;
pub use mew::Mew;
pub use plan::shows_value;
pub use policy::{Policy, Settings};
pub use request::{Answer, Request};
pub use whereabouts::Whereabouts;

use crate::backends::Backends;
use crate::config::ConfigFile;
use crate::file_list::FileList;
use crate::home::Home;
use scope::{Scopes, Unscoped};

/// Answers requests under one policy.
pub struct Service {
    policy: Policy,
    unscoped: Unscoped,
    config: ConfigFile,
    settings: Mutex<Option<Arc<Settings>>>,
    backends: Backends,
    home: Home,
    list: Option<FileList>,
}

/// The folders that the tools may see.
pub struct AllowedRoots {
    /// Resolved.
    pub paths: Vec<PathBuf>,
    /// Why some or all of them cannot be searched.
    pub faults: Vec<String>,
}

impl Service {
    /// A service under that policy. It touches nothing until it is asked.
    pub fn new(policy: Policy) -> Result<Service, Failure> {
        let home = Home::locate().map_err(|error| Failure::Configuration(error.to_string()))?;
        let is_mew = matches!(policy, Policy::Mew(..));
        Ok(Service {
            policy,
            unscoped: if is_mew { Unscoped::Everything(Vec::new()) } else { Unscoped::Added },
            config: ConfigFile::new(home.clone()),
            settings: Mutex::new(None),
            backends: Backends::new(home.clone(), is_mew),
            home,
            list: None,
        })
    }

    /// Searches this list of files instead of the disk, whatever the scopes.
    #[must_use]
    pub fn over(self, list: FileList) -> Service {
        Service { list: Some(list), ..self }
    }

    /// With no scope, searches all that a running Everything indexes, or else these folders.
    #[must_use]
    pub fn preferring_everything(self, otherwise: Vec<PathBuf>) -> Service {
        Service { unscoped: Unscoped::Everything(otherwise), ..self }
    }

    /// Whether Everything_Mew's contract is in force.
    pub fn is_mew(&self) -> bool {
        matches!(self.policy, Policy::Mew(..))
    }

    /// The rules that this service lives by.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The indexes, for commands that manage them.
    pub fn backends(&self) -> &Backends {
        &self.backends
    }

    /// Fails on a wrong variable that is about the backend, and so spoils status too.
    pub fn check_backend_variables(&self) -> Result<(), Failure> {
        self.backends.fault().map_or(Ok(()), |fault| Err(Failure::Configuration(fault.into())))
    }

    /// The policy and `config.toml` as they are now.
    pub fn settings(&self) -> Result<Arc<Settings>, Failure> {
        let config = self.config.current().map_err(Failure::Configuration)?;
        let mut kept = self.settings.lock();
        match kept.as_ref().filter(|kept| Arc::ptr_eq(&kept.config, &config)) {
            Some(kept) => Ok(kept.clone()),
            None => Ok(kept.insert(Arc::new(self.policy.settings(config)?)).clone()),
        }
    }

    /// The folders that the tools may see; `None` if any may be.
    pub fn allowed_roots(&self, cancel: &CancelToken) -> Result<Option<AllowedRoots>, Failure> {
        let settings = self.settings()?;
        let scopes = self.scopes(&settings, cancel);
        let roots = || AllowedRoots { paths: scopes.root_paths(), faults: scopes.root_faults() };
        Ok(settings.roots.is_some().then(roots))
    }

    /// The existing folder that `typed` names, resolved.
    pub fn folder(&self, typed: &Path) -> Result<RawPath, Failure> {
        let (settings, cancel) = (self.settings()?, CancelToken::default());
        Ok(self.scopes(&settings, &cancel).named(&[typed.to_owned()])?.swap_remove(0).path)
    }

    fn scopes<'a>(&self, settings: &'a Settings, cancel: &'a CancelToken) -> Scopes<'a> {
        Scopes { settings, cancel, probes_shares: !self.is_mew() }
    }
}
