//! The tools under everfind's own contract: loose arguments are read as meant, and replies are short.

use std::path::PathBuf;

use everfind_core::{CancelToken, Error, Everfind, Profile, Result};

use super::arguments::{self, Call, Find};
use super::budget::{self, Budget};
use super::catalog::{Tool, WORDING, Wording};
use super::decoder::{Arguments, Decoder};
use super::reply::{self, Layout, Reply};
use super::toolset::Toolset;
use super::{changes, grep, status};
use crate::render::json::ErrorObject;
use crate::setup;

/// The groups in a count, unless the user set `max_limit`.
const MAX_GROUPS: u64 = 100;

pub struct StandardTools {
    everfind: Everfind,
    unconfigured: Unconfigured,
}

/// What is said while no root is allowed, when the caller's contract cannot be known.
pub struct Unconfigured {
    /// Words an error for the status tool.
    pub error: fn(Error) -> ErrorObject,
    /// Renders the other tools' refusal.
    pub refusal: fn(Tool, Error) -> Reply,
}

impl StandardTools {
    /// Tools that see `roots`; or with none, the `roots` of `config.toml`.
    pub fn new(roots: &[PathBuf], unconfigured: Unconfigured) -> Result<StandardTools> {
        let builder = setup::builder().profile(Profile::agent());
        let builder =
            if roots.is_empty() { builder.configured_roots() } else { builder.roots(roots) };
        Ok(StandardTools { everfind: builder.build()?, unconfigured })
    }

    pub fn allows_nothing(&self) -> bool {
        self.everfind.policy().is_ok_and(|policy| policy.allows_nothing())
    }

    /// The outer error is in the arguments, and the inner one is the library's.
    fn dispatch(
        &self,
        tool: Tool,
        arguments: &Arguments,
        cancel: &CancelToken,
    ) -> Result<Result<Reply>, String> {
        let given = Decoder::new(tool.signature(&WORDING), arguments, false)?;
        if tool == Tool::Grep {
            return Ok(grep::answer(&self.everfind, grep::decode(&given, self.limits())?, cancel));
        } else if tool == Tool::Changes {
            return Ok(changes::answer(
                &self.everfind,
                changes::decode(&given, self.limits())?,
                cancel,
            ));
        }
        Ok(match arguments::decode(tool, &given, self.max_limit())? {
            Call::Help(topic) => Ok(reply::help(topic.as_deref())),
            Call::Status(path) => {
                let payload = status::payload(
                    &self.everfind,
                    path.as_deref(),
                    None,
                    self.unconfigured.error,
                    cancel,
                );
                Ok(Reply::new(status::lines(&payload), payload))
            }
            Call::Find(find) => self.find(tool, *find, cancel),
        })
    }

    fn find(&self, tool: Tool, find: Find, cancel: &CancelToken) -> Result<Reply> {
        let Find { mut request, relative, note } = find;
        let (limits, mut rows) = (self.limits(), Vec::new());
        let (metadata, budget) = (request.details, Budget::new(limits, request.page.limit));
        (request.facets, request.guesses) = (true, true);
        let mut summary = self.everfind.prepare(request, cancel)?.run(&mut rows)?;
        summary.notes.extend(note);
        summary.notes = budget.notes(summary.notes);
        Ok(match tool {
            Tool::Count => reply::count(summary, limits.rows.unwrap_or(MAX_GROUPS), budget),
            _ => reply::search(summary, rows, Layout { metadata, relative }, budget),
        })
    }
}

impl Toolset for StandardTools {
    fn everfind(&self) -> &Everfind {
        &self.everfind
    }

    fn wording(&self) -> &'static Wording {
        &WORDING
    }

    fn max_limit(&self) -> u64 {
        budget::max_limit(self.limits())
    }

    fn answer(&self, tool: Tool, arguments: &Arguments, cancel: &CancelToken) -> Reply {
        match self.dispatch(tool, arguments, cancel) {
            Ok(Ok(reply)) => reply,
            Ok(Err(Error::NoRoots)) => (self.unconfigured.refusal)(tool, Error::NoRoots),
            Ok(Err(error)) => reply::error(tool, error.into()),
            Err(message) => reply::error(tool, ErrorObject::new("invalid_arguments", &message)),
        }
    }
}
