//! Asks for files to be added to the content index, and says which must stay out of it.

use everfind_live::ContentUpdate;
use everfind_query::{
    Backend, CancelToken, Capabilities, CheckPolicy, Error as BackendError, Filter, Flags,
    PathRule, RawPath, Row, Search, SearchSummary, Sink,
};

use crate::context::Context;
use crate::error::Result;
use crate::files::private_files_under;
use crate::policy::copies;

/// A backend that has the content index built for a search whose answer says that this would pay.
pub struct Indexing<'a> {
    pub context: Context<'a>,
    pub backend: &'a dyn Backend,
}

impl Backend for Indexing<'_> {
    fn capabilities(&self) -> Capabilities {
        self.backend.capabilities()
    }

    fn search(
        &self,
        search: &Search,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<SearchSummary, BackendError> {
        let summary = self.backend.search(search, cancel, sink)?;
        if summary.wants_content_index {
            // The answer does not depend on it, and the next search asks again.
            let _ = update(self.context, search, false);
        }
        Ok(summary)
    }
}

/// Adds the matches of `search`, less all that any caller is denied or may not read. Unless it
/// `is_awaited`, that is done in the background. Says whether there was room for all.
pub fn update(context: Context, search: &Search, is_awaited: bool) -> Result<bool> {
    let (resolver, index) = (context.resolver, &context.backends.index);
    let as_of = everfind_fs::system::now();
    let extracts_documents = search.contents.as_ref().is_none_or(|query| query.decodes);
    let mut search = Search {
        wait_limits: search.wait_limits,
        ..context.search(&search.scopes, search.filter.clone())
    };
    let (rules, denied) = resolver.policy.strictest_rules(resolver.environment)?;
    let private = private_files_under(rules, context, index, &search)?;
    let mut rows = Vec::<Row>::new();
    let copies = Search { filter: copies::filter(), ..search.clone() };
    index.search(&copies, context.cancel(), &mut rows)?;
    let private = private.filter(rows.iter().map(|row| &row.path));
    let forbidden = Filter::Any(denied.iter().map(PathRule::covered).chain([private]).collect());
    if !is_awaited {
        // The files were just listed, and each is compared with the disk as it is read.
        search.wait_limits.check = CheckPolicy::Never;
    }
    let settings = resolver.policy.content_settings();
    let update =
        ContentUpdate { search, forbidden, as_of, extracts_documents, settings, is_awaited };
    Ok(index.index_contents(update, context.cancel())?)
}

/// Matches everything, and has the index bring the ignored flag up to date, which it does only for a
/// search that tests it.
pub fn ignored_or_not() -> Filter {
    let ignored = Filter::Flags(Flags::IGNORED);
    Filter::Any(vec![ignored.clone(), !ignored])
}

/// Says why some or all of a folder did not get into the content index, if it did not.
pub fn note(folder: &RawPath, has_room: bool) -> Option<String> {
    let cause = if !cfg!(unix) {
        "There is no content index on Windows"
    } else if everfind_fs::mounts::remote_mount(&folder.to_path()).is_some() {
        "A network or FUSE mount gets no content index"
    } else if !has_room {
        "The content index has reached `content_index_mb` of config.toml"
    } else {
        return None;
    };
    Some(format!("{cause}; searches read the files that are in none, which is slower."))
}
