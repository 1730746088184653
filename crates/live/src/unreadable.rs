//! The folders that one process could not list, so that another with other rights can try them.

use everfind_fs::disk::{self, ScanError};
use everfind_fs::mounts::{self, MountKind};
use everfind_fs::paths;
use everfind_index::{ROOT, Subtree, evaluate};
use everfind_query::{
    CancelToken, Filter, Flags, Gap, PathRule, RawPath, Search, SearchSummary, Warning,
};

use crate::registry::Registry;
use crate::store::files::added_roots;

/// Makes an answer partial if a folder that it names as unreadable is not closed to the user: a read
/// error or a lack of descriptors hid its contents.
pub fn mark_read_errors(summary: &mut SearchSummary) {
    let is_error = |folder: &RawPath| {
        mounts::current().kind_at(folder) != MountKind::Remote
            && matches!(disk::try_list(folder), Ok(()) | Err(ScanError::Failed))
    };
    let has_error = summary.warnings.iter().any(|warning| match warning {
        Warning::Gap { kind: Gap::Unreadable, examples, .. } => examples.iter().any(is_error),
        _ => false,
    });
    if has_error {
        summary.add(Warning::ReadError);
    }
}

pub fn folders(registry: &Registry, scopes: &[RawPath], denied: &[PathRule]) -> Vec<RawPath> {
    let added = scopes.is_empty().then(|| added_roots(registry.store().folder()));
    let filter = Filter::Flags(Flags::UNREADABLE);
    let search = Search { filter, denied: denied.to_vec(), ..Search::default() };
    let (roots, table) = (registry.all(), mounts::current());
    let (mut folders, mut rows) = (Vec::new(), Vec::new());
    for scope in added.as_deref().unwrap_or(scopes) {
        if table.kind_at(scope) != MountKind::Remote
            && disk::stamp_of(scope).is_err_and(|error| error != ScanError::Gone)
        {
            folders.push(scope.clone());
        }
        for root in roots.iter().filter(|root| paths::overlap(root.path(), scope)) {
            let index = &root.index();
            let found = scope.below(root.path()).map_or(Some(ROOT), |rest| index.find(rest));
            let Some(folder) = found.filter(|&id| index.is_folder(id)) else { continue };
            let scope = if folder == ROOT { root.path() } else { scope };
            if index.flags(folder).contains(Flags::UNREADABLE) {
                folders.push(scope.clone());
            }
            // It fails only on a rule that the search itself has failed on.
            let source = Subtree { index, folder, scope };
            let _ = evaluate(&search, &[source], &CancelToken::default(), &mut rows);
        }
    }
    folders.extend(rows.into_iter().map(|row| row.path));
    folders
}
