//! Draws the folder, its children and the notes.

use everfind_core::Freshness;
use everfind_core::escape::printable;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Size};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use super::keys::LEGEND;
use super::walk::{HEADING_LINES, Walk};
use crate::render::usage::{self, Cells};

const NOTE_LINES: u16 = 2;

/// How many children a terminal of this size shows.
pub fn rows_in(size: Size) -> usize {
    size.height.saturating_sub(HEADING_LINES + NOTE_LINES + 1).into()
}

pub fn draw(frame: &mut Frame, walk: &Walk) {
    let (usage, width) = (&walk.usage, usize::from(frame.area().width));
    let [heading, table, note, legend] =
        Layout::vertical([HEADING_LINES.into(), Constraint::Fill(1), NOTE_LINES.into(), 1.into()])
            .areas(frame.area());
    let folder = shortened(&printable(usage.folder.as_bytes()), width);
    let position = match usage.children.len() {
        count if count > walk.height => format!("  ({} of {count})", walk.selected + 1),
        _ => String::new(),
    };
    let total = Line::from_iter([usage::total(usage).into(), position.dim()]);
    frame.render_widget(Paragraph::new(vec![folder.bold().into(), total]), heading);

    let largest = usage.children.iter().filter_map(|child| child.size).max().unwrap_or_default();
    let shown = usage.children.iter().enumerate().skip(walk.first_shown);
    for ((position, child), area) in shown.zip(table.rows()) {
        let Cells { amount, bar, name, remark } = usage::cells(usage, child, largest, width / 4);
        let is_selected = position == walk.selected;
        let start = format!("{} {amount}  ", if is_selected { '>' } else { ' ' });
        let name =
            shortened(&name, width.saturating_sub(start.len() + width / 4 + 2 + remark.len()));
        let mut style = if child.flags.is_folder() { Style::new().bold() } else { Style::new() };
        if is_selected {
            style = style.reversed();
        }
        let spans =
            [start.into(), bar.cyan(), "  ".into(), Span::styled(name, style), remark.dim()];
        frame.render_widget(Line::from_iter(spans), area);
    }
    frame.render_widget(Paragraph::new(notes(walk).yellow()).wrap(Wrap { trim: true }), note);
    frame.render_widget(LEGEND.dim(), legend);
}

fn notes(walk: &Walk) -> String {
    if let Some(step) = &walk.pending {
        return format!("Measuring {}...", printable(step.folder.as_bytes()));
    }
    walk.message.clone().unwrap_or_else(|| {
        let summary = &walk.usage.summary;
        let is_recent = summary.freshness == Freshness::Recent;
        let recent = is_recent.then(|| "The latest changes may be missing; r checks.".to_owned());
        let notes = summary.notes.iter().cloned().chain(recent);
        notes.chain(usage::note_on_links(&walk.usage)).collect::<Vec<_>>().join(" ")
    })
}

/// Text that is wider than `width` loses its middle, so that a name keeps its extension.
fn shortened(text: &str, width: usize) -> String {
    let width_of = |text: &str| Span::raw(text).width();
    if width_of(text) <= width {
        return text.to_owned();
    }
    let cuts = text.char_indices().map(|(at, _)| at);
    let head = cuts.clone().take_while(|&at| width_of(&text[..at]) < width / 2).last();
    let tail = cuts.rev().take_while(|&at| width_of(&text[at..]) <= width / 2).last();
    format!("{}…{}", &text[..head.unwrap_or(0)], &text[tail.unwrap_or(text.len())..])
}
