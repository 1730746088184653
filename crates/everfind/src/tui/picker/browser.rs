//! The results of the query, and which search they need next.
//!
//! Only a window of the results is held. Scrolling past it asks for another, so eight million
//! results cost no more memory than eight hundred.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_core::{
    Error, ErrorKind, Filter, Flags, Freshness, Highlighter, PreparedSearch, RawPath, Request, Row,
    Shortlist, Sort, SortKey, Summary,
};
use tui_input::Input;

use super::event::{Progress, Reply};

/// Rows held above and below those on screen.
const MARGIN: u64 = 40;
/// The orders that one key goes through.
const ORDERS: [SortKey; 5] =
    [SortKey::Best, SortKey::Name, SortKey::Path, SortKey::Size, SortKey::Modified];

/// A keystroke takes the index as it stands. The refresh that follows checks the unwatched folders.
const KEYSTROKE_WAIT: Duration = Duration::from_millis(100);
/// A search that takes longer shows its progress, this often, in place of the old rows.
const PATIENCE: Duration = Duration::from_millis(100);
/// The view looks for changes on the disk this often, and less often where that is costly.
const REFRESH_INTERVAL: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(30);
/// A refresh is followed by a rest this many times as long, so that an untouched view costs little.
const REST_FACTOR: u32 = 300;
/// Typing must pause for this long before a check starts.
const CHECK_DELAY: Duration = Duration::from_millis(200);

/// What the user has asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Question {
    query: String,
    sort: Sort,
    hides_ignored: bool,
    has_other_scope: bool,
}

/// The last results that arrived.
pub struct Results {
    question: Question,
    pub search: Arc<PreparedSearch>,
    pub summary: Summary,
    pub highlighter: Highlighter,
    /// How many match as typed, and the `fuzzy:` query that found the others.
    pub loosened: Option<(u64, String)>,
    rows: Vec<Row>,
}

impl Results {
    /// The row at that place among all results, if it is held.
    pub fn row(&self, place: u64) -> Option<&Row> {
        self.rows.get(usize::try_from(place.checked_sub(self.summary.offset)?).ok()?)
    }
}

/// Why a search was started.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Question,
    Scroll,
    Refresh,
    /// A refresh that may check the unwatched folders.
    Check,
}

#[derive(Default)]
pub struct Browser {
    pub input: Input,
    pub results: Option<Results>,
    /// Why the results are not those of the query on screen.
    pub hint: Option<String>,
    /// Why there will never be any results.
    pub failure: Option<Error>,
    /// Of the running search.
    pub progress: Option<Progress>,
    /// The folders of the latest search, once they are known.
    pub scopes: Option<Vec<RawPath>>,
    pub hides_ignored: bool,
    /// The place of the first row on screen.
    pub top: u64,
    pub height: u64,
    /// The current folder is searched in place of the default scope, or that in place of `--in`.
    has_other_scope: bool,
    refresh_interval: Duration,
    wants_refresh: bool,
    /// Since when the results have been behind the query, however often that has changed.
    behind_since: Option<Instant>,
    /// When a refresh may next make a check; `None` if the question has had none yet.
    next_check: Option<Instant>,
    /// The place of the highlighted row. Below zero it counts from the end, which may be unknown yet.
    selected: i64,
    sort: Sort,
    base: Request,
    asked: Option<Question>,
    running: Option<(Purpose, Question, Instant)>,
    /// The last search for more rows failed, so the next waits for a refresh or a new question.
    stalled: bool,
}

impl Browser {
    pub fn new(base: Request) -> Browser {
        Browser {
            input: base.query.replace(char::is_control, " ").into(),
            refresh_interval: *REFRESH_INTERVAL.start(),
            sort: Sort { key: ORDERS[0].clone(), descending: false },
            base,
            ..Browser::default()
        }
    }

    /// The place of the highlighted row.
    pub fn cursor(&self) -> u64 {
        let place = u64::try_from(self.selected)
            .unwrap_or(self.total().saturating_add_signed(self.selected));
        place.min(self.total().saturating_sub(1))
    }

    pub fn total(&self) -> u64 {
        self.results.as_ref().map_or(0, |results| results.summary.total)
    }

