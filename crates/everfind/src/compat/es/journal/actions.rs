//! ES's names for the kinds of change.

use everfind_core::changes::{Change, ChangeKind};

use crate::compat::es::columns::plain;
use crate::compat::es::error::{Error, Result};

/// For a file, and for a folder.
const ACTIONS: [[&str; 2]; 5] = [
    ["File Create", "Folder Create"],
    ["File Delete", "Folder Delete"],
    ["File Rename", "Folder Rename"],
    ["File Move", "Folder Move"],
    ["File Modify", "Folder Modify"],
];

/// The action that a word of `-action-filter` names.
pub fn named(name: &str) -> Result<&'static str> {
    let found = ACTIONS.as_flattened().iter().find(|action| plain(action) == plain(name));
    found.copied().ok_or_else(|| Error::bad_value("Unknown action", name))
}

/// A change, and the action that ES would list for it. A file that was renamed and written is two.
pub fn of(mut change: Change) -> impl Iterator<Item = (&'static str, Change)> {
    let [create, delete, rename, shift, modify] =
        ACTIONS.map(|names| names[usize::from(change.flags.is_folder())]);
    let action = match (change.kind, &change.from) {
        (ChangeKind::Created, _) => create,
        (ChangeKind::Deleted, _) => delete,
        (ChangeKind::Modified, _) => modify,
        (_, Some(from)) if from.split().0 != change.path.split().0 => shift,
        (ChangeKind::Renamed, _) => rename,
    };
    let first = (action, change.clone());
    change.from = None;
    [first].into_iter().chain(change.is_also_modified.then_some((modify, change)))
}
