//! The status tool. It gives no entry counts and no roots but the allowed ones, since the index is
//! shared and holds what this caller may not see.

use std::path::Path;

use everfind_query::{CancelToken, PathRule};
use serde_json::{Value, json};

use super::{Reply, mew};
use crate::display::json;
use crate::escape::{clipped, shown};
use crate::service::{Failure, Service};

const MAX_LIST_BYTES: usize = 1200;
/// The default rules are many, and their first few give the idea.
const MAX_PRIVATE_BYTES: usize = 200;

/// The backend and the rules, and the whereabouts of `path`.
pub fn reply(service: &Service, path: Option<&Path>, cancel: &CancelToken) -> Reply {
    let mut payload = json!({});
    let mut notes = Vec::new();
    let mut fault = service.check_backend_variables().err();
    match path.map(|path| service.whereabouts(path, cancel)) {
        Some(Ok(found)) => payload["path"] = json!(found),
        Some(Err(failure)) => fault = fault.or(Some(failure)),
        None => {}
    }
    notes.extend(json::describe_backend(&service.backends().report(cancel), &mut payload));
    // Status always works: it is how an agent learns what is wrong with the settings.
    if let Err(failure) = describe_rules(service, cancel, &mut payload, &mut notes) {
        notes.push(failure.to_string());
    }
    if let Some(fault) = &fault {
        payload["error"] = json::failure(fault)["error"].take();
        notes.push(fault.to_string());
    }
    notes.dedup();
    payload["notes"] = json!(notes);
    if service.is_mew() { mew::both(payload) } else { Reply::new(lines(&payload), payload) }
}

fn describe_rules(
    service: &Service,
    cancel: &CancelToken,
    payload: &mut Value,
    notes: &mut Vec<String>,
) -> Result<(), Failure> {
    let settings = service.settings()?;
    if let Some(roots) = service.allowed_roots(cancel)? {
        payload["allowedRoots"] = json!(first(roots.paths.iter().map(|root| shown(root))));
        notes.extend(first(roots.faults.into_iter()));
    }
    let written =
        |rules: &[PathRule]| first(rules.iter().map(|rule| clipped(rule.written.as_bytes())));
    payload["deny"] = json!(written(&settings.denied));
    let private = settings.private_rules().into_iter().map(|rule| clipped(rule.as_bytes()));
    payload["private"] =
        json!(super::reply::first(private.collect::<Vec<_>>().into_iter(), MAX_PRIVATE_BYTES));
    payload["exclude"] = json!(written(&settings.excluded));
    Ok(())
}

fn first(items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    super::reply::first(items, MAX_LIST_BYTES)
}

/// The payload as `key: value` lines.
fn lines(value: &Value) -> String {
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
