//! The roots and rules that bind one caller. Nothing in a request changes them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{self, PathBuf};
use std::sync::{Arc, OnceLock};

use everfind_query::{
    ContentQuery, ContentSettings, Filter, GitEnvironment, PathRule, RequiredText, Rules, Scope,
    Search,
};

use super::private::PrivateRules;
use crate::config::{Config, Dirs, Limits, defaults, globs};
use crate::environment::Environment;
use crate::error::{Error, Result};

/// What the builder was told of who asks.
pub struct Access {
    pub roots: Roots,
    /// The `deny` and `private` rules apply.
    pub is_restricted: bool,
    pub denies_key_stores: bool,
}

/// Where the caller may search.
pub enum Roots {
    Anywhere,
    Given(Arc<[Root]>),
    /// The `roots` of `config.toml`.
    Configured,
}

/// An allowed folder.
#[derive(Debug)]
pub struct Root {
    /// Absolute, as its owner wrote it.
    pub written: PathBuf,
    /// Where that first led. A link that is changed later cannot move it.
    pub resolved: OnceLock<PathBuf>,
}

impl Root {
    pub fn list(written: &[PathBuf], environment: &Environment) -> Arc<[Root]> {
        let root = |written: &PathBuf| {
            let written = environment.expand(written);
            Root { written: path::absolute(&written).unwrap_or(written), resolved: OnceLock::new() }
        };
        written.iter().map(root).collect()
    }
}

/// The rules and limits that bind a caller, with `config.toml` as it was at one moment.
pub struct Policy {
    pub(crate) config: Arc<Config>,
    /// `None` where any folder may be searched.
    pub(crate) roots: Option<Arc<[Root]>>,
    pub(crate) deny: Rules,
    pub(crate) exclude: Rules,
    denied: Vec<PathRule>,
    git: Box<GitEnvironment>,
    /// Compiled by the first search of contents. `None` for a caller whom they do not bind.
    pub(crate) private: Option<OnceLock<Result<Arc<PrivateRules>>>>,
    pub(crate) dirs: Dirs,
}

impl Policy {
    pub(crate) fn new(
        access: &Access,
        config: Arc<Config>,
        dirs: &Dirs,
        environment: &Environment,
    ) -> Result<Policy> {
        let invalid = |cause| Error::Config { path: dirs.config_file(), line: None, cause };
        let denied = match access.is_restricted {
            true => deny_rules(&config, access.denies_key_stores, environment).map_err(invalid)?,
            false => Vec::new(),
        };
        let compile = |rules| Rules::new(rules).map_err(|error| invalid(error.to_string()));
        Ok(Policy {
            roots: match &access.roots {
                Roots::Anywhere => None,
                Roots::Given(roots) => Some(roots.clone()),
                Roots::Configured => Some(Root::list(&config.roots, environment)),
            },
            deny: compile(&denied)?,
            exclude: compile(&config.exclude)?,
            denied,
            git: environment.git().into(),
            private: access.is_restricted.then(OnceLock::new),
            dirs: dirs.clone(),
            config,
        })
    }

    /// The bounds on a call.
    pub fn limits(&self) -> Limits {
        self.config.limits
    }

    /// The globs of what the caller finds absent.
    pub fn deny_rules(&self) -> Vec<&str> {
        written(&self.denied)
    }

    /// The globs of what a restricted caller may list but not read: the owner's, then the defaults.
    pub fn private_rules(&self) -> Vec<&str> {
        [written(&self.config.private.own), self.config.private.defaults.clone()].concat()
    }

    /// The globs of what is left out of the index.
    pub fn exclude_rules(&self) -> Vec<&str> {
        written(&self.config.exclude)
    }

    /// Whether `config.toml` lifts none of the default rules of `deny` and `private`.
    pub fn has_default_rules(&self) -> bool {
        self.config.deny.defaults == defaults::KEY_STORES
            && self.config.private.defaults == defaults::private()
    }

    /// Whether searches are confined to roots, and there are none.
    pub fn allows_nothing(&self) -> bool {
        self.roots.as_ref().is_some_and(|roots| roots.is_empty())
    }

    /// The `private` and `deny` rules at their widest, whoever the caller is.
    pub(crate) fn strictest_rules(
        &self,
        environment: &Environment,
    ) -> Result<(Arc<PrivateRules>, Vec<PathRule>)> {
        let invalid = |cause| Error::Config { path: self.dirs.config_file(), line: None, cause };
        let private = PrivateRules::new(&self.config, &self.dirs, environment, &[])?;
        Ok((private.into(), deny_rules(&self.config, true, environment).map_err(invalid)?))
    }

    /// What `config.toml` says of content indexes.
    pub(crate) fn content_settings(&self) -> ContentSettings {
        let (Config { deny, private, .. }, mut digest) = (&*self.config, DefaultHasher::new());
        [deny, private].map(|list| (&list.defaults, written(&list.own))).hash(&mut digest);
        ContentSettings {
            rules_digest: digest.finish(),
            max_bytes: self.config.limits.content_index_bytes,
        }
    }

    /// What to tell a content index of a search that decodes all files, unless it would rule none out.
    pub(crate) fn content_query(&self, required: RequiredText) -> Option<Box<ContentQuery>> {
        (!required.is_anything()).then(|| {
            let (except, settings) = (Vec::new(), self.content_settings());
            let (decodes, skips_binary, is_ascii) = (true, false, false);
            Box::new(ContentQuery { required, decodes, skips_binary, is_ascii, except, settings })
        })
    }

    /// A search of what the caller may see in `scopes`. Every search starts from this.
    pub(crate) fn search(&self, scopes: &[Scope], filter: Filter) -> Search {
        Search {
            scopes: scopes.to_vec(),
            denied: self.denied.clone(),
            excluded: self.config.exclude.clone(),
            git: self.git.clone(),
            filter,
            ..Search::default()
        }
    }
}

fn deny_rules(
    config: &Config,
    denies_key_stores: bool,
    environment: &Environment,
) -> Result<Vec<PathRule>, String> {
    let mut denied = Vec::new();
    for name in config.deny.defaults.iter().filter(|_| denies_key_stores) {
        denied.extend(globs::key_store(name, environment)?);
    }
    denied.extend_from_slice(&config.deny.own);
    Ok(denied)
}

fn written(rules: &[PathRule]) -> Vec<&str> {
    rules.iter().map(|rule| rule.written.as_str()).collect()
}
