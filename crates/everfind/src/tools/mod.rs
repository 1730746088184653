//! The four tools, as MCP and `once` offer them: decode the arguments, ask the service, render.
//!
//! They speak one of two dialects. Ours reads loose arguments as they were meant and keeps replies
//! short; under Everything_Mew's variables they keep that program's contract to the letter.

mod arguments;
mod catalog;
mod listing;
mod mew;
mod reply;
mod status;

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use everfind_query::{CancelToken, language};
use serde_json::{Map, Value};

pub use catalog::{INSTRUCTIONS, Tool};
pub use mew::worker::seconds_from_environment;
pub use reply::Reply;

use crate::config::Limits;
use crate::service::{Failure, Policy, Request, Service};
use arguments::Call;
use mew::worker::Worker;

/// A call's arguments, as they arrived.
pub type Arguments = Map<String, Value>;

/// The tools of one process.
pub struct Tools {
    service: Service,
    worker: Option<Worker>,
}

impl Tools {
    /// Tools that see `roots`; or with none, what the environment or `config.toml` allows.
    pub fn new(roots: &[PathBuf]) -> Result<Tools, Failure> {
        Ok(Tools { service: Service::new(Policy::for_tools(roots))?, worker: None })
    }

    /// The same under one of Everything_Mew's command names, whose contract then holds even while
    /// nothing is configured.
    pub fn named_mew() -> Result<Tools, Failure> {
        let mut tools = Tools::new(&[])?;
        if tools.allows_nothing() {
            tools.service = Service::new(Policy::mew())?;
        }
        Ok(tools)
    }

    /// Runs each call in a process of its own, if Everything_Mew's variables ask for that.
    #[must_use]
    pub fn with_worker_if_asked(self) -> Tools {
        Tools { worker: Worker::from_environment().filter(|_| self.service.is_mew()), ..self }
    }

    /// The entries of `tools/list`.
    pub fn catalog(&self) -> Vec<Value> {
        let describe = |tool: Tool| tool.describe(self.service.is_mew(), self.limits().rows);
        Tool::ALL.map(describe).into()
    }

    /// Answers a call, whatever goes wrong.
    pub fn call(&self, tool: Tool, arguments: &Arguments, cancel: &CancelToken) -> Reply {
        or_apology(|| self.answer(tool, arguments, cancel))
    }

    /// Saves what was indexed in this process.
    pub fn close(&self) {
        self.service.backends().close();
    }

    fn answer(&self, tool: Tool, arguments: &Arguments, cancel: &CancelToken) -> Reply {
        let (is_mew, limits) = (self.service.is_mew(), self.limits());
        let call = match arguments::decode(tool, arguments, is_mew, limits.rows) {
            Ok(call) => call,
            Err(slip) if is_mew => return Reply::sentence(slip),
            Err(slip) => return reply::invalid_arguments(tool, &slip),
        };
        match (call, &self.worker) {
            (Call::Help(topic), _) => Reply::plain(language::help(topic.as_deref())),
            (_, Some(worker)) => worker.call(tool, arguments, cancel),
            (Call::Status(path), None) => status::reply(&self.service, path.as_deref(), cancel),
            (Call::Find(request, remark), None) => {
                self.find(tool, &request, remark, limits, cancel)
            }
        }
    }

    fn find(
        &self,
        tool: Tool,
        request: &Request,
        remark: Option<String>,
        limits: Limits,
        cancel: &CancelToken,
    ) -> Reply {
        let mut rows = Vec::new();
        let outcome = self.service.search(request, cancel, &mut rows);
        let is_mew = self.service.is_mew();
        let mut answer = match outcome {
            Ok(answer) => answer,
            // Whoever has configured nothing may be a client of either dialect.
            Err(failure) if is_mew || self.allows_nothing() => return mew::failure(tool, &failure),
            Err(failure) => return reply::failure(tool, &failure),
        };
        answer.notes.extend(remark);
        let bytes = self.service.policy().allows_metadata();
        match (tool, is_mew) {
            (Tool::Count, true) => mew::count(answer, limits.rows, bytes),
            (Tool::Count, false) => reply::count(answer, limits),
            (_, true) => mew::search(&answer, &rows, request.details),
            (_, false) => reply::search(answer, rows, request.details, limits),
        }
    }

    fn limits(&self) -> Limits {
        self.service.settings().map(|settings| settings.limits).unwrap_or_default()
    }

    fn allows_nothing(&self) -> bool {
        self.service.settings().is_ok_and(|settings| settings.allows_nothing())
    }
}

/// A caller that got no reply would wait for ever.
fn or_apology(work: impl FnOnce() -> Reply) -> Reply {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Reply::sentence(
            "everfind met a bug of its own; try another query, and tell the user.".into(),
        )
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error_reply() {
        let reply = super::or_apology(|| panic!("on purpose"));
        assert!(reply.is_error);
        assert!(reply.text.contains("bug"));
    }
}