    /// Whether the results for the query on screen are yet to come.
    pub fn is_behind(&self) -> bool {
        matches!(self.running, Some((Purpose::Question, ..)))
            || self.asked.as_ref() != Some(&self.question())
    }

    /// Whether the highlighted row will stay what it is.
    pub fn is_settled(&self) -> bool {
        !self.is_behind() && !matches!(self.running, Some((Purpose::Scroll, ..)))
    }

    /// How long the results have been behind.
    pub fn waited(&self) -> Duration {
        self.behind_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// The results to draw. Those of an earlier query stay only for a moment, against flicker, or
    /// while the query is not valid.
    pub fn shown_results(&self) -> Option<&Results> {
        self.results.as_ref().filter(|_| self.waited() < PATIENCE)
    }

    pub fn shown_row(&self) -> Option<&Row> {
        self.shown_results()?.row(self.cursor())
    }

    /// The highlighted row, if it answers the query on screen.
    pub fn current_row(&self) -> Option<&Row> {
        self.results.as_ref().filter(|it| it.question == self.question())?.row(self.cursor())
    }

    /// Whether the results on screen may lack changes that a check is about to find.
    pub fn is_checking(&self) -> bool {
        let is_unchecked = |Results { summary, search, .. }: &Results| {
            !search.reads_disk()
                && matches!(summary.freshness, Freshness::Recent | Freshness::Stale)
        };
        self.next_check.is_none() && self.results.as_ref().is_some_and(is_unchecked)
    }

    pub fn sort(&self) -> &Sort {
        &self.sort
    }

    /// Orders by `key`, or turns the order round if it is by that already.
    pub fn sort_by(&mut self, key: SortKey) {
        let is_same = key == self.sort.key;
        let descending = if is_same { !self.sort.descending } else { key.descends_by_default() };
        self.sort = Sort { key, descending };
        self.select(0);
    }

    pub fn sort_by_next(&mut self) {
        let at = ORDERS.iter().position(|key| *key == self.sort.key).unwrap_or_default();
        self.sort_by(ORDERS[(at + 1) % ORDERS.len()].clone());
    }

    pub fn toggle_ignored(&mut self) {
        self.hides_ignored ^= true;
        self.select(0);
    }

    pub fn toggle_scope(&mut self) {
        self.has_other_scope ^= true;
        self.select(0);
    }

    pub fn select(&mut self, place: i64) {
        self.selected = place;
    }

    /// Keys typed ahead of the results count in those, not in the ones that they replace.
    pub fn step(&mut self, rows: i64) {
        let from = if self.is_behind() { self.selected } else { self.cursor() as i64 };
        self.select(if from < 0 { (from + rows).min(-1) } else { (from + rows).max(0) });
    }

    /// Scrolls so that the cursor is among `height` rows.
    pub fn fit(&mut self, height: u64) {
        let (cursor, height) = (self.cursor(), height.max(1));
        self.height = height;
        self.top = self.top.min(self.total().saturating_sub(height));
        self.top = self.top.clamp((cursor + 1).saturating_sub(height), cursor);
    }

    /// How long the view may stay as it is, if nothing happens.
    pub fn next_tick(&self) -> Duration {
        match self.behind_since {
            Some(since) => PATIENCE.checked_sub(since.elapsed()).unwrap_or(PATIENCE),
            None => self.refresh_interval,
        }
    }

    /// Asks again, unless that would read files over and over.
    pub fn refresh(&mut self) {
        let is_cheap = self.results.as_ref().is_some_and(|it| !it.search.reads_disk());
        self.wants_refresh |= is_cheap && self.running.is_none();
    }

    /// The search to start now, in place of any that is running.
    pub fn next_request(&mut self) -> Option<Request> {
        let typed = self.question();
        let (purpose, question) = if self.asked.as_ref() != Some(&typed) {
            (self.asked, self.next_check) = (Some(typed.clone()), None);
            self.behind_since.get_or_insert_with(Instant::now);
            (Purpose::Question, typed)
        } else if !self.is_settled() {
            return None;
        } else {
            let results = self.results.as_ref()?;
            let mut on_screen = self.top..self.total().min(self.top + self.height);
            let question = results.question.clone();
            if !self.stalled && on_screen.any(|place| results.row(place).is_none()) {
                (Purpose::Scroll, question)
            } else if std::mem::take(&mut self.wants_refresh) {
                let may_check = self.next_check.is_none_or(|at| at <= Instant::now());
                (if may_check { Purpose::Check } else { Purpose::Refresh }, question)
            } else {
                return None;
            }
        };
        (self.running, self.progress) = (Some((purpose, question.clone(), Instant::now())), None);
        Some(self.request(purpose, question))
    }

    fn request(&self, purpose: Purpose, question: Question) -> Request {
        let top = if purpose == Purpose::Question { 0 } else { self.top };
        let request = self.base.clone().sort(question.sort.key).with_details();
        let mut request =
            request.offset(top.saturating_sub(MARGIN)).limit(self.height + 2 * MARGIN);
        (request.query, request.descending) = (question.query, Some(question.sort.descending));
        if question.hides_ignored {
            request.conditions.extend(Flags::OUTSIDE_PROJECT.iter().map(|it| !Filter::Flags(it)));
        }
        if question.has_other_scope {
            request.scopes = Vec::from_iter(request.scopes.is_empty().then(|| ".".into()));
        }
        if purpose != Purpose::Check {
            request.check_wait = Some(Duration::ZERO);
        }
        let is_indexed = |it: &Results| it.question.has_other_scope == question.has_other_scope;
        if matches!(purpose, Purpose::Question | Purpose::Scroll)
            && self.results.as_ref().is_some_and(is_indexed)
        {
            request.index_wait = Some(KEYSTROKE_WAIT);
        }
        request
    }

    /// Takes in what the running search reports.
    pub fn receive(&mut self, reply: Reply) {
        let outcome = match reply {
            Reply::Scopes(scopes) => return self.scopes = Some(scopes),
            Reply::Progress(progress) => return self.progress = Some(progress),
            Reply::Found(search, list) => Ok((search, *list)),
            Reply::Failed(error) => Err(error),
        };
        (self.progress, self.behind_since) = (None, None);
        let Some((purpose, question, started)) = self.running.take() else { return };
        let rest = started.elapsed() * REST_FACTOR;
        if purpose == Purpose::Check {
            self.next_check = Some(Instant::now() + rest);
        }
        // Both kinds of refresh are shown alike.
        let purpose = if purpose == Purpose::Check { Purpose::Refresh } else { purpose };
        match outcome {
            Ok(found) => self.show(purpose, question, found),
            Err(error) => self.explain(purpose, error),
        }
        self.refresh_interval = match purpose {
            Purpose::Refresh => rest.clamp(*REFRESH_INTERVAL.start(), *REFRESH_INTERVAL.end()),
            _ if self.is_checking() => CHECK_DELAY,
            _ => *REFRESH_INTERVAL.start(),
        };
    }

    fn show(
        &mut self,
        purpose: Purpose,
        question: Question,
        found: (Arc<PreparedSearch>, Shortlist),
    ) {
        let (search, Shortlist { summary, rows, filter, loosened, .. }) = found;
        // A file that appears above the cursor must not change what Enter picks.
        let followed = self.shown_row().filter(|_| purpose == Purpose::Refresh);
        if let Some(at) = followed.and_then(|old| rows.iter().position(|it| it.path == old.path)) {
            self.selected = summary.offset as i64 + at as i64;
        }
        if self.asked.as_ref() == Some(&question) {
            self.hint = None;
        }
        self.stalled = purpose == Purpose::Scroll && rows.is_empty();
        let highlighter = Highlighter::new(&filter);
        self.results = Some(Results { question, search, summary, highlighter, loosened, rows });
    }

    fn explain(&mut self, purpose: Purpose, error: Error) {
        self.stalled = purpose != Purpose::Question;
        self.hint = Some(error.to_string());
        if let Some(results) = self.results.as_mut().filter(|_| purpose == Purpose::Refresh) {
            results.summary.freshness = Freshness::Stale;
        }
        if self.results.is_none()
            && matches!(error.kind(), ErrorKind::Scope | ErrorKind::Configuration)
        {
            self.failure = Some(error);
        }
    }

    fn question(&self) -> Question {
        let Browser { hides_ignored, has_other_scope, .. } = *self;
        let (query, sort) = (self.input.value().to_owned(), self.sort.clone());
        Question { query, sort, hides_ignored, has_other_scope }
    }
}
