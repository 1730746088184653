//! Replies in Everything_Mew's shapes, whose text is the payload as JSON.

use everfind_core::escape::visible_json;
use everfind_core::{Error, Row, Summary};
use serde_json::{Value, json};

use super::variables::ROOTS;
use crate::render::json::{self, ErrorObject, Field, Names};
use crate::tools::{self, Reply, Tool};

const BROAD_COUNT: u64 = 1000;
const FULL_PAGE: usize = 100;
const NARROW: &str = "Narrow the query with ext:, path:, size: or dm:, or give a smaller scope.";

/// Why a call has no answer.
pub enum Refusal {
    /// The guard's advice. To this contract it is no error.
    TooBroad(String),
    Error(ErrorObject),
}

impl Refusal {
    pub fn denied(reason: &str) -> Refusal {
        Refusal::Error(ErrorObject::new("denied", reason))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal::Error(error_object(error))
    }
}

/// An error of the library, with this contract's way to allow a folder.
pub fn error_object(error: Error) -> ErrorObject {
    let lacks_roots = error == Error::NoRoots;
    let mut object = ErrorObject::from(error);
    if lacks_roots {
        object.message += &format!(", or to set {ROOTS}");
    }
    object
}

/// Both forms of a payload.
pub fn both(payload: Value) -> Reply {
    Reply::new(visible_json(&payload.to_string()).into_owned(), payload)
}

/// The reply to a search.
pub fn search(summary: &Summary, rows: &[Row], metadata: bool) -> Reply {
    let fields = if metadata { Field::DETAILS } else { &[] };
    let found = json::search(summary, rows, fields, Names::Exact);
    let mut payload = json!(found);
    if found.truncated && rows.len() >= FULL_PAGE {
        payload["recommendation"] = NARROW.into();
    }
    both(payload)
}

/// The reply to a count. A group's bytes are metadata, which the owner must have allowed.
pub fn count(summary: Summary, max_groups: u64, with_bytes: bool) -> Reply {
    let summary = tools::with_groups(summary, max_groups as usize);
    let mut payload = json!(json::count(&summary, Names::Exact));
    let too_broad = summary.total > BROAD_COUNT;
    payload["tooBroad"] = too_broad.into();
    payload["recommendation"] = if too_broad { NARROW } else { "search" }.into();
    let groups = payload.get_mut("groups").and_then(Value::as_array_mut).filter(|_| !with_bytes);
    for group in groups.into_iter().flatten().filter_map(Value::as_object_mut) {
        group.shift_remove("bytes");
    }
    both(payload)
}

/// The empty payload, with the reason in the places where that program's clients look for it.
pub fn refusal(tool: Tool, refusal: Refusal) -> Reply {
    let (too_broad, error) = match refusal {
        Refusal::TooBroad(advice) => (true, ErrorObject::new("", &advice)),
        Refusal::Error(error) => (false, error),
    };
    let denied = error.is_denied();
    let mut payload = match tool {
        Tool::Count => json!({ "count": null, "tooBroad": too_broad }),
        _ if too_broad => {
            json!({ "countReturned": 0, "truncated": false, "tooBroad": true, "items": [] })
        }
        _ => json!({ "countReturned": 0, "truncated": false, "items": [] }),
    };
    if tool == Tool::Count || too_broad || denied {
        payload["recommendation"] = json!(error.message);
    } else {
        payload["notes"] = json!([error.message]);
    }
    if denied {
        payload["denied"] = true.into();
    }
    if !too_broad {
        payload["error"] = json!(error);
    }
    both(payload)
}

/// The same for an error of the library.
pub fn error(tool: Tool, error: Error) -> Reply {
    refusal(tool, error.into())
}
