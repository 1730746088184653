//! A request that has been checked and planned, and the running of it.

use std::sync::Arc;

use everfind_query::escape::clipped;
use everfind_query::language::Syntax;
use everfind_query::{
    CancelToken, Columns, Dupes, Filter, Freshness, Group, Grouping, Measure, RawPath, Search,
    Sink, Sort,
};

use super::{page, plan};
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::instance::Instance;
use crate::policy::Policy;
use crate::prepare::{PreparedQuery, Preparer, narrowed};
use crate::request::Request;
use crate::scope::{self, Selection};
use crate::suggest;
use crate::summary::{Summary, describe};

/// Unknown functions that the notes name.
const MAX_UNKNOWN_FUNCTIONS: usize = 3;

/// A search whose scopes and query have been resolved, from [`Everfind::prepare`](crate::Everfind::prepare).
pub struct PreparedSearch {
    pub(super) instance: Arc<Instance>,
    pub(super) policy: Arc<Policy>,
    pub(super) cancel: CancelToken,
    pub(super) request: Request,
    selection: Selection,
    prepared: PreparedQuery,
    pub(super) search: Search,
}

impl PreparedSearch {
    pub(crate) fn new(
        instance: Arc<Instance>,
        mut request: Request,
        cancel: &CancelToken,
    ) -> Result<PreparedSearch> {
        let policy = instance.policy()?;
        let cancel = match instance.profile.applies_limits {
            true => cancel.within(policy.limits().timeout),
            false => cancel.clone(),
        };
        let context = instance.context(&policy, &cancel);
        let selection = scope::select(context, &request)?;
        context.backends.check_variables()?;

        request.conditions.extend(selection.guard.iter().map(|(condition, _)| condition.clone()));
        let preparer = preparer(context, &request, &selection);
        let mut prepared = match request.syntax.take() {
            Some(syntax) => preparer.resolve(syntax),
            None => preparer.prepare(&request.query),
        }?;
        let filter = narrowed(std::mem::take(&mut prepared.query.filter), &request.conditions);
        let search = Search {
            wait_limits: prepared.wait_limits,
            ..context.search(&selection.scopes, filter)
        };
        let search = plan::plan(context, &request, &prepared.query, search);
        Ok(PreparedSearch { instance, policy, cancel, request, selection, prepared, search })
    }

    /// Has it measure the first of its scopes, in place of matching.
    pub(super) fn measuring(mut self, measure: Measure) -> PreparedSearch {
        self.search.scopes.truncate(1);
        self.search.usage = Some(measure);
        self
    }

    /// The folders that will be searched. None means all that the backend has.
    pub fn scopes(&self) -> impl Iterator<Item = &RawPath> {
        self.search.scopes.iter().map(|scope| &scope.path)
    }

    /// The query as it was parsed.
    pub fn syntax(&self) -> &Syntax {
        &self.prepared.syntax
    }

    /// What must match, as for a [`Highlighter`](crate::Highlighter).
    pub fn filter(&self) -> &Filter {
        &self.search.filter
    }

    /// The order of the rows.
    pub fn sort(&self) -> &Sort {
        &self.search.sort
    }

    /// Whether it opens files or looks at each one, and so is costly to repeat.
    pub fn reads_disk(&self) -> bool {
        self.search.reads_disk()
    }

    /// Whether its rows come in [groups of equal files](Summary::duplicates).
    pub fn groups_duplicates(&self) -> bool {
        self.search.dupes & (Dupes::CONTENT | Dupes::UNIQUE) == Dupes::CONTENT
    }

    /// Where the query may not mean what its writer did, as sentences that are safe to show: a
    /// reading that was guessed from the names in scope, or a term that is probably a mistake. A
    /// caller that acts on the matches should not go on unless there are none.
    pub fn doubts(&self) -> Vec<String> {
        let query = &self.prepared.query;
        query.notes.iter().chain(&query.guesses).cloned().chain(self.unknown_functions()).collect()
    }

