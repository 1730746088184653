//! The state that the clones of one [`Everfind`](crate::Everfind) share.

use std::sync::Arc;

use everfind_query::CancelToken;
use parking_lot::Mutex;

use crate::backends::{Backends, FileList};
use crate::config::{ConfigFile, Dirs};
use crate::context::Context;
use crate::environment::Environment;
use crate::error::Result;
use crate::line_counts::CountCache;
use crate::policy::{Access, Policy, Resolver};
use crate::profile::Profile;

pub struct Instance {
    pub environment: Environment,
    pub dirs: Dirs,
    pub access: Access,
    pub profile: Profile,
    pub backends: Backends,
    pub file_list: Option<FileList>,
    pub config: ConfigFile,
    pub counts: CountCache,
    /// That of the latest call, which serves until `config.toml` changes.
    pub policy: Mutex<Option<Arc<Policy>>>,
}

impl Instance {
    /// The policy, with `config.toml` as it is now.
    pub fn policy(&self) -> Result<Arc<Policy>> {
        let config = self.config.current(&self.dirs, &self.environment)?;
        let mut latest = self.policy.lock();
        if let Some(policy) = latest.as_ref().filter(|it| Arc::ptr_eq(&it.config, &config)) {
            return Ok(policy.clone());
        }
        let policy = Policy::new(&self.access, config, &self.dirs, &self.environment)?;
        Ok(latest.insert(Arc::new(policy)).clone())
    }

    /// `cancel`, with the timeout of `config.toml` if that binds the caller.
    pub fn deadline(&self, cancel: &CancelToken) -> Result<CancelToken> {
        Ok(match self.profile.applies_limits {
            true => cancel.within(self.policy()?.limits().timeout),
            false => cancel.clone(),
        })
    }

    pub fn context<'a>(&'a self, policy: &'a Policy, cancel: &'a CancelToken) -> Context<'a> {
        let Instance { environment, profile, backends, file_list, .. } = self;
        let resolver =
            Resolver { policy, environment, cancel, resolves_shares: profile.resolves_shares };
        Context { resolver, profile, backends, file_list: file_list.as_ref() }
    }

    /// Does one call's work under the policy as it is now.
    pub fn call<T>(
        &self,
        cancel: &CancelToken,
        work: impl FnOnce(Context) -> Result<T>,
    ) -> Result<T> {
        work(self.context(&*self.policy()?, cancel))
    }
}
