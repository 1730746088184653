//! What the user's actions do, in the order in which they were typed.
//!
//! An action on a row waits for the results of the query as typed, and so do those after it. Keys
//! that come faster than the answers therefore do what slower ones would.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use everfind_core::escape::printable;
use everfind_core::{CancelToken, Error, PreparedSearch, Preview, RawPath, Request, Row};

use super::browser::Browser;
use super::event::End;
use super::history::History;
use super::keys::{Action, RowAction};
use crate::desktop::{self, clipboard, launch};
use crate::render::human;

/// After this long, an action that waits for a search no longer holds up typing.
const MAX_WAIT: Duration = Duration::from_secs(2);
/// For finding the line to edit.
const MAX_READ_TIME: Duration = Duration::from_secs(2);

pub struct State<'a> {
    pub browser: Browser,
    /// In the order of marking. They outlast the query.
    pub marks: Vec<Row>,
    /// What the last action did, until the next key.
    pub notice: Option<String>,
    pub shows_help: bool,
    /// `None` leaves it to the room that there is.
    pub wants_preview: Option<bool>,
    /// Of the highlighted row, once it has come.
    pub preview: Option<Result<Preview, Error>>,
    pub preview_scroll: usize,
    has_preview: bool,
    /// The row of the last preview, and the query if that reads files.
    previewed: Option<(Row, Option<String>)>,
    waiting: VecDeque<Action>,
    history: &'a mut History,
    /// How many queries back the one on screen is, and what was typed before going back.
    recalled: (usize, String),
    is_file_list: bool,
}

