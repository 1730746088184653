//! The tools under everfind's own contract: loose arguments are read as meant, and replies are short.

use std::path::PathBuf;

use everfind_core::{CancelToken, Error, Everfind, Limits, Profile, Request, Result};
use serde_json::Value;

use super::arguments::{self, Arguments, Call};
use super::catalog::{Tool, WORDING};
use super::reply::{self, Reply};
use super::status;
use super::toolset::Toolset;
use crate::render::json::ErrorObject;
use crate::setup;

pub struct StandardTools {
    everfind: Everfind,
    /// Renders the refusal while no root is allowed.
    unconfigured: fn(Tool, Error) -> Reply,
}

impl StandardTools {
    /// Tools that see `roots`; or with none, the `roots` of `config.toml`.
    pub fn new(roots: &[PathBuf], unconfigured: fn(Tool, Error) -> Reply) -> Result<StandardTools> {
        let builder = setup::builder().profile(Profile::agent());
        let builder =
            if roots.is_empty() { builder.configured_roots() } else { builder.roots(roots) };
        Ok(StandardTools { everfind: builder.build()?, unconfigured })
    }

    pub fn allows_nothing(&self) -> bool {
        self.everfind.policy().is_ok_and(|policy| policy.allows_nothing())
    }

    fn find(
        &self,
        tool: Tool,
        mut request: Request,
        note: Option<String>,
        limits: Limits,
        cancel: &CancelToken,
    ) -> Result<Reply> {
        let (details, mut rows) = (request.details, Vec::new());
        (request.facets, request.guesses) = (true, true);
        let mut summary = self.everfind.prepare(request, cancel)?.run(&mut rows)?;
        summary.notes.extend(note);
        Ok(match tool {
            Tool::Count => reply::count(summary, limits),
            _ => reply::search(summary, rows, details, limits),
        })
    }
}

impl Toolset for StandardTools {
    fn everfind(&self) -> &Everfind {
        &self.everfind
    }

    fn catalog(&self) -> Vec<Value> {
        Tool::ALL.map(|tool| tool.describe(&WORDING, self.limits().rows)).into()
    }

    fn answer(&self, tool: Tool, arguments: &Arguments, cancel: &CancelToken) -> Reply {
        let limits = self.limits();
        match arguments::decode(tool, arguments, false, limits.rows) {
            Err(message) => reply::error(tool, ErrorObject::new("invalid_arguments", &message)),
            Ok(Call::Help(topic)) => reply::help(topic.as_deref()),
            Ok(Call::Status(path)) => {
                let payload = status::payload(&self.everfind, path.as_deref(), None, cancel);
                Reply::new(status::lines(&payload), payload)
            }
            Ok(Call::Find(request, note)) => {
                match self.find(tool, *request, note, limits, cancel) {
                    Ok(reply) => reply,
                    Err(Error::NoRoots) => (self.unconfigured)(tool, Error::NoRoots),
                    Err(error) => reply::error(tool, error.into()),
                }
            }
        }
    }
}
