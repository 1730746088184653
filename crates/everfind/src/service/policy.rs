//! Who is asking, and so what may be seen.

use std::path::{self, PathBuf};
use std::sync::{Arc, OnceLock};

use everfind_query::{Error, PathRule, Rules};

use super::Failure;
use super::mew::Mew;
use super::private::PrivateRules;
use crate::config::{Config, Limits, defaults};
use crate::place::typed_path;

/// The rules that a process lives by. Nothing in a request changes them.
pub enum Policy {
    /// The command line sees what its user can, less the deny rules and what lies outside these
    /// roots, if it asks for that.
    User { denying: bool, roots: Option<Arc<[Root]>> },
    /// The tools see these roots, or those of `config.toml`.
    Own(Option<Arc<[Root]>>),
    /// The tools keep Everything_Mew's contract, under its variables or their fault.
    Mew(Result<Mew, String>, Arc<[Root]>),
}

/// An allowed folder.
#[derive(Debug)]
pub struct Root {
    /// Absolute, as its owner wrote it.
    pub written: PathBuf,
    /// Where that first led. A link that is changed later cannot move it.
    pub resolved: OnceLock<PathBuf>,
}

/// The policy together with `config.toml` as it is now.
pub struct Settings {
    /// What is treated as absent.
    pub denied: Vec<PathRule>,
    /// What is left out of the index.
    pub excluded: Vec<PathRule>,
    /// The bounds on a call.
    pub limits: Limits,
    pub(super) deny: Rules,
    /// `None` where any folder may be searched.
    pub(super) roots: Option<Arc<[Root]>>,
    pub(super) config: Arc<Config>,
    /// Compiled by the first search of contents.
    pub(super) private: OnceLock<Result<Arc<PrivateRules>, Error>>,
}

impl Settings {
    /// Whether every default rule of `deny` and `private` is in force.
    pub fn has_default_rules(&self) -> bool {
        self.config.deny.defaults == defaults::KEY_STORES
            && self.config.private.defaults == defaults::private()
    }

    /// The `private` rules as written: the owner's, then the defaults.
    pub fn private_rules(&self) -> Vec<&str> {
        let own = self.config.private.own.iter().map(|rule| rule.written.as_str());
        own.chain(self.config.private.defaults.iter().copied()).collect()
    }

    /// Whether the policy confines searches to roots, and there are none.
    pub fn allows_nothing(&self) -> bool {
        self.roots.as_ref().is_some_and(|roots| roots.is_empty())
    }
}

impl Policy {
    /// The command line's policy. Roots bring the deny rules with them, as they do for the tools.
    pub fn user(denying: bool, given: &[PathBuf]) -> Policy {
        let roots = (!given.is_empty()).then(|| roots(given));
        Policy::User { denying: denying || roots.is_some(), roots }
    }

    /// The tools' policy: `--root` wins, then Everything_Mew's variables, then `config.toml`.
    pub fn for_tools(given: &[PathBuf]) -> Policy {
        if !given.is_empty() {
            Policy::Own(Some(roots(given)))
        } else if Mew::is_configured() {
            Policy::mew()
        } else {
            Policy::Own(None)
        }
    }

    /// Everything_Mew's policy, even if none of its variables is set.
    pub fn mew() -> Policy {
        let mew = Mew::from_environment();
        let roots = roots(mew.as_ref().map_or(&[], |mew| &mew.roots));
        Policy::Mew(mew, roots)
    }

    /// Applies the policy to `config`.
    pub fn settings(&self, config: Arc<Config>) -> Result<Settings, Failure> {
        let all_rules = || config.all_denied().map_err(Failure::Configuration);
        let (roots, denied) = match self {
            Policy::User { denying, roots } => {
                (roots.clone(), if *denying { all_rules()? } else { Vec::new() })
            }
            Policy::Own(given) => {
                (Some(given.clone().unwrap_or_else(|| roots(&config.roots))), all_rules()?)
            }
            Policy::Mew(mew, roots) => {
                let mew = mew.as_ref().map_err(|fault| Failure::Configuration(fault.clone()))?;
                ((!mew.unscoped).then(|| roots.clone()), config.deny.own.clone())
            }
        };
        let deny =
            Rules::new(&denied).map_err(|error| Failure::Configuration(error.to_string()))?;
        let (excluded, limits) = (config.exclude.clone(), config.limits);
        Ok(Settings { denied, excluded, limits, deny, roots, config, private: OnceLock::new() })
    }

    /// Whether the caller is an agent, whose calls are bounded.
    pub fn is_for_tools(&self) -> bool {
        !matches!(self, Policy::User { .. })
    }

    /// Whether the `private` rules bind the caller.
    pub fn keeps_private(&self) -> bool {
        !matches!(self, Policy::User { denying: false, .. })
    }

    /// Whether sizes and dates may be shown.
    pub fn allows_metadata(&self) -> bool {
        !matches!(self, Policy::Mew(Ok(Mew { metadata: false, .. }) | Err(_), _))
    }
}

fn roots(written: &[PathBuf]) -> Arc<[Root]> {
    let root = |written: &PathBuf| {
        let written = typed_path(written);
        Root { written: path::absolute(&written).unwrap_or(written), resolved: OnceLock::new() }
    };
    written.iter().map(root).collect()
}
