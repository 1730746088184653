//! What a client sends to have files added.

use everfind_query::{ContentSettings, Filter, Micros, Search};
use serde::{Deserialize, Serialize};

/// A request to add files to the content index.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ContentUpdate {
    /// Its matches are the files.
    pub search: Search,
    /// Those whose paths match this are never read.
    pub forbidden: Filter,
    /// When `forbidden` was worked out. It may not know of files that have changed since.
    pub as_of: Micros,
    /// The text of documents is extracted. Otherwise they are left out.
    pub extracts_documents: bool,
    /// The owner's settings.
    pub settings: ContentSettings,
    /// The call returns when the index is saved. Otherwise it returns at once, and the work is done
    /// at low priority.
    pub is_awaited: bool,
}
