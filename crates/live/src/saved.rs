//! Searches indexes as they were saved.

use everfind_index::{ROOT, Subtree, evaluate};
use everfind_query::{CancelToken, Error, Search, SearchSummary, Sink};

use crate::Live;

impl Live {
    /// Answers from the saved index of each scope that has its own. It starts no thread and does
    /// not look at the scopes on the disk, so the answer may be of any age.
    pub fn search_saved(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, Error> {
        let mut indexes: Vec<_> = self.store().load_others(&[]).map(|(index, ..)| index).collect();
        indexes.retain(|index| search.scopes.iter().any(|scope| scope.path == *index.root()));
        let sources =
            indexes.iter().map(|index| Subtree { index, folder: ROOT, scope: index.root() });
        evaluate(search, &sources.collect::<Vec<_>>(), cancel, sink)
    }
}
