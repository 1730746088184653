//! The answer objects. Totals and warnings come first.

use std::borrow::Cow;

use everfind_core::{BackendStatus, Freshness, Row, Summary};
use serde::Serialize;
use serde_json::{Value, json};

use super::item::{Field, Item, date, item};
use super::names::{NameWriter, Names};

/// The answer to a search.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Found<'a> {
    pub total_count: u64,
    pub count_returned: usize,
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
    pub freshness: Freshness,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reclaimable_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<Duplicates>>,
    pub items: Vec<Item<'a>>,
}

/// A run of `count` items that have the same bytes.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Duplicates {
    pub count: usize,
    pub size: u64,
    pub reclaimable_bytes: u64,
}

/// The answer to a count.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counted<'a> {
    pub count: u64,
    pub freshness: Freshness,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reclaimable_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<Tally<'a>>>,
}

/// The matches that have one extension, or lie in one folder.
#[derive(Debug, Serialize)]
pub struct Tally<'a> {
    pub key: Cow<'a, str>,
    pub count: u64,
    pub bytes: u64,
}

/// The object for a page of rows. With `fields`, the items are objects instead of paths.
pub fn search<'a>(
    summary: &'a Summary,
    rows: &'a [Row],
    fields: &[Field],
    names: Names,
) -> Found<'a> {
    let mut writer = NameWriter::new(names);
    let items = rows.iter().map(|row| item(row, fields, &mut writer)).collect();
    let groups = summary.duplicates_in(rows).into_iter().map(|(group, rows)| Duplicates {
        count: rows.len(),
        size: group.size,
        reclaimable_bytes: group.reclaimable,
    });
    Found {
        total_count: summary.total,
        count_returned: rows.len(),
        truncated: summary.next_offset.is_some(),
        next_offset: summary.next_offset,
        freshness: summary.freshness,
        checked_at: summary.checked_at.and_then(date),
        warning: summary.guard_note.as_deref(),
        notes: writer.notes(&summary.notes),
        reclaimable_bytes: summary.reclaimable(),
        groups: summary.duplicates.is_some().then(|| groups.collect()),
        items,
    }
}

/// The object for a count and its groups.
pub fn count(summary: &Summary, names: Names) -> Counted<'_> {
    let mut writer = NameWriter::new(names);
    let groups = summary.groups.iter();
    let groups = groups
        .map(|g| Tally { key: writer.write(g.key.as_bytes()), count: g.count, bytes: g.bytes })
        .collect();
    Counted {
        count: summary.total,
        freshness: summary.freshness,
        checked_at: summary.checked_at.and_then(date),
        warning: summary.guard_note.as_deref(),
        notes: writer.notes(&summary.notes),
        reclaimable_bytes: summary.reclaimable(),
        groups: summary.grouping.and(Some(groups)),
    }
}

/// Adds who answers.
pub fn describe_backend(backend: &BackendStatus, status: &mut Value) {
    status["backend"] = backend.name.into();
    status["everythingInstalled"] = backend.is_everything_installed.into();
    status["everythingRunning"] = backend.everything.is_some().into();
    status["esCliAvailable"] = backend.has_es.into();
    status["httpAvailable"] = false.into();
    match &backend.everything {
        _ if backend.name == "index" => status["dbLoaded"] = true.into(),
        None => {}
        Some(everything) => {
            status["dbLoaded"] = everything.loaded.into();
            status["version"] = everything.version.to_string().into();
            everything.machine.iter().for_each(|name| status["targetMachine"] = json!(name));
            everything.fast_sorts.iter().for_each(|sorts| status["fastSorts"] = json!(sorts));
        }
    }
}
