//! The object for an answer about changes.

use std::borrow::Cow;
use std::ops::Not;

use everfind_core::Freshness;
use everfind_core::changes::{Change, ChangeKind, Changes};
use serde::Serialize;

use super::item::date;
use super::names::{NameWriter, Names};

/// The answer.
#[derive(Debug, Serialize)]
pub struct Changed<'a> {
    pub cursor: String,
    pub reset: bool,
    pub truncated: bool,
    pub freshness: Freshness,
    pub notes: Vec<Cow<'a, str>>,
    pub items: Vec<ChangeItem<'a>>,
}

/// What became of one path.
#[derive(Debug, Serialize)]
pub struct ChangeItem<'a> {
    kind: ChangeKind,
    path: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Cow<'a, str>>,
    time: Option<String>,
    #[serde(skip_serializing_if = "<&bool>::not")]
    approximate: bool,
    #[serde(skip_serializing_if = "<&bool>::not")]
    modified: bool,
    #[serde(skip_serializing_if = "<&bool>::not")]
    folder: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    entries: Option<u64>,
}

pub fn changes(changes: &Changes, names: Names) -> Changed<'_> {
    let mut writer = NameWriter::new(names);
    let items = changes.items.iter().map(|change| item(change, &mut writer)).collect();
    let notes = writer.notes(&changes.notes).into_iter().map(Cow::from);
    Changed {
        cursor: changes.cursor.to_string(),
        reset: changes.reset,
        truncated: changes.truncated,
        freshness: changes.freshness,
        notes: notes.chain(changes.note_on_rest().map(Cow::from)).collect(),
        items,
    }
}

fn item<'a>(change: &'a Change, writer: &mut NameWriter) -> ChangeItem<'a> {
    ChangeItem {
        kind: change.kind,
        path: writer.write(change.path.as_bytes()),
        from: change.from.as_ref().map(|from| writer.write(from.as_bytes())),
        time: date(change.time),
        approximate: change.is_approximate,
        modified: change.is_also_modified,
        folder: change.flags.is_folder(),
        entries: (change.entries > 0).then_some(change.entries),
    }
}
