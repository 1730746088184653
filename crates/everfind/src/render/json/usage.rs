//! The object of `du --json`.

use std::borrow::Cow;

use everfind_core::{DiskUsage, Freshness};
use serde::Serialize;

use super::item::date;
use super::names::{NameWriter, Names};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage<'a> {
    bytes: u64,
    freshness: Freshness,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked_at: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<&'a str>,
    items: Vec<Child<'a>>,
}

#[derive(Debug, Serialize)]
struct Child<'a> {
    path: Cow<'a, str>,
    bytes: u64,
}

pub fn usage(DiskUsage { bytes, children, summary, .. }: &DiskUsage) -> Usage<'_> {
    let mut writer = NameWriter::new(Names::Exact);
    let items = children.iter().map(|row| Child {
        path: writer.write(row.path.as_bytes()),
        bytes: row.size.unwrap_or_default(),
    });
    Usage {
        items: items.collect(),
        bytes: *bytes,
        freshness: summary.freshness,
        checked_at: summary.checked_at.and_then(date),
        notes: writer.notes(&summary.notes),
    }
}
