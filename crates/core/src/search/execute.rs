//! Runs a search on its backend, and on the disk for what that backend cannot do.

use everfind_everything::{is_foreign_content, is_unknown_function};
use everfind_query::{
    Backend, Columns, Dupes, Filter, Flags, RequiredText, Row, Search, SearchSummary, Sink, Warning,
};

use crate::content_index::Indexing;
use crate::context::Context;
use crate::duplicates;
use crate::error::{Error, Result};
use crate::files::{FileAccess, private_files};
use crate::held::Held;
use crate::policy::copies;
use crate::prepare::narrowed;
use crate::verify::{self, Disk};

pub fn execute(context: Context, search: &Search, sink: &mut dyn Sink) -> Result<SearchSummary> {
    let (cancel, needed) = (context.cancel(), search.columns() & Columns::DISK);
    if search.usage.is_some() {
        // Neither Everything nor a file list knows blocks or hard links.
        return match context.file_list {
            Some(_) => Err(Error::NoUsageInFileList),
            None => Ok(context.backends.index.search(search, cancel, sink)?),
        };
    }
    if search.dupes.contains(Dupes::CONTENT) && context.file_list.is_none() {
        return compare_contents(context, search, sink);
    }
    if let Some(list) = context.file_list {
        return list.search_by(search, sink, |index, search, sink| match needed {
            _ if needed.is_empty() => Ok(index.search(search, cancel, sink)?),
            _ if needed.contains(Columns::CONTENTS) => Err(Error::NoContentsInFileList),
            _ => verify::search(index, search, None, cancel, sink),
        });
    }
    let may_read_contents = context.profile.everything.reads_contents;
    if !may_read_contents && search.filter.contains(&is_foreign_content) {
        return Err(Error::ForeignContent);
    }
    let route = context.backends.route(search, cancel)?;
    let backend = &Indexing { context, backend: route.backend() };
    let capabilities = backend.capabilities();
    if capabilities.columns.contains(needed)
        && (may_read_contents || !needed.contains(Columns::CONTENTS))
    {
        return match capabilities.foreign_terms && may_open_files(search) {
            true => search_without_private_files(context, backend, search, sink),
            false => Ok(backend.search(search, cancel, sink)?),
        };
    }
    let access = match needed.contains(Columns::CONTENTS) {
        true => FileAccess::new(context, backend, search)?,
        false => FileAccess::for_times(context),
    };
    let mut search = search.clone();
    let own = || {
        let mut query =
            context.resolver.policy.content_query(RequiredText::of_filter(&search.filter))?;
        query.is_ascii = !search.filter.contains(&verify::names_more_than_ascii);
        query.except = access.reader().private_link_targets();
        Some(query)
    };
    search.contents = search.contents.clone().or_else(own);
    verify::search(backend, &search, Some(disk(context, access)), cancel, sink)
}

fn disk<'a>(context: Context, access: FileAccess<'a>) -> Disk<'a> {
    let budget = context.resolver.policy.limits().disk_files;
    Disk { access, budget: budget.filter(|_| context.profile.applies_limits) }
}

fn compare_contents(
    context: Context,
    search: &Search,
    sink: &mut dyn Sink,
) -> Result<SearchSummary> {
    let mut held = Held::new(sink);
    let listed = execute(context, &duplicates::candidates(search), &mut held)?;
    let disk = disk(context, FileAccess::new(context, context.backend(), search)?);
    duplicates::search(search, (held.rows, listed), disk, context.cancel(), sink)
}

/// Has the backend read the files, less the private ones and the links that may lead to them.
fn search_without_private_files(
    context: Context,
    backend: &dyn Backend,
    search: &Search,
    sink: &mut dyn Sink,
) -> Result<SearchSummary> {
    let Some(private) = private_files(context, backend, search)? else {
        return Ok(backend.search(search, context.cancel(), sink)?);
    };
    let opens_relatives = |part: &Filter| {
        matches!(part, Filter::Related(_, inner)
            if inner.contains(&|it| is_foreign_content(it) || is_unknown_function(it)))
    };
    if search.filter.contains(&opens_relatives) {
        return Err(Error::RelatedContent);
    }
    let copies = context.search(&search.scopes, copies::filter());
    let copies = Search { wait_limits: search.wait_limits, ..copies };
    let mut rows = Vec::<Row>::new();
    backend.search(&copies, context.cancel(), &mut rows)?;
    let readable = [!private.filter(rows.iter().map(|row| &row.path)), !Filter::Flags(Flags::LINK)];
    let search = Search { filter: narrowed(search.filter.clone(), &readable), ..search.clone() };
    let mut summary = backend.search(&search, context.cancel(), sink)?;
    if summary.total == 0 {
        summary.add(Warning::PrivateNotSearched);
    }
    Ok(summary)
}

/// Whether Everything may open files to answer. It has functions that we do not know, such as
/// `sha256:`, and gets those unless there are deny rules.
fn may_open_files(search: &Search) -> bool {
    search.filter.columns().contains(Columns::CONTENTS)
        || search.filter.contains(&is_foreign_content)
        || (search.denied.is_empty() && search.filter.contains(&is_unknown_function))
}
