//! Folders on a drive that is not mounted, which only its saved index knows.

use std::path::{Path, PathBuf};
use std::time::Duration;

use everfind_query::{Anchor, GlobToken, Pattern, PatternKind};
use everfind_query::{
    Backend, Field, Filter, Property, RawPath, Row, Scope, Search, WaitLimits, Warning,
};

use super::named::{named_or, scope_at};
use crate::context::Context;
use crate::error::Result;

/// A misspelled scope in a folder that is still being indexed is refused after this long.
const LOAD_TIME: Duration = Duration::from_secs(2);

/// What the saved index of an unplugged drive says of a path.
#[derive(PartialEq)]
pub enum SavedEntry {
    Folder,
    File,
    Missing,
}

/// The folders that the caller named, on the disk or on an unplugged drive.
pub fn named_or_saved(context: Context, typed: &[PathBuf]) -> Result<Vec<Scope>> {
    named_or(context.resolver, typed, |missing| {
        // A mount point often goes with its drive, and takes the folders above it along.
        let missing = RawPath::from(missing);
        let mut folders = context.backends.index.added_roots();
        folders.retain(|root| root.below(&missing).is_some() && *root != missing);
        folders.push(missing);
        folders
            .retain(|folder| saved_entry(context, &folder.to_path()) == Some(SavedEntry::Folder));
        folders.into_iter().map(scope_at).collect()
    })
}

/// `None` unless the resolved `path` lies in an added folder whose drive is unplugged.
pub fn saved_entry(context: Context, path: &Path) -> Option<SavedEntry> {
    let raw = RawPath::from(path);
    let added = context.backends.index.added_roots();
    let root = added.into_iter().rfind(|root| raw.below(root).is_some())?;
    let is_root = raw == root;
    let scope = scope_at(if is_root { root } else { path.parent()?.into() });
    let is_child = Filter::Number(Property::Depth, 1..=1);
    let search = Search {
        wait_limits: WaitLimits::unchecked(LOAD_TIME),
        ..context.search(&[scope], Filter::All(vec![exactly(Field::Name, raw.name()), is_child]))
    };
    let mut rows = Vec::<Row>::new();
    let summary = context.backends.search(&search, context.cancel(), &mut rows).ok()?;
    let is_its_drive = |warning: &Warning| matches!(warning, Warning::Unplugged(drive, _) if raw.below(drive).is_some());
    summary.warnings.iter().any(is_its_drive).then(|| {
        match rows.iter().find(|row| row.path == raw) {
            _ if is_root => SavedEntry::Folder,
            Some(row) if row.flags.is_folder() => SavedEntry::Folder,
            Some(_) => SavedEntry::File,
            None => SavedEntry::Missing,
        }
    })
}

/// The condition that a name or a path is just this one.
pub fn exactly(field: Field, text: &[u8]) -> Filter {
    let token = |chunk: std::str::Utf8Chunk| {
        let valid = chunk.valid().replace(std::path::MAIN_SEPARATOR, "/");
        let valid = (!valid.is_empty()).then_some(GlobToken::Text(valid));
        valid.into_iter().chain((!chunk.invalid().is_empty()).then_some(GlobToken::Run))
    };
    let mut pattern = Pattern {
        case: true,
        diacritics: true,
        ..Pattern::literal(Anchor::Edge, "", Anchor::Edge)
    };
    if let PatternKind::Glob { tokens, .. } = &mut pattern.kind {
        *tokens = text.utf8_chunks().flat_map(token).collect();
    }
    Filter::Text(field, pattern)
}
