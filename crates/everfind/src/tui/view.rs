//! Draws the query, the table of results and the status line.

use everfind_core::{Freshness, RawPath, Row, SortKey};
use jiff::tz::TimeZone;
use ratatui::Frame;
use ratatui::backend::FromCrossterm;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect, Size};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Scrollbar, ScrollbarOrientation, ScrollbarState, Wrap};

use super::browser::{Browser, Results};
use crate::render::{Palette, human};
use everfind_core::escape::printable;
use everfind_core::host::name_start;

/// The keys, as the last line of the view lists them.
const LEGEND: &str = "Enter pick   Tab sort   Ctrl-R reverse   Esc leave";

/// Each column's title, and the order that it stands for.
pub const COLUMNS: [(&str, SortKey); 4] = [
    ("Name", SortKey::Name),
    ("Folder", SortKey::Path),
    ("Size", SortKey::Size),
    ("Modified", SortKey::Modified),
];

/// The query, two lines for a message, the headings and the status line.
const OTHER_LINES: u16 = 5;

/// How many results a terminal of this size shows.
pub fn rows_in(size: Size) -> u64 {
    size.height.saturating_sub(OTHER_LINES).into()
}

pub struct View {
    palette: Palette,
    zone: TimeZone,
    home: Option<RawPath>,
    headings: [Rect; 4],
    table: Rect,
}

impl View {
    pub fn new() -> View {
        View {
            palette: Palette::from_env(),
            zone: TimeZone::system(),
            home: std::env::home_dir().filter(|it| it.parent().is_some()).map(|it| (&*it).into()),
            headings: Default::default(),
            table: Rect::default(),
        }
    }

    /// The order of the column whose heading was drawn there.
    pub fn heading_at(&self, at: Position) -> Option<SortKey> {
        let column = self.headings.iter().position(|heading| heading.contains(at))?;
        Some(COLUMNS[column].1.clone())
    }

    /// Which line of the table was drawn there.
    pub fn line_at(&self, at: Position) -> Option<u64> {
        self.table.contains(at).then(|| (at.y - self.table.y).into())
    }

    pub fn draw(&mut self, frame: &mut Frame, browser: &Browser) {
        let one = Constraint::Length(1);
        let [query, message, headings, table, status] =
            Layout::vertical([one, 2.into(), one, Constraint::Fill(1), one]).areas(frame.area());
        (self.headings, self.table) = (cells(headings), table);
        draw_query(frame, query, browser);
        let text = Paragraph::new(message_text(browser)).wrap(Wrap { trim: true });
        frame.render_widget(text, message.inner(Margin::new(2, 0)));
        draw_status(frame, status, browser);

        let sort = browser.results.as_ref().map_or(browser.sort(), |it| &it.summary.sort);
        for ((title, key), cell) in COLUMNS.iter().zip(self.headings) {
            let heading = match (*key == sort.key, sort.descending) {
                (true, true) => Line::from(format!("{title} ▼")).bold(),
                (true, false) => Line::from(format!("{title} ▲")).bold(),
                (false, _) => Line::from(*title).dim(),
            };
            let is_number = *key == SortKey::Size;
            frame.render_widget(if is_number { heading.right_aligned() } else { heading }, cell);
        }
        let Some(results) = &browser.results else { return };
        for (line, place) in table.rows().zip(browser.top..) {
            let Some(row) = results.row(place) else { continue };
            self.draw_row(frame, line, row, results);
            if place == browser.cursor() {
                frame.render_widget(">".bold(), line);
                let bar = Rect { width: line.width.saturating_sub(1), ..line };
                frame.buffer_mut().set_style(bar, Style::reset().reversed());
            }
        }
        if browser.total() > browser.height && !table.is_empty() {
            let bar = Scrollbar::new(ScrollbarOrientation::VerticalRight);
            let bar = bar.begin_symbol(None).end_symbol(None).track_symbol(None).thumb_symbol("┃");
            let mut state = ScrollbarState::new((browser.total() - browser.height + 1) as usize);
            state = state.position(browser.top as usize);
            frame.render_stateful_widget(bar, table, &mut state);
        }
    }

