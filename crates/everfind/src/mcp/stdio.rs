//! The transport: one JSON-RPC message or batch per line, on standard input and output.
//!
//! Unlike `rmcp`'s own, it replies to a line that it cannot parse, so that no client waits forever,
//! and it tells the server when the client has disconnected.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, ErrorCode};
use rmcp::model::{JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::Notify;

use super::batches::{Batch, Batches};

const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_BATCH_MESSAGES: usize = 100;

/// What the server needs to know to decide when to exit.
pub struct ClientActivity {
    /// When a line was last read or written.
    pub last_line: Mutex<Instant>,
    /// Signalled when either stream has ended.
    pub disconnected: Notify,
}

/// This process's standard streams.
pub struct Stdio {
    input: BufReader<Box<dyn AsyncRead + Send + Unpin>>,
    /// The line so far. It is kept here because the future of `receive` may be dropped midway.
    line: Vec<u8>,
    /// The rest of a line that is too long is being discarded.
    skipping: bool,
    /// Messages that have been read, but not yet passed to the server.
    queue: VecDeque<ClientJsonRpcMessage>,
    batches: Batches,
    activity: Arc<ClientActivity>,
}

impl Stdio {
    /// Must be called on the runtime.
    pub fn open() -> (Stdio, Arc<ClientActivity>) {
        let activity = Arc::new(ClientActivity {
            last_line: Instant::now().into(),
            disconnected: Notify::new(),
        });
        let stdio = Stdio {
            input: BufReader::new(input()),
            line: Vec::new(),
            skipping: false,
            queue: VecDeque::new(),
            batches: Batches::default(),
            activity: activity.clone(),
        };
        (stdio, activity)
    }

    async fn next_line(&mut self) -> Option<Vec<u8>> {
        loop {
            let limit = (MAX_LINE_BYTES + 1).saturating_sub(self.line.len()) as u64;
            (&mut self.input).take(limit).read_until(b'\n', &mut self.line).await.ok()?;
            let line = Some(std::mem::take(&mut self.line)).filter(|line| !line.is_empty())?;
            *self.activity.last_line.lock() = Instant::now();
            let is_cut_off = line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n");
            match (std::mem::replace(&mut self.skipping, is_cut_off), is_cut_off) {
                (false, false) => return Some(line),
                (false, true) => {
                    let _ = self.write(&invalid("the message is over the limit of 1 MiB"));
                }
                (true, _) => {}
            }
        }
    }

    /// Queues a line's messages. Returns an error reply for those that the server will never see.
    fn accept(&mut self, line: &[u8]) -> Option<Value> {
        let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        if json.is_empty() {
            return None;
        }
        let Ok(items) = serde_json::from_slice::<Vec<Value>>(json) else {
            return decode(json).map(|message| self.queue.push_back(message)).err().flatten();
        };
        if !(1..=MAX_BATCH_MESSAGES).contains(&items.len()) {
            return Some(invalid(&format!("a batch must have 1 to {MAX_BATCH_MESSAGES} messages")));
        }
        let mut batch = Batch::default();
        for item in items {
            match decode(item.to_string().as_bytes()) {
                Ok(message) => {
                    if let JsonRpcMessage::Request(request) = &message {
                        batch.pending.push(request.id.clone());
                    }
                    self.queue.push_back(message);
                }
                Err(reply) => batch.replies.extend(reply),
            }
        }
        self.batches.insert(batch)
    }

    fn reply(&mut self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        let id = match message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        match id.filter(|id| self.batches.is_pending(id)) {
            Some(id) => self.complete(id, Some(serde_json::to_value(message)?)),
            None => self.write(message),
        }
    }

    fn complete(&mut self, id: &RequestId, reply: Option<Value>) -> io::Result<()> {
        self.batches.complete(id, reply).map_or(Ok(()), |replies| self.write(&replies))
    }

    /// Blocks while the client does not read, which also stops further calls from being read.
    fn write(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        let written = io::stdout().write_all(&line);
        *self.activity.last_line.lock() = Instant::now();
        written.inspect_err(|_| self.activity.disconnected.notify_one())
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.reply(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.queue.is_empty() {
            let Some(line) = self.next_line().await else {
                self.activity.disconnected.notify_one();
                return None;
            };
            if let Some(answer) = self.accept(&line) {
                let _ = self.write(&answer);
            }
        }
        let message = self.queue.pop_front()?;
        if let JsonRpcMessage::Notification(notification) = &message
            && let ClientNotification::CancelledNotification(cancelled) = &notification.notification
            && let Some(id) = &cancelled.params.request_id
        {
            let _ = self.complete(id, None);
        }
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What can be told of a message that is otherwise unreadable.
#[derive(Default, Deserialize)]
struct Envelope {
    /// Only a missing id makes a notification; a null one does not.
    #[serde(default, deserialize_with = "present")]
    id: Option<Value>,
    method: Option<Value>,
}

impl Envelope {
    fn of(json: &[u8]) -> Envelope {
        // `serde` would also take an array's items for the fields.
        serde_json::from_slice(json).ok().filter(|_| json.starts_with(b"{")).unwrap_or_default()
    }
}

fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

/// Parses a message. The error is the reply to send, or `None` if none is due.
fn decode(json: &[u8]) -> Result<ClientJsonRpcMessage, Option<Value>> {
    match serde_json::from_slice(json) {
        // The server makes no requests, so this answers none.
        Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => Err(None),
        Ok(JsonRpcMessage::Notification(_)) if Envelope::of(json).id.is_some() => {
            Err(Some(invalid("an id must be a string or an integer")))
        }
        Ok(message) => Ok(message),
        Err(error) => Err(match Envelope::of(json) {
            Envelope { id: None, method: Some(Value::String(_)) } => None,
            Envelope { id, .. } => {
                let code = if error.is_data() {
                    ErrorCode::INVALID_REQUEST
                } else {
                    ErrorCode::PARSE_ERROR
                };
                let id = id.filter(|id| id.is_string() || id.is_i64());
                Some(error_reply(id, code, &error.to_string()))
            }
        }),
    }
}

fn invalid(message: &str) -> Value {
    error_reply(None, ErrorCode::INVALID_REQUEST, message)
}

/// If the id is unknown it is left out: JSON-RPC asks for null, but MCP's schema forbids that.
fn error_reply(id: Option<Value>, code: ErrorCode, message: &str) -> Value {
    let mut reply = json!({ "jsonrpc": "2.0", "error": { "code": code, "message": message } });
    if let Some(id) = id {
        reply["id"] = id;
    }
    reply
}

fn input() -> Box<dyn AsyncRead + Send + Unpin> {
    #[cfg(unix)]
    if let Ok(input) = super::unix::Input::new() {
        return Box::new(input);
    }
    Box::new(tokio::io::stdin())
}
