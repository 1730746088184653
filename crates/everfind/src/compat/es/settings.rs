//! What a command line asks for.

use std::path::PathBuf;
use std::time::Duration;

use everfind_core::language::Modifiers;
use everfind_core::{Filter, SortKey};

use super::columns::Columns;
use super::folders::Folder;
use super::formats::Formats;
use super::journal::Selection;
use super::layout::Layout;

#[derive(Default)]
pub struct Settings {
    pub action: Action,
    pub instance: String,
    pub timeout: Option<Duration>,

    pub search: Vec<Word>,
    /// What every term of the search has.
    pub modifiers: Modifiers,
    pub folders: Vec<Folder>,
    pub conditions: Vec<Filter>,
    /// The most matches. Unlike `max_rows`, it counts from before the offset.
    pub count: Option<u64>,
    pub offset: u64,
    pub max_rows: Option<u64>,
    pub sort: SortKey,
    /// The sort by path takes in the name, so a folder's files do not come before its subfolders'.
    pub sorts_whole_paths: bool,
    pub descending: Option<bool>,
    /// The keys that break ties, and whether each descends.
    pub further_sorts: Vec<(SortKey, Option<bool>)>,
    pub prints_count: bool,
    pub prints_size: bool,
    pub fails_if_none: bool,
    pub helps_if_empty: bool,
    pub hides_if_empty: bool,
    pub journal: Selection,

    pub layout: Layout,
    pub columns: Columns,
    pub formats: Formats,
    pub header: Option<bool>,
    pub footer: bool,
    pub quotes: Option<bool>,
    /// A folder's path ends in a separator.
    pub marks_folders: Option<bool>,
    pub row_end: Option<&'static str>,
    pub highlights: bool,
    /// A Windows console attribute.
    pub highlight_colour: Option<u8>,
    /// One that only has a meaning in a Windows console.
    pub console_switch: Option<String>,

    pub export_file: Option<PathBuf>,
    pub error_file: Option<PathBuf>,
    pub code_page: Option<u32>,
    pub byte_order_mark: bool,
}

#[derive(Default)]
pub enum Action {
    #[default]
    Search,
    FolderSize(PathBuf),
    Journal,
    JournalId,
    JournalPosition,
    ListProperties,
    EverythingVersion,
    Version,
    Help,
}

/// A part of the search.
pub enum Word {
    /// In the query language.
    Text(String),
    Regex(String),
}

impl Settings {
    /// Whether nothing narrows the search or sums it up.
    pub fn is_empty(&self) -> bool {
        (self.search.is_empty() && self.folders.is_empty() && self.conditions.is_empty())
            && self.count.or(self.max_rows).is_none()
            && !self.prints_sum()
    }

    /// Whether one number is printed in place of the rows.
    pub fn prints_sum(&self) -> bool {
        self.prints_count || self.prints_size
    }

    /// Whether the order is none of the library's, so that all the matches are sorted here.
    pub fn has_own_order(&self) -> bool {
        self.sorts_whole_paths || !self.further_sorts.is_empty()
    }

    pub fn has_header(&self) -> bool {
        match self.layout {
            Layout::Csv | Layout::Tsv | Layout::Efu => self.header != Some(false),
            Layout::Columns | Layout::Unformatted | Layout::Txt => self.header == Some(true),
            Layout::Json | Layout::M3u | Layout::M3u8 => false,
        }
    }

    pub fn has_footer(&self) -> bool {
        self.footer && (self.layout.is_columns() || self.layout == Layout::Txt)
    }

    /// What ends a line that is no row, such as a count.
    pub fn line_end(&self) -> &'static str {
        if cfg!(windows) || self.row_end == Some("\r\n") { "\r\n" } else { "\n" }
    }
}
