//! What the view shows, and which search it needs next.
//!
//! Only a window of the results is held. Scrolling past it asks for another, so eight million
//! results cost no more memory than eight hundred.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use everfind_core::{
    Columns, Error, ErrorKind, Freshness, Highlighter, Request, Row, Sort, SortKey, Summary,
};
use tui_input::Input;

use super::event::{End, Found, Reply};

/// Rows held above and below those on screen.
const MARGIN: u64 = 100;

/// A keystroke takes the index as it stands. The refresh that follows checks the unwatched folders.
const KEYSTROKE_WAIT: Duration = Duration::from_millis(100);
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
}

/// The last results that arrived.
pub struct Results {
    question: Question,
    pub summary: Summary,
    pub highlighter: Highlighter,
    /// The query reads files, so repeating it would be costly.
    reads_disk: bool,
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

/// What the user wants to happen once the results have caught up.
enum Pending {
    Refresh,
    Pick,
    End(End),
}

pub struct Browser {
    pub input: Input,
    pub results: Option<Results>,
    /// Why the results are not those of the query on screen.
    pub hint: Option<String>,
    /// Entries found so far by the first index.
    pub indexing: Option<u64>,
    /// The place of the first row on screen.
    pub top: u64,
    pub height: u64,
    /// How long to wait before a refresh.
    pub refresh_interval: Duration,
    started: Instant,
    /// When a refresh may next make a check; `None` if the question has had none yet.
    next_check: Option<Instant>,
    selected: u64,
    sort: Sort,
    base: Request,
    asked: Option<Question>,
    running: Option<(Purpose, Question)>,
    /// The last search for more rows failed, so the next waits for a refresh or a new question.
    stalled: bool,
    pending: Option<Pending>,
}

impl Browser {
    pub fn new(base: Request) -> Browser {
        Browser {
            input: Input::default(),
            results: None,
            hint: None,
            indexing: None,
            top: 0,
            height: 0,
            refresh_interval: *REFRESH_INTERVAL.start(),
            started: Instant::now(),
            next_check: None,
            selected: 0,
            sort: Sort::default(),
            base,
            asked: None,
            running: None,
            stalled: false,
            pending: None,
        }
    }

    /// The place of the highlighted row.
    pub fn cursor(&self) -> u64 {
        self.selected.min(self.total().saturating_sub(1))
    }

    pub fn total(&self) -> u64 {
        self.results.as_ref().map_or(0, |results| results.summary.total)
    }

    /// Whether the results for the query on screen are yet to come.
    pub fn is_behind(&self) -> bool {
        matches!(self.running, Some((Purpose::Question, _)))
            || self.asked.as_ref() != Some(&self.question())
    }

