//! Folders on a drive that is not mounted, which only its saved index knows.

use std::path::{Path, PathBuf};
use std::time::Duration;

use everfind_query::{Backend, Field, Filter, Property, RawPath, Row, WaitLimits, Warning};
use everfind_query::{Scope, Search};

use super::{Scopes, exactly, scope};
use crate::service::{Failure, Service};

/// A misspelled scope in a folder that is still being indexed is refused after this long.
const LOAD_TIME: Duration = Duration::from_secs(2);

/// What the saved index of an unplugged drive says of a path.
pub enum SavedEntry {
    Folder,
    File,
    Missing,
}

impl Service {
    /// The folders that the caller named, on the disk or on an unplugged drive.
    pub(in crate::service) fn named_scopes(
        &self,
        typed: &[PathBuf],
        scopes: &Scopes,
    ) -> Result<Vec<Scope>, Failure> {
        scopes.named_or(typed, |missing| {
            // A mount point often goes with its drive, and takes the folders above it along.
            let missing = RawPath::from(missing);
            let mut folders = self.backends.added_roots();
            folders.retain(|root| root.below(&missing).is_some() && *root != missing);
            folders.push(missing);
            let is_saved = |folder: &RawPath| {
                matches!(self.saved_entry(&folder.to_path(), scopes), Some(SavedEntry::Folder))
            };
            folders.into_iter().filter(is_saved).map(scope).collect()
        })
    }

    /// `None` unless the resolved `path` lies in an added folder whose drive is unplugged.
    pub(in crate::service) fn saved_entry(
        &self,
        path: &Path,
        scopes: &Scopes,
    ) -> Option<SavedEntry> {
        let (raw, settings) = (RawPath::from(path), scopes.settings);
        let root =
            self.backends.added_roots().into_iter().rfind(|root| raw.below(root).is_some())?;
        let is_root = raw == root;
        let is_child = Filter::Number(Property::Depth, 1..=1);
        let search = Search {
            scopes: vec![scope(if is_root { root } else { path.parent()?.into() })],
            denied: settings.denied.clone(),
            excluded: settings.excluded.clone(),
            filter: Filter::All(vec![exactly(Field::Name, raw.name()), is_child]),
            wait_limits: WaitLimits { indexing: Some(LOAD_TIME), checking: Duration::ZERO },
            ..Search::default()
        };
        let mut rows = Vec::<Row>::new();
        let summary = self.backends.search(&search, scopes.cancel, &mut rows).ok()?;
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
}
