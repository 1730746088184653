//! What every step of one call works with.

use everfind_query::{Backend, CancelToken, Error, Filter, Scope, Search};

use crate::backends::{Backends, FileList};
use crate::policy::Resolver;
use crate::profile::Profile;

/// The policy, the profile and the backends of one call.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub resolver: Resolver<'a>,
    pub profile: &'a Profile,
    pub backends: &'a Backends,
    /// What is searched in place of the disk.
    pub file_list: Option<&'a FileList>,
}

impl<'a> Context<'a> {
    pub fn cancel(&self) -> &'a CancelToken {
        self.resolver.cancel
    }

    /// The same for a step that has a deadline of its own.
    pub fn until(self, cancel: &'a CancelToken) -> Context<'a> {
        Context { resolver: Resolver { cancel, ..self.resolver }, ..self }
    }

    /// Whatever answers this call's searches of names.
    pub fn backend(&self) -> &'a dyn Backend {
        match self.file_list {
            Some(list) => list,
            None => self.backends,
        }
    }

    /// Whether the backend that would answer `search` keeps a journal.
    pub fn has_journal(&self, search: &Search) -> Result<bool, Error> {
        Ok(self.file_list.is_none() && self.backends.has_journal(search)?)
    }

    /// A search of what the caller may see in `scopes`.
    pub fn search(&self, scopes: &[Scope], filter: Filter) -> Search {
        self.resolver.policy.search(scopes, filter)
    }
}
