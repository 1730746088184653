//! Everything_Mew's worker execution: each call in a fresh `once` process, one at a time.

use std::env;
use std::process::Command;
use std::time::Duration;

use everfind_query::{CancelToken, Error};
use parking_lot::Mutex;
use serde_json::json;

use crate::child;
use crate::service::Mew;
use crate::tools::{Arguments, Reply, Tool};

const USUAL_TIMEOUT: Duration = Duration::from_secs(30);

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
        let asked = match env::var_os("EVERYTHING_MCP_EXECUTION").filter(|mode| !mode.is_empty()) {
            Some(mode) => !mode.to_string_lossy().trim().eq_ignore_ascii_case("inprocess"),
            None => env::var_os(TIMEOUT).is_some(),
        };
        let timeout = seconds_from_environment(TIMEOUT).unwrap_or(USUAL_TIMEOUT);
        asked.then(|| Worker { timeout, turn: Mutex::new(()) })
    }

    /// The child's reply, or a sentence on why there is none.
    pub fn call(&self, tool: Tool, arguments: &Arguments, cancel: &CancelToken) -> Reply {
        let _turn = self.turn.lock();
        let request = json!({ "schemaVersion": 1, "tool": tool.name(), "arguments": arguments });
        let prepare = |child: &mut Command| Mew::pass_on(child.arg("once"));
        let output =
            child::output(prepare, request.to_string().into(), &cancel.within(self.timeout));
        let reply =
            output.map(|json| serde_json::from_slice(&json).ok().and_then(Reply::from_envelope));
        Reply::sentence(match reply {
            Ok(Some(reply)) => return reply,
            Ok(None) => "The worker process ended without an answer; try again.".to_owned(),
            Err(Error::TimedOut) => {
                format!(
                    "The worker timed out after {:?}; narrow the scope or the query.",
                    self.timeout
                )
            }
            Err(error) => format!("The worker failed: {error}."),
        })
    }
}

/// A variable's positive number of seconds, if it holds one.
pub fn seconds_from_environment(name: &str) -> Option<Duration> {
    let seconds: f64 = env::var(name).ok()?.trim().parse().ok()?;
    Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0)
}
