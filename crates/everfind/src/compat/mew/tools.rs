//! The four tools under Everything_Mew's contract. A call is checked in its order: arguments,
//! guard, variables, policy, backend.

use std::path::Path;

use everfind_core::escape::{clipped, list, shown};
use everfind_core::language::Syntax;
use everfind_core::{
    CancelToken, DefaultScope, Dialect, Error, Everfind, Profile, Request, Result, Row, Summary,
};

use super::paths::{is_device, is_root, unquoted};
use super::reply::{self, Refusal};
use super::variables::{METADATA, Variables};
use super::worker::Worker;
use super::{guard, wording};
use crate::render::json::ErrorObject;
use crate::setup;
use crate::tools::{self, Arguments, Call, Decoder, Reply, Tool, Toolset, Wording};

/// The largest `limit`, unless the user set `max_limit`.
const MAX_LIMIT: u64 = 100;

pub struct MewTools {
    everfind: Everfind,
    /// Or what is wrong with them.
    variables: Result<Variables, ErrorObject>,
    worker: Option<Worker>,
}

impl MewTools {
    pub fn new(variables: Result<Variables, String>, worker: Option<Worker>) -> Result<MewTools> {
        let Variables { roots, unscoped, .. } = variables.clone().unwrap_or_default();
        // Its users expect no process to stay behind on Windows, where Everything answers.
        let builder = setup::builder().profile(profile(unscoped)).in_process(cfg!(windows));
        let everfind =
            if unscoped { builder.restrict(true) } else { builder.roots(roots) }.build()?;
        let variables = variables.map_err(|cause| ErrorObject::new("configuration_error", &cause));
        Ok(MewTools { everfind, variables, worker })
    }

    fn find(
        &self,
        mut request: Request,
        cancel: &CancelToken,
    ) -> Result<(Summary, Vec<Row>), Refusal> {
        request.options.dialect = Dialect::Everything;
        request.scopes = request.scopes.iter().map(|scope| unquoted(scope).into()).collect();
        let scope = request.scopes.first().cloned();
        guard::check(&request.query, &request.options, scope.as_deref())
            .map_err(Refusal::TooBroad)?;
        self.everfind.policy()?;
        self.admit(&request, scope.as_deref(), cancel)?;

        let search = self.everfind.prepare(request, cancel)?;
        if scope.is_some() && search.scopes().any(|scope| is_root(&scope.to_string())) {
            return Err(Refusal::denied(
                "the scope leads to a whole drive or share; give a folder",
            ));
        }
        let mut rows = Vec::new();
        let mut summary = search.run(&mut rows)?;
        if scope.is_none() && !summary.scopes.is_empty() {
            let folders = list(summary.scopes.iter().map(|folder| clipped(folder.as_bytes())), 3);
            summary
                .notes
                .push(format!("With no scope, only {folders} was searched; pass one for more."));
        }
        if summary.total == 0 {
            summary.notes.extend(note_on_newer_function(search.syntax()));
        }
        Ok((summary, rows))
    }

    /// What the variables forbid, beyond the roots themselves.
    fn admit(
        &self,
        request: &Request,
        scope: Option<&Path>,
        cancel: &CancelToken,
    ) -> Result<(), Refusal> {
        let variables = self.variables.as_ref().map_err(|error| Refusal::Error(error.clone()))?;
        Err(match scope {
            _ if request.details && !variables.metadata => Refusal::denied(&format!(
                "leave out `metadata`, or ask the user to set {METADATA}=1"
            )),
            None if variables.unscoped => return Ok(()),
            None if variables.roots.is_empty() => Error::NoRoots.into(),
            None => {
                let (roots, _) = self.everfind.roots(cancel)?.unwrap_or_default();
                Refusal::denied(&format!(
                    "give a `scope` in {}",
                    list(roots.iter().map(|it| shown(it)), 5)
                ))
            }
            Some(scope) if is_device(scope) => Error::DevicePath.into(),
            Some(scope) if scope.is_absolute() => return Ok(()),
            Some(_) => Refusal::denied("the scope is a path of another platform; give one of this"),
        })
    }
}

impl Toolset for MewTools {
    fn everfind(&self) -> &Everfind {
        &self.everfind
    }

    fn wording(&self) -> &'static Wording {
        &wording::WORDING
    }

    fn max_limit(&self) -> u64 {
        self.limits().rows.unwrap_or(MAX_LIMIT)
    }

    fn answer(&self, tool: Tool, arguments: &Arguments, cancel: &CancelToken) -> Reply {
        let max_rows = self.max_limit();
        let given = Decoder::new(tool.signature(self.wording()), arguments, true);
        match (given.and_then(|given| tools::decode(tool, &given, max_rows)), &self.worker) {
            (Err(message), _) => Reply::sentence(message),
            (Ok(Call::Help(topic)), _) => tools::help(topic.as_deref()),
            (Ok(_), Some(worker)) => worker.call(tool, arguments, cancel),
            (Ok(Call::Status(path)), None) => {
                let error = self.variables.as_ref().err();
                reply::both(tools::status(
                    &self.everfind,
                    path.as_deref(),
                    error,
                    reply::error_object,
                    cancel,
                ))
            }
            (Ok(Call::Find(find)), None) => {
                let (details, shows_bytes) =
                    (find.request.details, self.variables.as_ref().is_ok_and(|it| it.metadata));
                match self.find(find.request, cancel) {
                    Ok((summary, _)) if tool == Tool::Count => {
                        reply::count(summary, max_rows, shows_bytes)
                    }
                    Ok((summary, rows)) => reply::search(&summary, &rows, details),
                    Err(refusal) => reply::refusal(tool, refusal),
                }
            }
        }
    }
}

fn profile(is_unscoped: bool) -> Profile {
    let mut profile = Profile::default();
    profile.largest_first = false;
    profile.default_scope = DefaultScope::Everywhere(Vec::new());
    profile.applies_limits = true;
    profile.suggests = false;
    profile.denies_key_stores = false;
    profile.drops_escaping_links = !is_unscoped;
    profile.resolves_shares = false;
    profile.everything.falls_back_to_index = false;
    profile.everything.finds_es = true;
    profile.everything.waits = false;
    // It checks the owner only for its own transport, and its users may rely on that.
    profile.everything.verifies_every_transport = false;
    profile
}

/// Its clients are told when a query that found nothing has a function that Everything 1.4 lacks.
fn note_on_newer_function(syntax: &Syntax) -> Option<String> {
    const NEWER: [&str; 7] =
        ["name", "stem", "parentname", "extension", "ancestor", "descendant", "sibling"];
    let terms = syntax.root.terms();
    let name = NEWER.iter().find(|name| terms.iter().any(|(term, _)| term.calls(name)))?;
    Some(format!("`{name}:` is understood here; Everything 1.4 would search it as literal text."))
}
