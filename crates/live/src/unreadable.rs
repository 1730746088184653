//! The folders that one process could not list, so that another with other rights can try them.

use everfind_index::{ROOT, Subtree, evaluate};
use everfind_query::{
    CancelToken, Filter, Flags, Freshness, Gap, PathRule, RawPath, Search, SearchSummary, Warning,
};

use crate::{Live, added_roots};
use everfind_fs::disk::{self, Trouble};
use everfind_fs::mounts::{self, Kind};
use everfind_fs::paths;

/// Makes an answer partial if a folder that it names as unreadable is not closed to the user: a read
/// error or a lack of descriptors hid its contents.
pub fn mark_read_errors(summary: &mut SearchSummary) {
    let is_failure = |folder: &RawPath| {
        mounts::current().kind_at(folder) != Kind::Remote
            && matches!(disk::try_list(folder), Ok(()) | Err(Trouble::Failed))
    };
    let has_failure = summary.warnings.iter().any(|warning| match warning {
        Warning::Gap { kind: Gap::Unreadable, examples, .. } => examples.iter().any(is_failure),
        _ => false,
    });
    if has_failure {
        let note =
            "A folder could not be read because of an error, not its permissions; ask again.";
        summary.add(Warning::Other(note.into(), Freshness::Partial));
    }
}

impl Live {
    /// The unreadable folders at or below these scopes, or with none the added roots, as the last
    /// search of them left the indexes.
    pub fn unreadable(&self, scopes: &[RawPath], denied: &[PathRule]) -> Vec<RawPath> {
        let added = scopes.is_empty().then(|| added_roots(self.store().folder()));
        let filter = Filter::Flags(Flags::UNREADABLE);
        let search = Search { filter, denied: denied.to_vec(), ..Search::default() };
        let (roots, table) = (self.registry.all(), mounts::current());
        let (mut folders, mut rows) = (Vec::new(), Vec::new());
        for scope in added.as_deref().unwrap_or(scopes) {
            if table.kind_at(scope) != Kind::Remote
                && disk::stamp_of(scope).is_err_and(|trouble| trouble != Trouble::Gone)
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
}
