//! The columns: their names, and which of them a layout shows.

use std::collections::BTreeMap;

use everfind_core::SortKey;

use super::error::{Error, Result};
use super::layout::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    Attributes,
    Accessed,
    Created,
    Modified,
    Extension,
    FullPath,
    Name,
    /// The folder that holds the entry.
    Path,
    Size,
    /// A file list's attributes when they were not asked for: only whether it is a folder.
    Kind,
    JournalId,
    ChangeId,
    Changed,
    Action,
    /// Where a renamed entry is now.
    NewPath,
}

use Column::*;

/// Each column that a switch can name, and those names without their dashes.
const NAMES: [(Column, &[&str]); 9] = [
    (Attributes, &["attributes", "attribs", "attrib", "attr"]),
    (Accessed, &["dateaccessed", "da"]),
    (Created, &["datecreated", "dc"]),
    (Modified, &["datemodified", "dm", "date"]),
    (Extension, &["extension", "ext"]),
    (
        FullPath,
        &["fullpathandname", "fullpath", "pathandname", "pathname", "filenamecolumn", "filename"],
    ),
    (Name, &["name", "basename"]),
    (Path, &["path", "pathcolumn", "pathpart", "pp", "location", "loc"]),
    (Size, &["size", "sz"]),
];

/// The columns of a change, in their usual order, and their names.
const OF_CHANGES: [(Column, &[&str]); 6] = [
    (JournalId, &["journalid"]),
    (ChangeId, &["changeid"]),
    (Changed, &["datechanged"]),
    (Action, &["action", "type"]),
    (FullPath, &[]),
    (NewPath, &["newfilename"]),
];

/// How the names start of Everything's own properties that ES's help lists, and of those that would
/// otherwise be taken for attribute letters.
const FOREIGN: [&str; 17] = [
    "filelistfilename",
    "filelistname",
    "runcount",
    "daterun",
    "daterecentlychanged",
    "recentchange",
    "album",
    "alignment",
    "allocation",
    "alternate",
    "altitude",
    "aperture",
    "artist",
    "aspect",
    "audio",
    "author",
    "available",
];

/// The columns of a file list, in its order.
const FILE_LIST: [Column; 5] = [FullPath, Size, Modified, Created, Attributes];

impl Column {
    pub fn named(name: &str) -> Option<Column> {
        let name = plain(name);
        let mut all = NAMES.iter().chain(&OF_CHANGES);
        all.find(|(_, names)| names.contains(&&*name)).map(|(column, _)| *column)
    }

    pub fn titles() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(column, _)| column.title())
    }

    /// In JSON, the key is this in snake case.
    pub fn title(self) -> &'static str {
        match self {
            Attributes | Kind => "Attributes",
            Accessed => "Date Accessed",
            Created => "Date Created",
            Modified => "Date Modified",
            Extension => "Extension",
            FullPath => "Filename",
            Name => "Name",
            Path => "Path",
            Size => "Size",
            JournalId => "Journal ID",
            ChangeId => "Change ID",
            Changed => "Date Changed",
            Action => "Action",
            NewPath => "New Filename",
        }
    }

    pub fn sort_key(self) -> Option<SortKey> {
        Some(match self {
            Attributes => SortKey::Attributes,
            Accessed => SortKey::Accessed,
            Created => SortKey::Created,
            Modified => SortKey::Modified,
            Extension => SortKey::Extension,
            FullPath | Path => SortKey::Path,
            Name => SortKey::Name,
            Size => SortKey::Size,
            _ => return None,
        })
    }

    pub fn is_right_aligned(self) -> bool {
        matches!(self, Size | JournalId | ChangeId)
    }

    fn usual_width(self) -> usize {
        match self {
            Attributes | Kind | Extension | ChangeId => 4,
            Accessed | Created | Modified | Changed => 19,
            FullPath | Path | NewPath => 47,
            Name => 30,
            Size => 14,
            JournalId => 18,
            Action => 13,
        }
    }
}

/// Whether `name` is a property that only Everything has.
pub fn is_foreign(name: &str) -> bool {
    let name = plain(name);
    name == "rc" || FOREIGN.iter().any(|start| name.starts_with(start))
}

/// A name as ES compares it, with no case and no separators.
pub fn plain(name: &str) -> String {
    name.replace(['-', '_', ' '], "").to_ascii_lowercase()
}

/// What the switches say of the columns.
#[derive(Default)]
pub struct Columns {
    chosen: Vec<Column>,
    /// These are not added by default either.
    removed: Vec<Column>,
    pub widths: BTreeMap<Column, usize>,
    /// Windows console attributes.
    pub colours: BTreeMap<Column, u8>,
}

impl Columns {
    /// Puts a column last.
    pub fn add(&mut self, column: Column) {
        self.chosen.retain(|it| *it != column);
        self.chosen.push(column);
    }

    pub fn remove(&mut self, column: Column) {
        self.chosen.retain(|it| *it != column);
        self.removed.push(column);
    }

    pub fn clear(&mut self) {
        self.chosen.clear();
    }

    pub fn width(&self, column: Column) -> usize {
        self.widths.get(&column).copied().unwrap_or(column.usual_width())
    }

    /// The columns of a search, in order.
    pub fn shown(&self, layout: Layout) -> Result<Vec<Column>> {
        self.check(&NAMES, "has that only for a change; add -journal")?;
        let mut shown = self.chosen.clone();
        match layout {
            Layout::Txt | Layout::M3u | Layout::M3u8 => return Ok(vec![FullPath]),
            Layout::Efu => shown.retain(|column| !matches!(column, Name | Path)),
            _ => {}
        }
        let has_name = shown.iter().any(|column| matches!(column, FullPath | Name | Path));
        if !has_name && !self.removed.contains(&FullPath) {
            shown.insert(if layout.is_columns() { shown.len() } else { 0 }, FullPath);
        }
        if layout == Layout::Efu {
            self.complete_file_list(&mut shown);
        }
        Ok(shown)
    }

    /// The columns of a list of changes. Whoever names the action has chosen them all.
    pub fn shown_of_changes(&self) -> Result<Vec<Column>> {
        self.check(&OF_CHANGES, "does not keep that for a change")?;
        let usual = OF_CHANGES.iter().map(|it| it.0).filter(|it| !self.removed.contains(it));
        Ok(if self.chosen.contains(&Action) { self.chosen.clone() } else { usual.collect() })
    }

    fn check(&self, known: &[(Column, &[&str])], reason: &'static str) -> Result<()> {
        match self.chosen.iter().find(|column| known.iter().all(|it| it.0 != **column)) {
            Some(column) => {
                Err(Error::Unsupported(format!("The column {}", column.title()), reason))
            }
            None => Ok(()),
        }
    }

    /// The order that was asked for stands if it has the size and the date.
    fn complete_file_list(&self, shown: &mut Vec<Column>) {
        let is_missing =
            |column: &Column| !self.chosen.contains(column) && !self.removed.contains(column);
        let place = |column: &Column| FILE_LIST.iter().position(|it| it == column);
        let missing = Vec::from_iter([Size, Modified].into_iter().filter(is_missing));
        if !missing.is_empty() {
            shown.extend(missing);
            shown.sort_by_key(|column| place(column).unwrap_or(FILE_LIST.len()));
        }
        if is_missing(&Attributes) {
            let last = shown.iter().rposition(|column| place(column).is_some());
            shown.insert(last.map_or(0, |at| at + 1), Kind);
        }
    }
}
