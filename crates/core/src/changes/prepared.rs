//! Asks the backend for its history, and makes an answer of it.

use std::sync::Arc;

use everfind_fs::system;
use everfind_live::{Difference, History, HistoryQuery, Marks, Moment};
use everfind_query::escape::shown;
use everfind_query::{
    CancelToken, Filter, Flags, Freshness, Meta, Micros, Property, Row, Search, Sink, Warning,
};

use super::answer::{Changes, digest};
use super::change::Change;
use super::cursor::{Cursor, Cut};
use super::request::{ChangesRequest, Since};
use super::{denied, filter, hidden, items};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::instance::Instance;
use crate::request::Request;
use crate::search::{PreparedSearch, execute};
use crate::summary::describe;

const RESET: &str = "Some of the history asked for is missing. For that time, only the files' own \
    times tell what is new or written, and deletions and renames are unknown.";
const APPROXIMATE: &str = "Some changes were found by comparing, as when the daemon was not running \
    or a folder has no watch, so their times are approximate.";
const CUT_IS_LOST: &str =
    "The cursor was cut from an answer to another query or scope, so the list starts again.";
const GONE_UNTESTED: &str = "The contents and relatives of a deleted entry cannot be tested, so it is \
    listed only if the other terms decide.";

/// One request with its scopes and query resolved.
struct Question<'a> {
    context: Context<'a>,
    search: &'a Search,
    request: &'a ChangesRequest,
    waits: bool,
}

/// Answers a request. If it `waits`, an empty answer is held back until there may be more.
pub fn changes(
    instance: &Arc<Instance>,
    request: &ChangesRequest,
    waits: bool,
    cancel: &CancelToken,
    progress: &mut dyn Sink,
) -> Result<Changes> {
    let prepare = |keeps_missing_scopes| {
        // A follower's first call checked everything; later checks are the verifier's.
        let entries = Request { fresh: !waits, keeps_missing_scopes, ..request.entries.clone() };
        PreparedSearch::new(instance.clone(), entries, cancel)
    };
    let (prepared, missing) = match prepare(false) {
        Err(error @ Error::NotFound { .. }) if request.since != Since::Now => {
            (prepare(true)?, Some(error))
        }
        prepared => (prepared?, None),
    };
    let context = if waits { prepared.context().until(cancel) } else { prepared.context() };
    let mut changes =
        Question { context, search: prepared.search(), request, waits }.answer(progress)?;
    if let Some(Error::NotFound { path, similar }) = missing {
        // If nothing was deleted there, its name is probably misspelled.
        if changes.items.is_empty() && !waits {
            return Err(Error::NotFound { path, similar });
        }
        changes.notes.push(format!("{} does not exist now.", shown(&path)));
    }
    if prepared.misses_a_root() {
        changes.freshness = Freshness::Partial;
    }
    changes.notes.extend(prepared.notes_on_request(changes.items.is_empty()));
    let limits = request.limit.into_iter().chain(prepared.search().max_results);
    changes.truncate(limits.min().map_or(usize::MAX, |limit| limit as usize));
    Ok(changes)
}

