//! The steps of a search, in their order.

use std::borrow::Cow;
use std::path::PathBuf;

use everfind_query::language::{Dialect, Query};
use everfind_query::{Backend, CancelToken, Freshness, Grouping, Search, SearchSummary, Sink};

use super::advice::Advisor;
use super::plan::narrowed;
use super::prepare::{Prepared, Preparer};
use super::scope::Choice;
use super::{Answer, Failure, Request, Service, mew, notes};

impl Service {
    /// Gives the rows of the page to `sink`, in order, and returns the rest of the answer.
    pub fn search(
        &self,
        request: &Request,
        cancel: &CancelToken,
        sink: &mut dyn Sink,
    ) -> Result<Answer, Failure> {
        let mut request = Cow::Borrowed(request);
        if self.is_mew() {
            request.to_mut().options.dialect = Dialect::Everything;
            let scope = request.scopes.first().map(PathBuf::as_path);
            mew::guard::check(&request.query, &request.options, scope)
                .map_err(Failure::TooBroad)?;
        }
        let request = &*request;
        let settings = self.settings()?;
        let cancel = &if self.policy.is_for_tools() {
            cancel.within(settings.limits.timeout)
        } else {
            cancel.clone()
        };
        let access = &self.scopes(&settings, cancel);
        let Choice { scopes, cut, mut notes, is_partial, note_if_empty } =
            self.choose_scopes(request, access)?;
        let (cut, warning) = cut.unzip();
        self.check_backend_variables()?;

        let preparer = Preparer {
            backend: self.backend(),
            scopes: &scopes,
            access,
            is_list: self.list.is_some(),
            options: request.options,
            wait_limits: self.plan(request, Query::default(), Vec::new(), &settings).wait_limits,
            cancel,
        };
        let Prepared { syntax, mut query, wait_limits } = preparer.prepare(&request.query)?;
        let unknown = std::mem::take(&mut query.unknown_functions);
        notes.append(&mut query.notes);
        let conditions: Vec<_> = request.conditions.iter().cloned().chain(cut).collect();
        query.filter = narrowed(query.filter, &conditions);
        let search = Search { wait_limits, ..self.plan(request, query, scopes.clone(), &settings) };
        let (mut summary, next_offset) = self.page(request, &search, &settings, cancel, sink)?;
        if is_partial {
            summary.freshness = Freshness::Partial;
        }

        notes.splice(0..0, notes::warnings(&summary.warnings));
        if summary.total == 0 || !self.is_mew() {
            notes.extend(unknown.iter().take(3).map(|word| notes::unknown_function(word)));
        }
        if self.is_mew() {
            notes.extend(mew::note_on_newer_function(&syntax).filter(|_| summary.total == 0));
        } else {
            let advisor = Advisor {
                preparer,
                conditions: &conditions,
                reads_disk: search.filter.reads_disk(),
                guesses: request.advice,
            };
            notes.extend(advisor.advise(&syntax, &summary));
        }
        if summary.total == 0 {
            notes.extend(self.notes_on_links(&search.scopes, cancel));
        }
        notes.extend(note_if_empty.filter(|_| summary.total == 0));
        Ok(Answer { warning, ..answer(search, summary, next_offset, notes) })
    }

    fn backend(&self) -> &dyn Backend {
        match &self.list {
            Some(list) => list,
            None => &self.backends,
        }
    }
}

fn answer(
    search: Search,
    summary: SearchSummary,
    next_offset: Option<u64>,
    notes: Vec<String>,
) -> Answer {
    let mut groups = summary.groups;
    groups.sort_by(|a, b| {
        let (by_count, by_bytes) = (b.count.cmp(&a.count), b.bytes.cmp(&a.bytes));
        match search.grouping {
            Some(Grouping::Folder) => by_bytes.then(by_count),
            _ => by_count.then(by_bytes),
        }
        .then_with(|| a.key.cmp(&b.key))
    });
    Answer {
        total: summary.total,
        offset: search.page.offset,
        next_offset,
        freshness: summary.freshness,
        is_cut_short: summary.warnings.iter().any(super::request::cuts_short),
        warning: None,
        notes,
        grouping: search.grouping,
        groups,
        facets: summary.facets,
        scopes: search.scopes.into_iter().map(|scope| scope.path).collect(),
        sort: search.sort,
        filter: search.filter,
    }
}
