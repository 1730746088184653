//! Lays the picker out, and draws its parts.

mod lines;
mod preview;
mod table;
mod text;

use everfind_core::escape::printable;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use super::keys::{HELP, Target};
use super::state::State;
use text::Painter;

const MIN_WIDTH_FOR_PREVIEW_BESIDE: u16 = 120;
const MIN_HEIGHT_FOR_PREVIEW_BELOW: u16 = 20;
/// A lower view has no headings and no legend.
const MIN_FULL_HEIGHT: u16 = 10;
const MAX_MESSAGE_LINES: u16 = 3;
const HELP_COLUMN: u16 = 38;

#[derive(Default)]
struct Areas {
    query: Rect,
    status: Rect,
    /// The headings, the table and the preview.
    body: Rect,
    headings: Rect,
    table: Rect,
    preview: Rect,
    message: Rect,
    path: Rect,
    legend: Rect,
}

pub struct View {
    painter: Painter,
    verb: &'static str,
    areas: Areas,
}

impl View {
    /// `verb` says what Enter does.
    pub fn new(verb: &'static str) -> View {
        View { painter: Painter::new(), verb, areas: Areas::default() }
    }

    /// What grows with its text lies below the table, so that the rows stay where they are.
    pub fn lay_out(&mut self, area: Rect, state: &State) {
        let (width, full) = (inset(area).width, u16::from(area.height >= MIN_FULL_HEIGHT));
        let spare = area.height.saturating_sub(3 + 2 * full);
        let path = (full_path(state, width).len() as u16).clamp(1, (spare / 2).max(1));
        let message = match lines::message(state).width() {
            0 => 0,
            cells if cells <= width.into() => 1,
            // Words that wrap leave the ends of lines empty.
            cells => {
                (cells * 9 / 8).div_ceil(width.max(1).into()).min(MAX_MESSAGE_LINES.into()) as u16
            }
        };
        let message = message.min(spare.saturating_sub(path));
        let heights: [Constraint; 6] =
            [1.into(), 1.into(), Constraint::Fill(1), message.into(), path.into(), full.into()];
        let [query, status, body, message, path, legend] = Layout::vertical(heights).areas(area);
        let is_wide = area.width >= MIN_WIDTH_FOR_PREVIEW_BESIDE;
        let has_room = is_wide || area.height >= MIN_HEIGHT_FOR_PREVIEW_BELOW;
        let [list, preview] = match state.wants_preview.unwrap_or(has_room) {
            false => [body, Rect::default()],
            true if is_wide => {
                Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]).areas(body)
            }
            true => {
                Layout::vertical([(area.height / 2).saturating_sub(1).into(), Constraint::Fill(1)])
                    .areas(body)
            }
        };
        let [headings, table] = Layout::vertical([full.into(), Constraint::Fill(1)]).areas(list);
        self.areas = Areas { query, status, body, headings, table, preview, message, path, legend };
    }

    /// How many results it has room for.
    pub fn rows(&self) -> u64 {
        self.areas.table.height.into()
    }

    pub fn has_preview(&self) -> bool {
        !self.areas.preview.is_empty()
    }

    pub fn target(&self, at: Position) -> Option<Target> {
        let Areas { headings, table, preview, .. } = self.areas;
        if table.contains(at) {
            Some(Target::Line((at.y - table.y).into()))
        } else if preview.contains(at) {
            Some(Target::Preview)
        } else {
            table::heading_at(headings, at).map(Target::Heading)
        }
    }

    pub fn draw(&self, frame: &mut Frame, state: &State) {
        let View { painter, areas, .. } = self;
        // The terminal may have shrunk since the layout.
        if frame.area().union(areas.query).union(areas.path).union(areas.legend) != frame.area() {
            return;
        }
        lines::draw_query(frame, areas.query, &state.browser);
        lines::draw_status(frame, inset(areas.status), state, painter);
        if state.shows_help {
            return draw_help(frame, inset(areas.body.union(areas.path).union(areas.legend)));
        }
        table::draw(frame, [areas.headings, areas.table], state, painter);
        if self.has_preview() {
            preview::draw(frame, areas.preview, areas.preview.x > areas.table.x, state, painter);
        }
        let message = Paragraph::new(lines::message(state)).wrap(Wrap { trim: true });
        frame.render_widget(message, inset(areas.message));
        let path = full_path(state, inset(areas.path).width);
        let cut = path.len().saturating_sub(areas.path.height.into());
        let shown: Vec<_> = path.into_iter().skip(cut).map(Line::from).collect();
        if cut > 0 && !shown.is_empty() {
            frame.render_widget(
                "…".dim(),
                Rect { x: areas.path.x + 1, ..areas.path }.intersection(areas.path),
            );
        }
        frame.render_widget(Paragraph::new(shown), inset(areas.path));
        frame.render_widget(
            lines::legend(self.verb, inset(areas.legend).width),
            inset(areas.legend),
        );
    }
}

/// Lines up with the query and the names.
fn inset(area: Rect) -> Rect {
    area.inner(Margin::new(2, 0))
}

fn full_path(state: &State, width: u16) -> Vec<String> {
    let path = state.browser.shown_row().map(|row| printable(row.path.as_bytes()));
    text::split(&path.unwrap_or_default(), width)
}

fn draw_help(frame: &mut Frame, area: Rect) {
    let columns = usize::from(area.width / HELP_COLUMN).max(1);
    let height = HELP.len().div_ceil(columns).max(HELP.len() / 2).min(area.height.max(1).into());
    for (keys, x) in HELP.chunks(height).zip((area.x..area.right()).step_by(HELP_COLUMN.into())) {
        let line = |(key, meaning): &(&str, &'static str)| {
            Line::from(vec![format!("{key:14}").cyan(), Span::from(*meaning)])
        };
        let column = Rect { x, width: HELP_COLUMN, ..area }.intersection(area);
        frame.render_widget(Paragraph::new(Vec::from_iter(keys.iter().map(line))), column);
    }
}