    fn unknown_functions(&self) -> impl Iterator<Item = String> {
        self.prepared.query.unknown_functions.iter().take(MAX_UNKNOWN_FUNCTIONS).map(|word| {
            let word = clipped(word.as_bytes());
            format!("Unknown function `{word}:`; it was searched as literal text.")
        })
    }

    /// Gives the rows of the page to `sink`, in order and on this thread, and returns the summary.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<Summary> {
        let PreparedSearch { request, selection, search, .. } = self;
        let context = self.context();
        let all_times = request.all_times
            || (request.details && search.sort.key.columns().intersects(Columns::DISK));
        let (found, next_offset) = page::fetch(context, search, all_times, sink)?;
        let mut summary = Summary {
            total: found.total,
            offset: search.page.offset,
            next_offset,
            freshness: if self.misses_a_root() { Freshness::Partial } else { found.freshness },
            checked_at: found.checked_at,
            notes: describe(&found.warnings),
            warnings: found.warnings,
            guard_note: selection.guard.as_ref().map(|(_, note)| note.clone()),
            grouping: search.grouping,
            groups: largest_first(found.groups, search.grouping),
            facets: found.facets,
            duplicates: found.duplicates,
            scopes: self.scopes().cloned().collect(),
            sort: search.sort.clone(),
            ruled_out: found.ruled_out,
        };
        let notes = match summary.ruled_out {
            0 => self.notes(context, &summary),
            more => {
                self.notes(context, &Summary { total: summary.total + more, ..summary.clone() })
            }
        };
        summary.notes.extend(notes);
        Ok(summary)
    }

    pub(crate) fn context(&self) -> Context<'_> {
        self.instance.context(&self.policy, &self.cancel)
    }

    pub(crate) fn search(&self) -> &Search {
        &self.search
    }

    pub(crate) fn misses_a_root(&self) -> bool {
        self.selection.skipped.iter().any(|error| error.kind() == ErrorKind::Scope)
    }

    /// What to say of the scopes and the query as they were written.
    pub(crate) fn notes_on_request(&self, is_empty: bool) -> Vec<String> {
        let (selection, prepared) = (&self.selection, &self.prepared);
        let skipped = selection.skipped.iter().map(|error| format!("Not searched: {error}."));
        let mut notes: Vec<_> = skipped.chain(prepared.query.notes.iter().cloned()).collect();
        if is_empty || self.instance.profile.suggests {
            notes.extend(self.unknown_functions());
        }
        notes
    }

    /// What to say besides the warnings.
    fn notes(&self, context: Context, summary: &Summary) -> Vec<String> {
        let PreparedSearch { request, selection, prepared, search, .. } = self;
        let (is_empty, suggests) = (summary.total == 0, context.profile.suggests);
        let mut notes = self.notes_on_request(is_empty);
        notes.extend(context.backends.note_on_distrust());
        if suggests {
            let preparer = preparer(context, request, selection);
            notes.extend(suggest::notes(
                preparer,
                request,
                &prepared.syntax,
                &search.filter,
                summary,
            ));
        }
        if is_empty && suggests && context.file_list.is_none() {
            notes.extend(scope::links::notes_on_empty_answer(context, &search.scopes));
        }
        notes.extend(selection.note_if_empty.clone().filter(|_| is_empty));
        notes
    }
}

fn preparer<'a>(context: Context<'a>, request: &Request, selection: &'a Selection) -> Preparer<'a> {
    let wait_limits = plan::wait_limits(context, request);
    Preparer { context, scopes: &selection.scopes, options: request.options, wait_limits }
}

fn largest_first(mut groups: Vec<Group>, grouping: Option<Grouping>) -> Vec<Group> {
    groups.sort_by(|a, b| {
        let (by_count, by_bytes) = (b.count.cmp(&a.count), b.bytes.cmp(&a.bytes));
        match grouping {
            Some(Grouping::Folder) => by_bytes.then(by_count),
            _ => by_count.then(by_bytes),
        }
        .then_with(|| a.key.cmp(&b.key))
    });
    groups
}
