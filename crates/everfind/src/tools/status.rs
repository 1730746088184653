//! The status tool. It gives no entry counts and no roots but the allowed ones, since the index is
//! shared and holds what this caller may not see.

use std::path::Path;

use everfind_core::escape::{clipped, shown};
use everfind_core::{CancelToken, Error, Everfind, Result};
use serde_json::{Value, json};

use super::budget::first;
use crate::render::json::{self, ErrorObject};

const MAX_LIST_BYTES: usize = 1200;
/// The default rules are many, and their first few give the idea.
const MAX_PRIVATE_BYTES: usize = 200;

/// The backend and the rules, and whether searches find `path`. `settings_error` is what the caller
/// already knows to be wrong with the settings, and `word` words the library's errors.
pub fn payload(
    everfind: &Everfind,
    path: Option<&Path>,
    settings_error: Option<&ErrorObject>,
    word: fn(Error) -> ErrorObject,
    cancel: &CancelToken,
) -> Value {
    let (mut payload, backend) = (json!({}), everfind.backend_status(cancel));
    let mut error = backend.error.clone().map(word);
    let settings = settings_error.cloned().map_or(Ok(()), Err);
    match path
        .map(|path| settings.clone().and_then(|()| everfind.diagnose(path, cancel).map_err(word)))
    {
        Some(Ok(diagnosis)) => payload["path"] = json!(diagnosis),
        Some(Err(other)) => error = error.or(Some(other)),
        None => {}
    }
    json::describe_backend(&backend, &mut payload);
    let mut notes = Vec::from_iter(backend.note);
    // Status always works: it is how an agent learns what is wrong with the settings.
    match settings.and_then(|()| describe_rules(everfind, cancel, &mut payload).map_err(word)) {
        Ok(on_roots) => {
            notes.extend(first(on_roots.into_iter().map(|it| word(it).message), MAX_LIST_BYTES))
        }
        Err(error) => notes.push(error.message),
    }
    if let Some(error) = error {
        payload["error"] = json!(error);
        notes.push(error.message);
    }
    notes.dedup();
    payload["notes"] = json!(notes);
    payload
}

/// Adds the roots and the rules. Returns why some roots cannot be searched.
fn describe_rules(
    everfind: &Everfind,
    cancel: &CancelToken,
    payload: &mut Value,
) -> Result<Vec<Error>> {
    let (policy, mut on_roots) = (everfind.policy()?, Vec::new());
    if let Some((roots, errors)) = everfind.roots(cancel)? {
        payload["allowedRoots"] =
            json!(first(roots.iter().map(|root| shown(root)), MAX_LIST_BYTES));
        on_roots = errors;
    }
    for (key, rules, bytes) in [
        ("deny", policy.deny_rules(), MAX_LIST_BYTES),
        ("private", policy.private_rules(), MAX_PRIVATE_BYTES),
        ("exclude", policy.exclude_rules(), MAX_LIST_BYTES),
    ] {
        payload[key] = json!(first(rules.iter().map(|rule| clipped(rule.as_bytes())), bytes));
    }
    Ok(on_roots)
}

/// The payload as `key: value` lines.
pub fn lines(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let said = fields
                .iter()
                .filter(|(_, value)| value.as_array().is_none_or(|list| !list.is_empty()));
            let line = |(key, value): (&String, &Value)| match value {
                Value::Object(_) => lines(value),
                _ => format!("{key}: {}", lines(value)),
            };
            said.map(line).collect::<Vec<_>>().join("\n")
        }
        Value::Array(items) => items.iter().map(lines).collect::<Vec<_>>().join(", "),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