    /// Whether the results on screen may lack changes that a check is about to find.
    pub fn is_checking(&self) -> bool {
        let is_unchecked = |Results { summary, reads_disk, .. }: &Results| {
            !reads_disk && matches!(summary.freshness, Freshness::Recent | Freshness::Stale)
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

    pub fn select(&mut self, place: u64) {
        self.selected = place;
    }

    /// Keys typed ahead of the results count in those, not in the ones that they replace.
    pub fn step(&mut self, rows: i64) {
        let from = if self.is_behind() { self.selected } else { self.cursor() };
        self.select(from.saturating_add_signed(rows));
    }

    /// Scrolls so that the cursor is among `height` rows.
    pub fn fit(&mut self, height: u64) {
        let (cursor, height) = (self.cursor(), height.max(1));
        self.height = height;
        self.top = self.top.min(self.total().saturating_sub(height));
        self.top = self.top.clamp((cursor + 1).saturating_sub(height), cursor);
    }

    pub fn pick(&mut self) {
        self.pending = Some(Pending::Pick);
    }

    /// Starts at the top of the new results. An Enter that still waits was for the old query.
    pub fn query_changed(&mut self) {
        self.select(0);
        self.pending.take_if(|pending| matches!(pending, Pending::Pick));
    }

    pub fn leave(&mut self) {
        self.pending = Some(Pending::End(End::Cancelled));
    }

    /// Asks again, unless that would read files over and over.
    pub fn refresh(&mut self) {
        let is_cheap = self.results.as_ref().is_some_and(|it| !it.reads_disk);
        if is_cheap && self.pending.is_none() && self.running.is_none() {
            self.pending = Some(Pending::Refresh);
        }
    }

    /// How the view is to close, once it is.
    pub fn end(&mut self) -> Option<End> {
        let is_settled = !self.is_behind() && !matches!(self.running, Some((Purpose::Scroll, _)));
        match self.pending.take() {
            Some(Pending::End(end)) => return Some(end),
            Some(Pending::Pick) if is_settled => {
                // A query that fails leaves the rows of an earlier one on screen.
                self.results.as_ref().filter(|results| results.question == self.question())?;
                return Some(End::Picked(self.selected_row()?.path.clone()));
            }
            pending => self.pending = pending,
        }
        None
    }

    /// The search to start now, in place of any that is running.
    pub fn next_request(&mut self) -> Option<Request> {
        let typed = self.question();
        let (purpose, question) = if self.asked.as_ref() != Some(&typed) {
            (self.asked, self.next_check) = (Some(typed.clone()), None);
            (Purpose::Question, typed)
        } else if matches!(self.running, Some((Purpose::Question | Purpose::Scroll, _))) {
            return None;
        } else {
            let results = self.results.as_ref()?;
            let mut on_screen = self.top..self.total().min(self.top + self.height);
            let question = results.question.clone();
            if !self.stalled && on_screen.any(|place| results.row(place).is_none()) {
                (Purpose::Scroll, question)
            } else {
                self.pending.take_if(|pending| matches!(pending, Pending::Refresh))?;
                let may_check = self.next_check.is_none_or(|at| at <= Instant::now());
                (if may_check { Purpose::Check } else { Purpose::Refresh }, question)
            }
        };
        let top = if purpose == Purpose::Question { 0 } else { self.top };
        self.running = Some((purpose, question.clone()));
        self.started = Instant::now();
        let request = self.base.clone().sort(question.sort.key).with_details();
        let mut request =
            request.offset(top.saturating_sub(MARGIN)).limit(self.height + 2 * MARGIN);
        (request.query, request.descending) = (question.query, Some(question.sort.descending));
        if purpose != Purpose::Check {
            request.check_wait = Some(Duration::ZERO);
        }
        if matches!(purpose, Purpose::Question | Purpose::Scroll) && self.results.is_some() {
            request.index_wait = Some(KEYSTROKE_WAIT);
        }
        Some(request)
    }

    /// Takes in what the running search reports.
    pub fn receive(&mut self, reply: Reply) {
        let outcome = match reply {
            Reply::Indexing(entries) => return self.indexing = Some(entries),
            Reply::Found(found) => Ok(*found),
            Reply::Failed(error) => Err(error),
        };
        self.indexing = None;
        let Some((purpose, question)) = self.running.take() else { return };
        let rest = self.started.elapsed() * REST_FACTOR;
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

    fn show(&mut self, purpose: Purpose, question: Question, found: Found) {
        let Found { summary, rows, filter } = found;
        // A file that appears above the cursor must not change what Enter picks.
        let followed = self.selected_row().filter(|_| purpose == Purpose::Refresh);
        if let Some(at) = followed.and_then(|old| rows.iter().position(|it| it.path == old.path)) {
            self.selected = summary.offset + at as u64;
        }
        if self.asked.as_ref() == Some(&question) {
            self.hint = None;
        }
        self.stalled = purpose == Purpose::Scroll && rows.is_empty();
        let (highlighter, reads_disk) =
            (Highlighter::new(&filter), filter.columns().intersects(Columns::DISK));
        self.results = Some(Results { question, summary, highlighter, reads_disk, rows });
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
            self.pending = Some(Pending::End(End::Failed(error)));
        }
    }

    fn selected_row(&self) -> Option<&Row> {
        self.results.as_ref()?.row(self.cursor())
    }

    fn question(&self) -> Question {
        Question { query: self.input.value().to_owned(), sort: self.sort.clone() }
    }
}
