//! What a transport needs of the tools, under whichever contract.

use std::panic::{self, AssertUnwindSafe};

use everfind_core::{CancelToken, Everfind, Limits};
use serde_json::Value;

use super::catalog::{Tool, Wording};
use super::decoder::Arguments;
use super::reply::Reply;

/// The tools of one process.
pub trait Toolset: Send + Sync {
    fn everfind(&self) -> &Everfind;

    /// The tools that it has, and how it describes them.
    fn wording(&self) -> &'static Wording;

    /// The largest `limit` of a call.
    fn max_limit(&self) -> u64;

    fn answer(&self, tool: Tool, arguments: &Arguments, cancel: &CancelToken) -> Reply;

    /// The entries of `tools/list`.
    fn catalog(&self) -> Vec<Value> {
        let wording = self.wording();
        wording.tools.iter().map(|tool| tool.describe(wording, self.max_limit())).collect()
    }

    /// Answers a call, even if that panics.
    fn call(&self, tool: Tool, arguments: &Arguments, cancel: &CancelToken) -> Reply {
        catch_panic(|| self.answer(tool, arguments, cancel))
    }

    /// The defaults stand in while `config.toml` is broken.
    fn limits(&self) -> Limits {
        self.everfind().policy().map(|policy| policy.limits()).unwrap_or_default()
    }
}

/// A caller that got no reply would wait for ever.
fn catch_panic(work: impl FnOnce() -> Reply) -> Reply {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Reply::sentence(
            "everfind hit a bug of its own; try another query, and tell the user.".into(),
        )
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error_reply() {
        let reply = super::catch_panic(|| panic!("on purpose"));
        assert!(reply.is_error);
        assert!(reply.text.contains("bug"));
    }
}
