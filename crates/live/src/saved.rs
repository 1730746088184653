//! Searches indexes as they were saved.

use everfind_index::{ROOT, Source, evaluate};
use everfind_query::{Error, Hits, Search, Sink, Stop};

use crate::Live;

impl Live {
    /// Answers from the saved index of each scope that has its own. It starts no thread and does
    /// not look at the scopes on the disk, so the answer may be of any age.
    pub fn search_saved(
        &self,
        search: &Search,
        stop: &Stop,
        sink: &mut dyn Sink,
    ) -> Result<Hits, Error> {
        let mut indexes: Vec<_> = self.store().load_others(&[]).map(|(index, ..)| index).collect();
        indexes.retain(|index| search.scopes.iter().any(|scope| scope.path == *index.root()));
        let sources =
            indexes.iter().map(|index| Source { index, folder: ROOT, scope: index.root() });
        evaluate(search, &sources.collect::<Vec<_>>(), stop, sink)
    }
}
