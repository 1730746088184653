//! `everfind mcp`: the tools as an MCP server on standard input and output.
//!
//! `rmcp` speaks both eras of the protocol: the one that opens with `initialize`, and the one in
//! which each request stands alone.

mod batches;
mod relay;
mod stdio;
#[cfg(unix)]
mod unix;

use std::future::pending;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use everfind_query::CancelToken;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};
use rmcp::model::{Implementation, ListToolsResult, PaginatedRequestParams};
use rmcp::model::{ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Semaphore;
use tokio::time::sleep;

use crate::escape::clipped;
use crate::service::Failure;
use crate::tools::{self, Reply, Tool, Tools};
use relay::Jobs;
use stdio::{Presence, Stdio};

/// Further calls wait their turn.
const MAX_CALLS_AT_ONCE: usize = 16;
/// For the calls that are under way when a client closes our input but still reads.
const GRACE: Duration = Duration::from_secs(3);

/// Serves the tools within `roots` until the client leaves.
pub fn run(roots: Vec<PathBuf>) -> ExitCode {
    start(Tools::new(&roots))
}

/// The same under one of Everything_Mew's command names.
pub fn run_as_mew() -> ExitCode {
    start(Tools::named_mew())
}

fn start(tools: Result<Tools, Failure>) -> ExitCode {
    let served = tools.map_err(|failure| failure.to_string()).and_then(|tools| {
        let tools = Arc::new(tools.with_worker_if_asked());
        let served = relay::run(|jobs| {
            serve(Server {
                tools: tools.clone(),
                jobs,
                turns: Semaphore::new(MAX_CALLS_AT_ONCE).into(),
            })
        });
        tools.close();
        served.map_err(|error| error.to_string())
    });
    match served {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            eprintln!("everfind: {fault}");
            ExitCode::from(2)
        }
    }
}

async fn serve(server: Server) {
    let (transport, presence) = Stdio::open();
    let turns = server.turns.clone();
    let session = async {
        // A client that leaves before its first request has only looked in.
        if let Ok(running) = server.serve(transport).await {
            let _ = running.waiting().await;
        }
    };
    tokio::select! {
        () = session => {}
        () = departure(&presence) => {}
        () = idleness(&presence, &turns) => {}
    }
    // The session's end cancels its calls; let them notice, so that no worker is orphaned.
    let all_turns = turns.acquire_many(MAX_CALLS_AT_ONCE as u32);
    let _ = tokio::time::timeout(Duration::from_millis(500), all_turns).await;
}

async fn departure(presence: &Presence) {
    presence.gone.notified().await;
    #[cfg(unix)]
    if unix::output_is_closed() {
        return;
    }
    sleep(GRACE).await;
}

async fn idleness(presence: &Presence, turns: &Semaphore) {
    let Some(limit) = tools::seconds_from_environment("EVERYTHING_MCP_IDLE_EXIT_SECONDS") else {
        return pending().await;
    };
    loop {
        let quiet = presence.last_line.lock().elapsed();
        match limit.checked_sub(quiet) {
            Some(rest) => sleep(rest).await,
            None if turns.available_permits() < MAX_CALLS_AT_ONCE => sleep(limit).await,
            None => return,
        }
    }
}

struct Server {
    tools: Arc<Tools>,
    jobs: Jobs,
    turns: Arc<Semaphore>,
}

/// Cancels a call's work when nobody waits for it any more.
struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("everfind", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(self.tools.catalog().into());
        let tools = tools.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = Tool::named(&request.name).ok_or_else(|| {
            let (name, known) = (clipped(request.name.as_bytes()), Tool::ALL.map(Tool::name));
            ErrorData::invalid_params(
                format!("`{name}` is no tool; use {}", known.join(", ")),
                None,
            )
        })?;
        let (tools, arguments) = (self.tools.clone(), request.arguments.unwrap_or_default());
        let waited_for = CancelOnDrop(CancelToken::default());
        let cancel = waited_for.0.clone();
        let work = async {
            let turn = self.turns.clone().acquire_owned().await;
            let call = move || (tools.call(tool, &arguments, &cancel), drop(turn)).0;
            self.jobs.run(call).await
        };
        let reply = context.ct.run_until_cancelled(work).await.flatten();
        let reply = reply.unwrap_or_else(|| Reply::sentence("The call was cancelled.".to_owned()));

        let mut result = CallToolResult::success(vec![ContentBlock::text(reply.text)]);
        result.structured_content = reply.payload;
        result.is_error = Some(reply.is_error);
        Ok(result.into())
    }
}
