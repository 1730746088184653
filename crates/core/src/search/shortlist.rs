//! A search for a person who is typing: where little matches, it goes on to `fuzzy:`.

use everfind_query::{
    Anchor, Field, Filter, Likelihood, Page, Pattern, Ranking, RawPath, Row, Sink, SortKey,
};

use super::PreparedSearch;
use crate::error::Result;
use crate::held::Held;
use crate::request::Request;
use crate::suggest;
use crate::summary::Summary;

/// So many of the user's own entries are enough to choose from, if they match at a word's start.
const ENOUGH_LIKELY: usize = 5;
/// And so many, if they match anywhere.
const ENOUGH_POSSIBLE: usize = 20;

/// One page for a person to choose from, from [`PreparedSearch::shortlist`].
#[non_exhaustive]
pub struct Shortlist {
    /// Its total counts the loose matches too.
    pub summary: Summary,
    /// The rows of the page.
    pub rows: Vec<Row>,
    /// A filter that all rows match, as for a [`Highlighter`](crate::Highlighter).
    pub filter: Filter,
    /// If the search went on to `fuzzy:`: how many entries match as typed, and the looser query.
    pub loosened: Option<(u64, String)>,
}

impl PreparedSearch {
    /// Runs the search, and if little that a person is likely to mean matches, goes on to its words
    /// under `fuzzy:`. The likely matches stay first. `progress` is given no rows.
    pub fn shortlist(&self, progress: &mut dyn Sink) -> Result<Shortlist> {
        let is_cheap = !self.request.options.regex && !self.reads_disk();
        let guessing = || self.varied(|request| request.guesses = true);
        let Some(query) = suggest::as_fuzzy(self.syntax()).filter(|_| is_cheap) else {
            return guessing()?.list(progress);
        };
        let (page, sort) = (self.request.page, self.sort());
        let is_ranked = sort.key == SortKey::Best && !sort.descending;
        let is_top = is_ranked && self.request.page.offset == 0;
        let top = match is_top {
            true => self.list(progress)?,
            false => self.varied(best_few)?.list(progress)?,
        };
        let mut ranker = Ranking::new(&self.search).ranker();
        let few = top.rows.iter().take(ENOUGH_POSSIBLE);
        let few: Vec<_> = few.map(|row| (row, ranker.likelihood(row))).collect();
        let count = |least| few.iter().filter(|(_, it)| *it >= least).count();
        if count(Likelihood::Likely) < ENOUGH_LIKELY
            && count(Likelihood::Possible) < ENOUGH_POSSIBLE
        {
            let likely = few.iter().take_while(|(_, it)| is_ranked && *it == Likelihood::Likely);
            let first: Vec<_> =
                likely.map_while(|(row, _)| Some((*row, is_at(&row.path)?))).collect();
            let shown = &first[page.within(first.len() as u64)];
            let loose = self.varied(|request| {
                request.query.clone_from(&query);
                request.conditions.extend(first.iter().map(|(_, is_it)| !is_it.clone()));
                request.page = Page {
                    offset: page.offset.saturating_sub(first.len() as u64),
                    limit: page.limit.map(|limit| limit - shown.len() as u64),
                };
            });
            // The words may be more than `fuzzy:` takes.
            if let Ok(loose) = loose {
                let mut list = loose.list(progress)?;
                list.rows.splice(..0, shown.iter().map(|(row, _)| (*row).clone()));
                list.summary.total += first.len() as u64;
                if list.summary.total > top.summary.total {
                    list.summary.offset = page.offset;
                    list.summary.next_offset = Some(page.offset + list.rows.len() as u64)
                        .filter(|&next| next < list.summary.total);
                    list.summary.notes = top.summary.notes;
                    return Ok(Shortlist { loosened: Some((top.summary.total, query)), ..list });
                }
            }
        }
        match top.summary.total {
            0 => guessing()?.list(progress),
            _ if is_top => Ok(top),
            _ => self.list(progress),
        }
    }

    fn list(&self, progress: &mut dyn Sink) -> Result<Shortlist> {
        let mut sink = Held::new(progress);
        let summary = self.run(&mut sink)?;
        Ok(Shortlist { summary, rows: sink.rows, filter: self.filter().clone(), loosened: None })
    }

    fn varied(&self, change: impl FnOnce(&mut Request)) -> Result<PreparedSearch> {
        let mut request = self.request.clone();
        change(&mut request);
        PreparedSearch::new(self.instance.clone(), request, &self.cancel)
    }
}

fn best_few(request: &mut Request) {
    (request.sort, request.descending) = (Some(SortKey::Best), None);
    request.page = Page { offset: 0, limit: Some(ENOUGH_POSSIBLE as u64) };
}

/// Matches only the entry at `path`, if that is text.
fn is_at(path: &RawPath) -> Option<Filter> {
    let text = str::from_utf8(path.as_bytes()).ok()?.replace(std::path::MAIN_SEPARATOR, "/");
    let whole = Pattern::literal(Anchor::Edge, &text, Anchor::Edge);
    Some(Filter::Text(Field::Path, Pattern { case: true, diacritics: true, ..whole }))
}
