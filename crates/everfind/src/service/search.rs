//! The steps of a search, in their order.

use std::borrow::Cow;
use std::path::PathBuf;

use everfind_query::language::{self, Dialect};
use everfind_query::{Backend, Freshness, Grouping, Hits, Search, Sink, Stop};

use super::advice::Advisor;
use super::plan::narrowed;
use super::scope::Choice;
use super::{Answer, Failure, Request, Service, mew, notes};
use crate::place::context_for;

impl Service {
    /// Gives the rows of the page to `sink`, in order, and returns the rest of the answer.
    pub fn search(
        &self,
        request: &Request,
        stop: &Stop,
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
        let stop = &if self.policy.is_for_tools() {
            stop.within(settings.limits.timeout)
        } else {
            stop.clone()
        };
        let Choice { scopes, cut, mut notes, is_partial, note_if_empty } =
            self.choose_scopes(request, &self.scopes(&settings, stop))?;
        let (cut, warning) = cut.unzip();
        self.check_backend_variables()?;

        let syntax = language::parse(&request.query, &request.options)?;
        let mut query = syntax.resolve(&context_for(&request.query))?;
        let unknown = std::mem::take(&mut query.unknown_functions);
        notes.append(&mut query.notes);
        let conditions: Vec<_> = request.conditions.iter().cloned().chain(cut).collect();
        query.filter = narrowed(query.filter, &conditions);
        let search = self.plan(request, query, scopes, &settings);
        let (mut hits, next_offset) = self.page(request, &search, &settings, stop, sink)?;
        if is_partial {
            hits.freshness = Freshness::Partial;
        }

        notes.splice(0..0, notes::caveats(&hits.caveats));
        if hits.total == 0 || !self.is_mew() {
            notes.extend(unknown.iter().take(3).map(|word| notes::unknown_function(word)));
        }
        if self.is_mew() {
            notes.extend(mew::note_on_newer_function(&syntax).filter(|_| hits.total == 0));
        } else if request.advice {
            let advisor = Advisor {
                backend: self.backend(),
                search: &search,
                options: request.options,
                conditions: &conditions,
                stop,
            };
            notes.extend(advisor.advise(&syntax, &hits));
        }
        if hits.total == 0 {
            notes.extend(self.notes_on_links(&search.scopes, stop));
        }
        notes.extend(note_if_empty.filter(|_| hits.total == 0));
        Ok(Answer { warning, ..answer(search, hits, next_offset, notes) })
    }

    fn backend(&self) -> &dyn Backend {
        match &self.list {
            Some(list) => list,
            None => &self.backends,
        }
    }
}

fn answer(search: Search, hits: Hits, next_offset: Option<u64>, notes: Vec<String>) -> Answer {
    let mut groups = hits.groups;
    groups.sort_by(|a, b| {
        let (by_count, by_bytes) = (b.count.cmp(&a.count), b.bytes.cmp(&a.bytes));
        match search.grouping {
            Some(Grouping::Folder) => by_bytes.then(by_count),
            _ => by_count.then(by_bytes),
        }
        .then_with(|| a.key.cmp(&b.key))
    });
    Answer {
        total: hits.total,
        offset: search.page.offset,
        next_offset,
        freshness: hits.freshness,
        is_cut_short: hits.caveats.iter().any(super::request::cuts_short),
        warning: None,
        notes,
        grouping: search.grouping,
        groups,
        spread: hits.spread,
        scopes: search.scopes.into_iter().map(|scope| scope.path).collect(),
        sort: search.sort,
        filter: search.filter,
    }
}
