//! Turns untrusted bytes into styled text that fits its place.

use std::ops::Range;

use everfind_core::escape::printable;
use everfind_core::{RawPath, Row};
use jiff::tz::TimeZone;
use ratatui::Frame;
use ratatui::backend::FromCrossterm;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use crate::render::Palette;

/// What the look of a row depends on.
pub struct Painter {
    palette: Palette,
    pub zone: TimeZone,
    home: Option<RawPath>,
}

impl Painter {
    pub fn new() -> Painter {
        Painter {
            palette: Palette::from_env(),
            zone: TimeZone::system(),
            home: std::env::home_dir().filter(|it| it.parent().is_some()).map(|it| (&*it).into()),
        }
    }

    /// A part of the row's path, escaped, in its colours and with its `marks`.
    pub fn paint(&self, row: &Row, part: Range<usize>, marks: &[Range<usize>]) -> Line<'static> {
        Line::from_iter(self.palette.paint(row, part, marks).into_iter().map(|(text, style)| {
            let style = style.map(|style| Style::from_crossterm(style.to_crossterm_style()));
            Span::styled(printable(text).into_owned(), style.unwrap_or_default())
        }))
    }

    /// How many of the path's first bytes `~` can stand for.
    pub fn home_length(&self, path: &RawPath) -> Option<usize> {
        self.home.as_ref().filter(|home| path.below(home).is_some()).map(|home| home.0.len())
    }
}

/// Draws `text`. If it is too long, an ellipsis stands before its last `tail` cells.
pub fn draw_cut(frame: &mut Frame, cell: Rect, text: Line, tail: u16) {
    if text.width() <= cell.width.into() {
        return frame.render_widget(text, cell);
    }
    let tail = tail.min(cell.width.saturating_sub(1));
    let [head, dots, tail] =
        Layout::horizontal([Constraint::Fill(1), 1.into(), tail.into()]).areas(cell);
    frame.render_widget(&text, head);
    frame.render_widget("…".dim(), dots);
    frame.render_widget(text.right_aligned(), tail);
}

/// `text` in pieces of at most `width` cells.
pub fn split(text: &str, width: u16) -> Vec<String> {
    let (mut lines, mut used) = (Vec::<String>::new(), 0);
    for letter in Span::from(text).styled_graphemes(Style::new()) {
        let cells = Span::from(letter.symbol).width();
        used += cells;
        match lines.last_mut().filter(|_| used <= width.into()) {
            Some(line) => line.push_str(letter.symbol),
            None => {
                lines.push(letter.symbol.to_owned());
                used = cells;
            }
        }
    }
    lines
}