impl State<'_> {
    pub fn new(mut request: Request, history: &mut History, is_file_list: bool) -> State<'_> {
        request.picks = history.picks();
        State {
            browser: Browser::new(request),
            marks: Vec::new(),
            notice: None,
            shows_help: false,
            wants_preview: None,
            preview: None,
            preview_scroll: 0,
            has_preview: false,
            previewed: None,
            waiting: VecDeque::new(),
            history,
            recalled: Default::default(),
            is_file_list,
        }
    }

    /// Takes in what the user did. Returns whether the picker stays open.
    pub fn take(&mut self, action: Action) -> bool {
        let showed_help = std::mem::take(&mut self.shows_help);
        self.notice = None;
        match action {
            Action::Leave => return false,
            Action::Escape => return showed_help,
            Action::Help => self.shows_help = !showed_help,
            action => {
                if changes_query(&action) {
                    // An Enter that still waits was for the old query.
                    self.waiting.retain(|it| !matches!(it, Action::OnRow(it) if closes(*it)));
                }
                self.waiting.push_back(action);
            }
        }
        true
    }

    /// Applies the actions that need not wait.
    pub fn catch_up(&mut self) {
        let is_overtaken =
            self.browser.waited() > MAX_WAIT && self.waiting.iter().any(changes_query);
        while let Some(action) =
            self.waiting.pop_front_if(|it| is_overtaken || !matches!(it, Action::OnRow(_)))
        {
            self.apply(action);
        }
    }

    /// Tells it what the view has room for.
    pub fn fit(&mut self, rows: u64, has_preview: bool) {
        self.browser.fit(rows);
        self.has_preview = has_preview;
    }

    fn apply(&mut self, action: Action) {
        let browser = &mut self.browser;
        match action {
            Action::Type(request) => {
                let change = browser.input.handle(request);
                if change.is_some_and(|change| change.value) {
                    browser.select(0);
                }
            }
            Action::Recall(steps) => self.recall(steps),
            Action::Step(rows) => browser.step(rows),
            Action::Page(pages) => browser.step(pages * browser.height as i64),
            Action::Select(place) => browser.select(place),
            Action::Click(line) => browser.select((browser.top + line) as i64),
            Action::SortBy(key) => browser.sort_by(key),
            Action::NextSort => browser.sort_by_next(),
            Action::Reverse => browser.sort_by(browser.sort().key.clone()),
            Action::ToggleIgnored => browser.toggle_ignored(),
            Action::ToggleScope if !self.is_file_list => browser.toggle_scope(),
            Action::TogglePreview => self.wants_preview = Some(!self.has_preview),
            Action::ScrollPreview(lines) => {
                let length = match &self.preview {
                    Some(Ok(Preview::Text(lines) | Preview::Document(lines))) => lines.len(),
                    Some(Ok(Preview::Folder(rows, _))) => rows.len(),
                    _ => 0,
                };
                let scroll = self.preview_scroll.saturating_add_signed(lines as isize);
                self.preview_scroll = scroll.min(length.saturating_sub(1));
            }
            _ => {}
        }
    }

    fn recall(&mut self, steps: isize) {
        let ((back, typed), queries) = (&mut self.recalled, self.history.queries());
        if *back == 0 {
            self.browser.input.value().clone_into(typed);
        }
        *back = back.saturating_add_signed(steps).min(queries.len());
        self.browser.input = back.checked_sub(1).map_or(&*typed, |at| &queries[at]).as_str().into();
        self.browser.select(0);
    }

    /// The action on a row whose turn has come.
    pub fn next_row_action(&mut self) -> Option<RowAction> {
        match self.waiting.pop_front_if(|_| self.browser.is_settled())? {
            Action::OnRow(action) => Some(action),
            _ => unreachable!("`catch_up` has applied the others"),
        }
    }

    /// Acts on the marked rows, or else on the highlighted one. Returns how the picker is to close.
    pub fn act(&mut self, action: RowAction, terminal: &mut impl Write) -> Option<End> {
        let current = self.browser.current_row().cloned();
        let rows = match (action, &self.marks[..]) {
            (RowAction::Mark | RowAction::Reveal, _) | (_, []) => vec![current?],
            (_, marks) => marks.to_vec(),
        };
        let paths: Vec<_> = rows.iter().map(|row| row.path.clone()).collect();
        let end = match action {
            RowAction::Mark => {
                match self.marks.iter().position(|row| row.path == paths[0]) {
                    Some(at) => _ = self.marks.remove(at),
                    None => self.marks.extend(rows),
                }
                return None;
            }
            RowAction::Edit | RowAction::Reveal if self.is_file_list => {
                self.notice = Some("The files of a file list are not on this disk.".into());
                return None;
            }
            RowAction::Reveal => {
                self.notice = Some(reveal(&paths[0]));
                None
            }
            RowAction::Copy => {
                self.notice = Some(copy(&paths, terminal));
                None
            }
            RowAction::Edit => Some(End::Edit(paths.clone(), self.matching_line(&rows[0]))),
            RowAction::Pick => Some(End::Picked(paths.clone())),
            RowAction::Print => Some(End::Print(paths.clone())),
        };
        self.history.record(self.browser.input.value(), &paths);
        end
    }

    fn matching_line(&self, row: &Row) -> Option<u64> {
        let search = &self.browser.results.as_ref().filter(|it| it.search.reads_disk())?.search;
        let cancel = CancelToken::default().within(MAX_READ_TIME);
        let Ok(Preview::Text(lines)) = search.preview(row, &cancel) else { return None };
        Some(lines.iter().find(|line| !line.matches.is_empty())?.number)
    }

    /// The preview to ask for now, in place of the one before.
    pub fn next_preview(&mut self) -> Option<(Arc<PreparedSearch>, Row)> {
        let results = self.browser.shown_results().filter(|_| self.has_preview);
        let wanted = results.zip(self.browser.shown_row()).map(|(results, row)| {
            let search = &results.search;
            (row.clone(), search.reads_disk().then(|| search.syntax().text.clone()))
        });
        if wanted == self.previewed {
            return None;
        }
        let path = |it: &Option<(Row, _)>| it.as_ref().map(|(row, _)| row.path.clone());
        if path(&wanted) != path(&self.previewed) {
            (self.preview, self.preview_scroll) = (None, 0);
        }
        self.previewed.clone_from(&wanted);
        Some((results?.search.clone(), wanted?.0))
    }
}

fn changes_query(action: &Action) -> bool {
    matches!(action, Action::Type(_) | Action::Recall(_))
}

fn closes(action: RowAction) -> bool {
    matches!(action, RowAction::Pick | RowAction::Print | RowAction::Edit)
}

fn reveal(path: &RawPath) -> String {
    match desktop::is_present().then(|| launch::reveal(&path.to_path())) {
        None => "There is no desktop here to show it on. Ctrl-Y copies its path.".into(),
        Some(Err(cause)) => format!("Cannot show it in its folder: {cause}."),
        Some(Ok(())) => "Shown in its folder.".into(),
    }
}

/// The paths are escaped, since they may be pasted into a terminal.
fn copy(paths: &[RawPath], terminal: &mut impl Write) -> String {
    let lines: Vec<_> = paths.iter().map(|path| printable(path.as_bytes())).collect();
    match clipboard::copy(&lines.join("\n"), terminal) {
        Ok(()) => format!("Copied {}.", human::counted(paths.len() as u64, "path", "paths")),
        Err(cause) => format!("Cannot copy: {cause}."),
    }
}
