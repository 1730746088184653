//! JSON-RPC batches, which a server of revision 2025-03-26 must accept and `rmcp` does not support.
//!
//! The server gets a batch's messages one by one. Their replies are collected here, and written as
//! one array.

use rmcp::model::RequestId;
use serde_json::Value;

/// The batches that still lack a reply.
#[derive(Default)]
pub struct Batches(Vec<Batch>);

#[derive(Default)]
pub struct Batch {
    pub pending: Vec<RequestId>,
    pub replies: Vec<Value>,
}

impl Batches {
    /// Keeps a batch until it has all its replies. Returns them if it already does.
    pub fn insert(&mut self, batch: Batch) -> Option<Value> {
        if !batch.pending.is_empty() {
            self.0.push(batch);
            return None;
        }
        // A batch of only notifications gets no reply, not even an empty array.
        (!batch.replies.is_empty()).then(|| batch.replies.into())
    }

    pub fn is_pending(&self, id: &RequestId) -> bool {
        self.0.iter().any(|batch| batch.pending.contains(id))
    }

    /// Records a request's reply, or `None` if it was cancelled. Returns the batch if that
    /// completes it.
    pub fn complete(&mut self, id: &RequestId, reply: Option<Value>) -> Option<Value> {
        let at = self.0.iter().position(|batch| batch.pending.contains(id))?;
        let mut batch = self.0.swap_remove(at);
        batch.pending.retain(|pending| pending != id);
        batch.replies.extend(reply);
        self.insert(batch)
    }
}
