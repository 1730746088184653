//! What a query asks of the stage that classifies entries, and what it gets back.

use std::sync::{Arc, OnceLock};

use everfind_index::Index;
use everfind_query::{GitEnvironment, RawPath};

pub struct Request {
    pub task: Task,
    pub reply: OnceLock<Reply>,
    /// Set once the worker has read what had changed when it took the request up.
    pub is_started: OnceLock<()>,
}

pub enum Task {
    /// Queue what must be classified again in the folder at this absolute path.
    Refresh(RawPath),
    /// Bring this variant up to date.
    Variant(VariantKey),
}

#[derive(Clone, PartialEq)]
pub struct VariantKey {
    /// The absolute path of the folder whose contents are classified.
    pub folder: RawPath,
    /// The query's scope: that folder, or one above it.
    pub scope: RawPath,
    pub environment: GitEnvironment,
}

#[derive(Clone, Default)]
pub struct Reply {
    /// The index with a variant's flags, if any differ.
    pub index: Option<Arc<Index>>,
    /// The working trees whose tracked files are unknown.
    pub damaged: Vec<RawPath>,
}

impl Request {
    pub fn new(task: Task) -> Arc<Request> {
        Arc::new(Request { task, reply: OnceLock::new(), is_started: OnceLock::new() })
    }
}
