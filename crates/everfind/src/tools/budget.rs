//! How large a reply may be. Hosts cut long replies without a word, some in the middle, so we cut
//! first and say so.

use everfind_core::Limits;
use serde::Serialize;
use serde_json::json;

/// The default of a search's `limit`. A call that gives a higher one asks for a large reply.
pub const DEFAULT_LIMIT: u64 = 25;

const MAX_LIMIT: u64 = 1000;

/// The keys and punctuation around the two forms, in a JSON-RPC response.
const ENVELOPE_BYTES: usize = 200;

/// The largest `limit` of a call.
pub fn max_limit(limits: Limits) -> u64 {
    limits.rows.unwrap_or(MAX_LIMIT)
}

/// The bytes that a reply may take.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    /// For the text and the object together.
    Small,
    /// For each of the two, since a model is shown only one.
    Large,
    /// The user's `reply_bytes`, for the two together.
    Configured(usize),
}

impl Budget {
    /// The budget of a call that gave this `limit`, or none. The user's `reply_bytes` comes first.
    pub fn new(limits: Limits, limit: Option<u64>) -> Budget {
        match (limits.reply_bytes, limit) {
            (Some(bytes), _) => Budget::Configured(bytes),
            (None, Some(limit)) if limit > DEFAULT_LIMIT => Budget::Large,
            (None, _) => Budget::Small,
        }
    }

    /// The budget for a reply whose very first item does not fit.
    pub fn widened(self) -> Budget {
        match self {
            Budget::Small => Budget::Large,
            other => other,
        }
    }

    /// The most that one form can take.
    pub fn bytes(self) -> usize {
        match self {
            Budget::Small => 12_000,
            // What Claude Code, Codex, Gemini CLI and OpenCode all pass on whole.
            Budget::Large => 30_000,
            Budget::Configured(bytes) => bytes,
        }
    }

    /// How much of it a reply of these two forms takes: over 1 if the reply is too large.
    pub fn share_of(self, text: &str, payload: &impl Serialize) -> f64 {
        let (text, payload) = (json_bytes(&text), json_bytes(payload));
        let bytes = match self {
            Budget::Large => text.max(payload),
            _ => text + payload + ENVELOPE_BYTES,
        };
        bytes as f64 / self.bytes() as f64
    }

    /// The first of `notes`. They appear in both forms, and take at most half of a reply.
    pub fn notes(self, notes: Vec<String>) -> Vec<String> {
        first(notes.into_iter(), self.bytes() / 4)
    }
}

/// As many items as `bytes` of JSON hold, and then how many more there are.
pub fn first(items: impl ExactSizeIterator<Item = String>, mut bytes: usize) -> Vec<String> {
    let all = items.len();
    let fits = |item: &String| {
        bytes.checked_sub(json!(item).to_string().len() + 8).map(|left| bytes = left).is_some()
    };
    let mut kept: Vec<_> = items.take_while(fits).collect();
    if kept.len() < all {
        kept.push(format!("({} more left out)", all - kept.len()));
    }
    kept
}

fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
