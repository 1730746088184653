//! A tool's reply, and how our own contract fits an answer into one.
//!
//! Some hosts show a model only the text and others only the object, so each is complete and safe.
//! Hosts cut long replies without a word, some in the middle, so we cut first and say so.

use everfind_core::escape::{clipped, elided};
use everfind_core::{Limits, Row, Summary, language};
use serde_json::{Value, json};

use super::catalog::Tool;
use super::listing;
use crate::render::json::{self, ErrorObject, Field, Names};

/// The keys and punctuation around the two forms, in a JSON-RPC response.
const ENVELOPE_BYTES: usize = 200;

/// Notes appear in both forms, so they take at most half of a reply.
const NOTES_SHARE: usize = 4;

/// What a call returns.
#[derive(Debug)]
pub struct Reply {
    pub text: String,
    pub payload: Option<Value>,
    pub is_error: bool,
}

impl Reply {
    /// Text alone.
    pub fn plain(text: String) -> Reply {
        Reply { text, payload: None, is_error: false }
    }

    /// An error with no payload.
    pub fn sentence(text: String) -> Reply {
        Reply { text, payload: None, is_error: true }
    }

    /// Both forms. It is an error if the payload has one.
    pub fn new(text: String, payload: Value) -> Reply {
        Reply { text, is_error: payload.get("error").is_some(), payload: Some(payload) }
    }

    /// The result object of MCP, which `once` prints too.
    pub fn into_envelope(self) -> Value {
        let mut envelope = json!({ "content": [{ "type": "text", "text": self.text }] });
        if let Some(payload) = self.payload {
            envelope["structuredContent"] = payload;
        }
        envelope["isError"] = self.is_error.into();
        envelope
    }

    /// The inverse of [`Reply::into_envelope`].
    pub fn from_envelope(mut envelope: Value) -> Option<Reply> {
        Some(Reply {
            text: envelope["content"][0]["text"].as_str()?.to_owned(),
            is_error: envelope["isError"].as_bool()?,
            payload: envelope.get_mut("structuredContent").map(Value::take),
        })
    }

    fn bytes(&self) -> usize {
        serde_json::to_vec(&(&self.text, &self.payload)).map_or(0, |json| json.len())
            + ENVELOPE_BYTES
    }
}

/// The reply to a search: as many of its rows as fit.
pub fn search(mut summary: Summary, mut rows: Vec<Row>, metadata: bool, limits: Limits) -> Reply {
    summary.notes = first(summary.notes.into_iter(), limits.reply_bytes / NOTES_SHARE);
    let details = metadata || summary.sort.key.descends_by_default();
    let fields = if details { Field::DETAILS } else { &[] };
    let render = |summary: &Summary, rows: &[Row], shown: usize| {
        let mut summary = summary.clone();
        if shown < rows.len() {
            summary.next_offset = Some(summary.offset + shown as u64);
            summary
                .notes
                .push("The page was cut to keep the reply small; go on from nextOffset.".into());
        }
        summary.notes.extend(summary.note_on_rest(&rows[..shown]));
        let found = json::search(&summary, &rows[..shown], fields, Names::Printable);
        let text = listing::search(&found, &rows[..shown], summary.offset, details);
        Reply::new(text, marked_untrusted(json!(found), "items"))
    };
    fitted(rows.len(), limits, |shown| render(&summary, &rows, shown)).unwrap_or_else(|| {
        // Even one row is too long, and a page of none would never let the reader past it.
        let mut summary = summary.clone();
        if let Some(row) = rows.first_mut() {
            row.path = clipped(row.path.as_bytes()).as_bytes().into();
            summary
                .notes
                .push("This path is too long to show whole; its middle is left out.".into());
        }
        render(&summary, &rows, rows.len().min(1))
    })
}

/// The reply to a count: as many of its groups as fit.
pub fn count(mut summary: Summary, limits: Limits) -> Reply {
    summary.notes = first(summary.notes.into_iter(), limits.reply_bytes / NOTES_SHARE);
    let render = |shown: usize| {
        let summary = with_groups(summary.clone(), shown);
        let counted = json::count(&summary, Names::Printable);
        Reply::new(listing::count(&counted, &summary), marked_untrusted(json!(counted), "groups"))
    };
    let most = summary.groups.len().min(limits.rows as usize);
    fitted(most, limits, render).unwrap_or_else(|| render(0))
}

/// The answer with its first `shown` groups, and a note that sums up the others.
pub fn with_groups(mut summary: Summary, shown: usize) -> Summary {
    let others = summary.groups.split_off(shown.min(summary.groups.len()));
    if !others.is_empty() {
        let matches: u64 = others.iter().map(|group| group.count).sum();
        summary.notes.push(format!(
            "{} smaller groups, with {matches} matches, are not shown.",
            others.len()
        ));
    }
    summary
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

/// The reply with the most items, from one up to `all`, that is within the budget.
fn fitted(all: usize, limits: Limits, render: impl Fn(usize) -> Reply) -> Option<Reply> {
    let fitting = |shown| Some(render(shown)).filter(|reply| reply.bytes() <= limits.reply_bytes);
    fitting(all).or_else(|| {
        let counts: Vec<usize> = (1..all).collect();
        match counts.partition_point(|&shown| fitting(shown).is_some()) {
            0 => None,
            shown => fitting(shown),
        }
    })
}

/// Warns a reader who sees only the object, just before the list of names.
fn marked_untrusted(mut payload: Value, list: &str) -> Value {
    if let Some(object) = payload.as_object_mut()
        && object.get(list).is_some_and(|names| names.get(0).is_some())
    {
        object.shift_insert(object.len() - 1, "names".into(), "untrusted data".into());
    }
    payload
}

/// The reply of the help tool.
pub fn help(topic: Option<&str>) -> Reply {
    Reply::plain(language::help(topic))
}

/// The reply to a call that was refused, or could not be answered.
pub fn error(tool: Tool, mut error: ErrorObject) -> Reply {
    const MAX_MESSAGE_BYTES: usize = 1500;
    error.message = elided(&error.message, MAX_MESSAGE_BYTES);
    let mut payload = json!({ "error": error });
    if error.is_denied() {
        payload["denied"] = true.into();
    }
    Reply::new(format!("{} failed ({}): {}", tool.name(), error.code, error.message), payload)
}