impl Question<'_> {
    fn answer(&self, progress: &mut dyn Sink) -> Result<Changes> {
        let (since, cut) = match &self.request.since {
            Since::Now => (None, None),
            Since::Cursor(Cursor { since, cut }) => (Some(since.clone()), cut.as_ref()),
            Since::First => (Some(Moment::named(Moment::FIRST)), None),
            Since::Time(time) => (Some(Moment::named(*time)), None),
            Since::Age(age) => {
                let age = Micros::try_from(age.as_micros()).unwrap_or(Micros::MAX);
                (Some(Moment::named(system::now() - age)), None)
            }
        };
        let sum_up_over = cut.map_or(self.request.sum_up_over, |cut| cut.sum_up_over);
        let mut history =
            self.history(since.clone(), cut.map(|cut| cut.until.clone()), progress)?;
        let mut items = self.items(&mut history)?;
        sum_up_over.into_iter().for_each(|limit| items::sum_up(&mut items, limit));

        let History { until, summary, is_whole, differences } = history;
        let mut notes = describe(&summary.warnings);
        notes.extend((!is_whole).then(|| RESET.to_owned()));
        let is_read = |cut: &&Cut| {
            items.get(..cut.items as usize).is_some_and(|it| digest(0, it) == cut.digest)
        };
        let start = cut.filter(is_read).cloned();
        let is_cut_lost = cut.is_some() && start.is_none();
        let start = start.unwrap_or(Cut { until: until.clone(), sum_up_over, items: 0, digest: 0 });
        items.drain(..start.items as usize);
        let has_untested = self.search.filter.contains(&filter::needs_search)
            && differences.iter().any(|(_, it)| it.after.is_none());
        let has_approximate = is_whole && items.iter().any(|item| item.is_approximate);
        let further = [
            (is_cut_lost, CUT_IS_LOST),
            (has_approximate, APPROXIMATE),
            (has_untested, GONE_UNTESTED),
        ];
        notes.extend(further.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()));

        // The answer ends where it did when it was cut. What has changed since is yet to come.
        let truncated = cut.is_some() && {
            let mut later =
                Question { waits: false, ..*self }.history(Some(until.clone()), None, progress)?;
            !self.items(&mut later)?.is_empty()
        };
        Ok(Changes {
            items,
            reset: !is_whole || is_cut_lost,
            truncated,
            rest: (0, 0),
            freshness: summary.freshness,
            warnings: summary.warnings,
            notes,
            scopes: self.search.scopes.iter().map(|scope| scope.path.clone()).collect(),
            start: (since.unwrap_or_else(|| until.clone()), start),
            cursor: Cursor { since: until, cut: None },
        })
    }

    /// What the caller may know of the time between two moments, sorted by path.
    fn history(
        &self,
        since: Option<Moment>,
        until: Option<Moment>,
        progress: &mut dyn Sink,
    ) -> Result<History> {
        let Question { context, search, waits, .. } = *self;
        let start = since.as_ref().map_or(Micros::MAX, |since| since.time);
        let mut history = if context.has_journal(search)? {
            let query = HistoryQuery {
                search: search.clone(),
                since,
                before: self.request.before,
                waits: waits && until.is_none(),
                until,
            };
            context.backends.index.history(query, context.cancel(), progress)?
        } else if waits {
            return Err(Error::NoJournalToFollow);
        } else {
            self.modified_times(start, until)?
        };
        denied::drop_denied(&mut history.differences, &context.resolver.policy.deny);
        hidden::drop_hidden(&mut history, &search.scopes, start);
        history.differences.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(history)
    }

    /// All that a backend with no journal can tell.
    fn modified_times(&self, since: Micros, until: Option<Moment>) -> Result<History> {
        let until = until.unwrap_or_else(|| Moment::at(system::now()));
        let last =
            self.request.before.map_or(until.time, |it| until.time.min(it.saturating_sub(1)));
        let filter = Filter::All(vec![
            !Filter::Flags(Flags::FOLDER),
            Filter::Number(Property::Modified, since..=last),
        ]);
        let search = Search { details: true, ..self.context.search(&self.search.scopes, filter) };
        let mut rows = Vec::<Row>::new();
        let mut summary = execute(self.context, &search, &mut rows)?;
        summary.add(Warning::NoJournal);
        let difference = |Row { path, flags, size, modified, .. }| {
            let time = modified.unwrap_or(since);
            let meta =
                Some(Meta { flags, size: size.unwrap_or(0), modified: time, ..Meta::default() });
            (
                path,
                Difference {
                    before: meta,
                    after: meta,
                    time,
                    marks: Marks::APPROXIMATE | Marks::WRITTEN,
                },
            )
        };
        Ok(History {
            differences: rows.into_iter().map(difference).collect(),
            until,
            is_whole: false,
            summary,
        })
    }

    fn items(&self, history: &mut History) -> Result<Vec<Change>> {
        let History { differences, summary, .. } = history;
        let matches = filter::matches(self.context, self.search, differences, summary)?;
        let (mut items, kinds) = (items::items(differences, &matches), &self.request.kinds);
        items.retain(|item| kinds.is_empty() || kinds.iter().any(|&kind| item.is(kind)));
        if self.search.outermost {
            items::keep_outermost(&mut items);
        }
        Ok(items)
    }
}