    fn draw_row(&self, frame: &mut Frame, line: Rect, row: &Row, results: &Results) {
        let [name_cell, folder_cell, size_cell, time_cell] = cells(line);
        let (path, marks) = (row.path.as_bytes(), results.highlighter.spans(row, name_start));
        let painted = |part| {
            let runs = self.palette.paint(row, part, &marks).into_iter();
            Line::from_iter(runs.map(|(text, style)| {
                let style = style.map(|style| Style::from_crossterm(style.to_crossterm_style()));
                Span::styled(printable(text), style.unwrap_or_default())
            }))
        };
        let name_start = name_start(path);
        draw_cut(frame, name_cell, painted(name_start..path.len()), Keep::Start);

        let folder_end = if name_start > 1 { name_start - 1 } else { name_start };
        let home = self.home.as_ref().filter(|home| row.path.below(home).is_some());
        let home_end = home.map(|home| home.as_bytes().len()).filter(|&end| end <= folder_end);
        let mut folder = painted(home_end.unwrap_or_default()..folder_end);
        if home_end.is_some() {
            let style = painted(0..1).spans.first().map(|span| span.style).unwrap_or_default();
            folder.spans.insert(0, Span::styled("~", style));
        }
        draw_cut(frame, folder_cell, folder, Keep::End);

        let size = Line::from(row.size.map(human::size).unwrap_or_default());
        frame.render_widget(size.cyan().right_aligned(), size_cell);
        frame.render_widget(human::minute(row.modified, &self.zone).dim(), time_cell);
    }
}

/// The four cells of a line, between the cursor's mark and the scroll bar.
fn cells(line: Rect) -> [Rect; 4] {
    let time = if line.width < 60 { 0 } else { 16 };
    let widths = [Constraint::Fill(2), Constraint::Fill(3), 7.into(), time.into()];
    Layout::horizontal(widths).horizontal_margin(2).spacing(2).areas(line)
}

/// Which end of a text stays when it is too long.
enum Keep {
    Start,
    End,
}

fn draw_cut(frame: &mut Frame, cell: Rect, text: Line, keep: Keep) {
    if text.width() <= cell.width.into() {
        return frame.render_widget(text, cell);
    }
    let (rest, dots) = (Constraint::Fill(1), Constraint::Length(1));
    let (text, [kept, cut]) = match keep {
        Keep::Start => (text, Layout::horizontal([rest, dots]).areas(cell)),
        Keep::End => {
            let [cut, kept] = Layout::horizontal([dots, rest]).areas(cell);
            (text.right_aligned(), [kept, cut])
        }
    };
    frame.render_widget(text, kept);
    frame.render_widget("…".dim(), cut);
}

fn draw_query(frame: &mut Frame, line: Rect, browser: &Browser) {
    let [prompt, field] = Layout::horizontal([2.into(), Constraint::Fill(1)]).areas(line);
    frame.render_widget("❯".cyan().bold(), prompt);
    let input = &browser.input;
    let scroll = input.visual_scroll(field.width.saturating_sub(1).into());
    frame.render_widget(Paragraph::new(input.value()).scroll((0, scroll as u16)), field);
    let column = input.visual_cursor().saturating_sub(scroll) as u16;
    frame.set_cursor_position((field.x.saturating_add(column), field.y));
}

/// The one thing that the user most needs to know about these results.
fn message_text(browser: &Browser) -> Span<'_> {
    let note = browser.results.as_ref().and_then(|results| results.summary.notes.first());
    match (&browser.hint, browser.indexing, note) {
        (Some(hint), ..) => hint.as_str().yellow(),
        (_, Some(entries), _) => format!("Indexing: {} entries", human::number(entries)).yellow(),
        (_, _, Some(note)) if !browser.is_checking() => note.as_str().dim(),
        _ if browser.input.value().is_empty() => {
            "Type a name, or terms like  *.pdf  ext:jpg;png  size:>100mb  dm:today".dim()
        }
        _ => Span::default(),
    }
}

fn draw_status(frame: &mut Frame, line: Rect, browser: &Browser) {
    let mut status = Line::from("  ");
    if let Some(Results { summary, .. }) = &browser.results {
        status.push_span(human::counted(summary.total, "result", "results").bold());
        status.push_span(match summary.freshness {
            _ if browser.is_behind() => "  searching".dim(),
            _ if browser.is_checking() => "  checking".dim(),
            Freshness::Live => "  live".green(),
            Freshness::Recent => "  recent".green(),
            Freshness::Stale => "  stale".yellow(),
            Freshness::Partial => "  partial".yellow(),
        });
    }
    let legend = Line::from(format!("  {LEGEND}  ").dim()).right_aligned();
    if status.width() + legend.width() <= line.width.into() {
        frame.render_widget(legend, line);
    }
    frame.render_widget(status, line);
}
