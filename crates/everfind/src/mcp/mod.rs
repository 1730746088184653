//! `everfind mcp`: the tools as an MCP server on standard input and output.
//!
//! `rmcp` speaks both forms of the protocol: sessions that open with `initialize`, and stateless
//! requests.

mod batches;
mod relay;
mod stdio;
#[cfg(unix)]
mod unix;

use std::future::pending;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use everfind_core::CancelToken;
use everfind_core::escape::clipped;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};
use rmcp::model::{Implementation, ListToolsResult, MetaObject, PaginatedRequestParams};
use rmcp::model::{ProtocolVersion, ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use tokio::sync::Semaphore;
use tokio::time::sleep;

use crate::tools::{Reply, Toolset};
use relay::Jobs;
use stdio::{ClientActivity, Stdio};

/// Further calls wait.
const MAX_CONCURRENT_CALLS: usize = 16;
/// How long the calls in progress may go on after a client closes our input but still reads.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(3);

/// Serves the tools until the client disconnects, or has sent nothing for `idle_limit`.
pub fn run(
    tools: everfind_core::Result<Box<dyn Toolset>>,
    idle_limit: Option<Duration>,
) -> ExitCode {
    // It may hold an index for long, where no daemon can run.
    everfind_core::host::bound_idle_memory();
    let served = tools.map_err(|error| error.to_string()).and_then(|tools| {
        let tools = Arc::<dyn Toolset>::from(tools);
        let served = relay::run(|jobs| {
            serve(
                Server {
                    tools: tools.clone(),
                    jobs,
                    permits: Semaphore::new(MAX_CONCURRENT_CALLS).into(),
                },
                idle_limit,
            )
        });
        tools.everfind().close();
        served.map_err(|error| error.to_string())
    });
    match served {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("everfind: {message}");
            ExitCode::from(2)
        }
    }
}

async fn serve(server: Server, idle_limit: Option<Duration>) {
    let (transport, activity) = Stdio::open();
    let permits = server.permits.clone();
    let session = async {
        // A client may disconnect before its first request, which is not an error.
        if let Ok(running) = server.serve(transport).await {
            let _ = running.waiting().await;
        }
    };
    tokio::select! {
        () = session => {}
        () = wait_for_disconnect(&activity) => {}
        () = wait_for_idle(&activity, &permits, idle_limit) => {}
    }
    // Ending the session cancels its calls. Wait for them to stop, so that no worker is orphaned.
    let all_permits = permits.acquire_many(MAX_CONCURRENT_CALLS as u32);
    let _ = tokio::time::timeout(Duration::from_millis(500), all_permits).await;
}

async fn wait_for_disconnect(activity: &ClientActivity) {
    activity.disconnected.notified().await;
    #[cfg(unix)]
    if unix::output_is_closed() {
        return;
    }
    sleep(DRAIN_TIMEOUT).await;
}

async fn wait_for_idle(activity: &ClientActivity, permits: &Semaphore, limit: Option<Duration>) {
    let Some(limit) = limit else {
        return pending().await;
    };
    loop {
        let idle = activity.last_line.lock().elapsed();
        match limit.checked_sub(idle) {
            Some(rest) => sleep(rest).await,
            None if permits.available_permits() < MAX_CONCURRENT_CALLS => sleep(limit).await,
            None => return,
        }
    }
}

struct Server {
    tools: Arc<dyn Toolset>,
    jobs: Jobs,
    permits: Arc<Semaphore>,
}

/// Cancels a call's work when its future is dropped.
struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(server_info())
            .with_instructions(self.tools.wording().instructions)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            let message = "the list of tools has one page, so send no cursor";
            return Err(ErrorData::invalid_params(message, None));
        }
        let tools = serde_json::from_value(self.tools.catalog().into());
        let tools = tools.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let mut result = ListToolsResult::with_all_items(tools);
        result.meta = result_meta(&context);
        Ok(result)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools.wording().tool(&request.name).map_err(|known| {
            let name = clipped(request.name.as_bytes());
            ErrorData::invalid_params(
                format!("there is no tool named `{name}`; the tools are {known}"),
                None,
            )
        })?;
        let (tools, arguments) = (self.tools.clone(), request.arguments.unwrap_or_default());
        let guard = CancelOnDrop(CancelToken::default());
        let cancel = guard.0.clone();
        let work = async {
            let permit = self.permits.clone().acquire_owned().await;
            let call = move || (tools.call(tool, &arguments, &cancel), drop(permit)).0;
            self.jobs.run(call).await
        };
        let reply = context.ct.run_until_cancelled(work).await.flatten();
        let reply = reply.unwrap_or_else(|| Reply::sentence("The call was cancelled.".to_owned()));

        let mut result = CallToolResult::success(vec![ContentBlock::text(reply.text)]);
        result.structured_content = reply.payload;
        result.is_error = Some(reply.is_error);
        result.meta = result_meta(&context);
        Ok(result.into())
    }
}

fn server_info() -> Implementation {
    Implementation::new("everfind", env!("CARGO_PKG_VERSION"))
}

/// Where there is no handshake, each result names the server.
fn result_meta(context: &RequestContext<RoleServer>) -> Option<MetaObject> {
    let field = || ("io.modelcontextprotocol/serverInfo".to_owned(), json!(server_info()));
    let is_stateless = context.protocol_version() >= Some(ProtocolVersion::NO_INITIALIZE);
    is_stateless.then(|| MetaObject([field()].into_iter().collect()))
}
