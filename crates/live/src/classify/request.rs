//! What a query asks of the stage that classifies entries, and what it gets back.

use std::sync::{Arc, OnceLock};

use everfind_index::Index;
use everfind_query::{GitEnvironment, RawPath};

pub struct ClassifyRequest {
    pub task: ClassifyTask,
    pub reply: OnceLock<ClassifyReply>,
    /// Set once the worker has read what had changed when it started on the request.
    pub is_started: OnceLock<()>,
}

pub enum ClassifyTask {
    /// Queue what must be classified again in the folder at this absolute path.
    Refresh(RawPath),
    /// Bring this overlay up to date.
    FlagOverlay(OverlayKey),
}

#[derive(Clone, PartialEq)]
pub struct OverlayKey {
    /// The absolute path of the folder whose contents are classified.
    pub folder: RawPath,
    /// The query's scope: that folder, or one above it.
    pub scope: RawPath,
    pub environment: GitEnvironment,
}

#[derive(Clone, Default)]
pub struct ClassifyReply {
    /// The index with an overlay's flags, if any differ.
    pub index: Option<Arc<Index>>,
    /// The working trees whose tracked files are unknown.
    pub damaged: Vec<RawPath>,
}

impl ClassifyRequest {
    pub fn new(task: ClassifyTask) -> Arc<ClassifyRequest> {
        Arc::new(ClassifyRequest { task, reply: OnceLock::new(), is_started: OnceLock::new() })
    }
}
