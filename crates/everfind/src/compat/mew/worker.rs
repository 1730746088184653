//! Everything_Mew's worker execution: each call in a fresh `once` process, one at a time.

use std::env;
use std::process::Command;
use std::time::Duration;

use everfind_core::{BackendError, CancelToken, host};
use parking_lot::Mutex;
use serde_json::json;

use super::variables::{self, Variables};
use crate::tools::{Arguments, Reply, Tool};
use crate::variables::variable;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Runs calls in child processes.
pub struct Worker {
    timeout: Duration,
    turn: Mutex<()>,
}

impl Worker {
    /// A worker if one is asked for, by name or by its timeout. Otherwise calls stay in this
    /// process, where they are quicker and can be cancelled just as well.
    pub fn from_environment() -> Option<Worker> {
        const TIMEOUT: &str = "EVERYTHING_MCP_WORKER_TIMEOUT";
        let asked = match variable("EVERYTHING_MCP_EXECUTION") {
            Some(mode) => !mode.to_string_lossy().trim().eq_ignore_ascii_case("inprocess"),
            None => env::var_os(TIMEOUT).is_some(),
        };
        let timeout = variables::seconds(TIMEOUT).unwrap_or(DEFAULT_TIMEOUT);
        asked.then(|| Worker { timeout, turn: Mutex::new(()) })
    }

    /// The child's reply, or a sentence on why there is none.
    pub fn call(&self, tool: Tool, arguments: &Arguments, cancel: &CancelToken) -> Reply {
        let _turn = self.turn.lock();
        let request = json!({ "schemaVersion": 1, "tool": tool.name(), "arguments": arguments });
        let prepare = |child: &mut Command| Variables::pass_on(child.arg("once"));
        let output =
            host::run_again(prepare, request.to_string().into(), &cancel.within(self.timeout));
        let reply =
            output.map(|json| serde_json::from_slice(&json).ok().and_then(Reply::from_envelope));
        Reply::sentence(match reply {
            Ok(Some(reply)) => return reply,
            Ok(None) => "The worker process ended without an answer; try again.".to_owned(),
            Err(BackendError::TimedOut) => {
                format!(
                    "The worker timed out after {:?}; narrow the scope or the query.",
                    self.timeout
                )
            }
            Err(error) => format!("The worker failed: {error}."),
        })
    }
}
