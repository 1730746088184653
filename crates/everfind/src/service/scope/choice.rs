//! Chooses the folders of a request: those that it names, or else the default of whoever asks.

use std::path::PathBuf;

use everfind_query::{Filter, Scope};

use super::{Scopes, content_guard};
use crate::escape::{clipped, list};
use crate::service::{Failure, Policy, Request, Service};

/// What a request with no scope searches, where the policy has no roots.
pub enum Unscoped {
    /// The added roots, or else the current folder.
    Added,
    /// All that a running Everything indexes; or else these folders, if any, or as above.
    Everything(Vec<PathBuf>),
}

/// Where a request is answered, and what to say of that.
#[derive(Default)]
pub struct Choice {
    /// Empty means all that the backend has.
    pub scopes: Vec<Scope>,
    /// The condition that keeps the search out of their subfolders, and the warning that says so.
    pub cut: Option<(Filter, String)>,
    pub notes: Vec<String>,
    /// A root that should have been searched is not among the scopes.
    pub is_partial: bool,
    /// Keeps an empty answer from passing for one about the whole disk.
    pub note_if_empty: Option<String>,
}

impl Service {
    pub(in crate::service) fn choose_scopes(
        &self,
        request: &Request,
        scopes: &Scopes,
    ) -> Result<Choice, Failure> {
        let guarded = content_guard::folders(request, scopes)?;
        let typed = guarded.as_ref().unwrap_or(&request.scopes);
        let mut choice = Choice::default();
        match &self.policy {
            Policy::Mew(Ok(mew), _) => match mew.admit(request, self, scopes)? {
                Some(found) => choice.scopes = found,
                None => return self.default_scopes(scopes),
            },
            _ if self.list.is_some() => {}
            _ if !typed.is_empty() => {
                choice.scopes = self.named_scopes(typed, scopes)?;
                choice.cut = guarded.and_then(|_| content_guard::cut(&choice.scopes));
            }
            _ if scopes.settings.roots.is_some() => {
                choice = scopes.allowed()?;
            }
            _ => return self.default_scopes(scopes),
        }
        Ok(choice)
    }

    fn default_scopes(&self, scopes: &Scopes) -> Result<Choice, Failure> {
        let listed = |found: &[Scope]| list(found.iter().map(|at| clipped(at.path.as_bytes())), 3);
        let mut choice = Choice::default();
        match &self.unscoped {
            Unscoped::Everything(_) if self.backends.everything_runs() => return Ok(choice),
            Unscoped::Everything(folders) if !folders.is_empty() => {
                choice.scopes = scopes.named(folders)?;
                let folders = listed(&choice.scopes);
                let note = format!("Searched only {folders}; name a folder to look elsewhere.");
                choice.note_if_empty = Some(note);
            }
            _ => match self.backends.added_roots() {
                added if added.is_empty() => choice.scopes = scopes.named(&[".".into()])?,
                added => {
                    let mut found = scopes.added(added);
                    found.extend(self.linked_to_here(&found, scopes));
                    choice.scopes = scopes.merged(found);
                }
            },
        }
        if self.is_mew() {
            let folders = listed(&choice.scopes);
            let note = format!("With no scope, only {folders} was searched; pass one for more.");
            choice.notes.push(note);
        }
        Ok(choice)
    }
}
