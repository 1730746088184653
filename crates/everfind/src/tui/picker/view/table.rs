//! Draws the table of results.

use std::path::MAIN_SEPARATOR_STR;

use everfind_core::escape::printable;
use everfind_core::host::name_start;
use everfind_core::{Flags, Row, SortKey, extension};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Scrollbar, ScrollbarOrientation, ScrollbarState};

use super::super::browser::Results;
use super::super::state::State;
use super::text::{Painter, draw_cut};
use crate::render::human;

/// Each column's title, and the order that it stands for.
const COLUMNS: [(&str, SortKey); 4] = [
    ("Name", SortKey::Name),
    ("Folder", SortKey::Path),
    ("Size", SortKey::Size),
    ("Modified", SortKey::Modified),
];
/// Of a name that is cut, so many cells stay besides the extension: its dot, and often a number.
const KEPT_BEFORE_EXTENSION: usize = 6;

/// The order of the column whose heading lies there.
pub fn heading_at(headings: Rect, at: Position) -> Option<SortKey> {
    let column = cells(headings).iter().position(|heading| heading.contains(at))?;
    Some(COLUMNS[column].1.clone())
}

pub fn draw(frame: &mut Frame, [headings, table]: [Rect; 2], state: &State, painter: &Painter) {
    let browser = &state.browser;
    let sort = browser.shown_results().map_or(browser.sort(), |it| &it.summary.sort);
    for ((title, key), cell) in COLUMNS.iter().zip(cells(headings)) {
        let heading = match (*key == sort.key, sort.descending) {
            (true, true) => Line::from(format!("{title} ▼")).bold(),
            (true, false) => Line::from(format!("{title} ▲")).bold(),
            (false, _) => Line::from(*title).dim(),
        };
        let is_number = *key == SortKey::Size;
        frame.render_widget(if is_number { heading.right_aligned() } else { heading }, cell);
    }
    let Some(results) = browser.shown_results() else { return };
    for (line, place) in table.rows().zip(browser.top..) {
        let Some(row) = results.row(place) else { continue };
        draw_row(frame, line, row, results, painter);
        let is_marked = state.marks.iter().any(|marked| marked.path == row.path);
        let cursor = if place == browser.cursor() { ">" } else { " " };
        let mark = if is_marked { "*" } else { " " };
        frame.render_widget(Line::from(vec![cursor.bold(), mark.magenta().bold()]), line);
        if place == browser.cursor() {
            let bar = Rect { width: line.width.saturating_sub(1), ..line };
            frame.buffer_mut().set_style(bar, Style::reset().reversed());
        } else if row.flags.intersects(Flags::OUTSIDE_PROJECT) {
            frame.buffer_mut().set_style(line, Style::new().dim());
        }
    }
    if browser.total() > browser.height && !table.is_empty() {
        let bar = Scrollbar::new(ScrollbarOrientation::VerticalRight);
        let bar = bar.begin_symbol(None).end_symbol(None).track_symbol(None).thumb_symbol("┃");
        let state = ScrollbarState::new((browser.total() - browser.height + 1) as usize);
        frame.render_stateful_widget(bar, table, &mut state.position(browser.top as usize));
    }
}

fn draw_row(frame: &mut Frame, line: Rect, row: &Row, results: &Results, painter: &Painter) {
    let [name_cell, folder_cell, size_cell, time_cell] = cells(line);
    let (path, marks) = (row.path.as_bytes(), results.highlighter.spans(row, name_start));
    let name_start = name_start(path);
    let mut name = painter.paint(row, name_start..path.len(), &marks);
    name.extend(row.flags.is_folder().then(|| MAIN_SEPARATOR_STR.dim()));
    let extension = Span::from(printable(extension(&path[name_start..]).unwrap_or_default()));
    let tail =
        (extension.width() + KEPT_BEFORE_EXTENSION).min(usize::from(name_cell.width) * 2 / 3);
    draw_cut(frame, name_cell, name, tail as u16);

    // The status line names the scope, so one alone need not be repeated.
    let end = if name_start > 1 { name_start - 1 } else { name_start };
    let below_scope = match &results.summary.scopes[..] {
        [scope] => row.path.below(scope).map(|rest| path.len() - rest.len()),
        _ => None,
    };
    let home = painter.home_length(&row.path).filter(|&home| home <= end && below_scope.is_none());
    let mut folder = painter.paint(row, below_scope.or(home).unwrap_or(0).min(end)..end, &marks);
    if home.is_some() {
        let style = painter.paint(row, 0..1, &[]).spans.first().map(|span| span.style);
        folder.spans.insert(0, Span::styled("~", style.unwrap_or_default()));
    }
    draw_cut(frame, folder_cell, folder, u16::MAX);

    let size = Line::from(row.size.map(human::size).unwrap_or_default());
    frame.render_widget(size.cyan().right_aligned(), size_cell);
    frame.render_widget(human::minute(row.modified, &painter.zone).dim(), time_cell);
}

/// The four cells of a line, between the marks and the scroll bar. The time of day goes first.
fn cells(line: Rect) -> [Rect; 4] {
    let time = match line.width {
        ..60 => 0,
        60..110 => 10,
        110.. => 16,
    };
    let widths = [Constraint::Fill(1), Constraint::Fill(1), 7.into(), time.into()];
    Layout::horizontal(widths).horizontal_margin(2).spacing(2).areas(line)
}
