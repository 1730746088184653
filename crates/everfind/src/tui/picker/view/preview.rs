//! Draws what the highlighted entry holds.

use std::path::MAIN_SEPARATOR_STR;

use bstr::ByteSlice;
use everfind_core::escape::printable;
use everfind_core::host::name_start;
use everfind_core::{Preview, PreviewLine, Row};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Padding, Paragraph, Wrap};

use super::super::state::State;
use super::text::Painter;
use crate::render::human;

const TAB: &str = "    ";

pub fn draw(frame: &mut Frame, area: Rect, is_beside: bool, state: &State, painter: &Painter) {
    let (borders, padding) = if is_beside { (Borders::LEFT, 1) } else { (Borders::TOP, 2) };
    let block = Block::new().borders(borders).border_style(Style::new().dim());
    let block = block.padding(Padding::horizontal(padding));
    let inner = block.inner(area);
    frame.render_widget(block, area);
    let Some(preview) = state.preview.as_ref().filter(|_| state.browser.shown_row().is_some())
    else {
        return;
    };
    let (first, height) = (state.preview_scroll, inner.height.into());
    let remark = |text: String| Paragraph::new(text.dim()).wrap(Wrap { trim: true });
    let paragraph = match preview {
        Err(error) => remark(format!("No preview: {error}")),
        Ok(Preview::Unavailable(reason)) => remark(format!("No preview: {reason}")),
        Ok(Preview::Folder(_, 0)) => remark("An empty folder".into()),
        Ok(Preview::Text(lines) | Preview::Document(lines)) if lines.is_empty() => {
            remark("An empty file".into())
        }
        Ok(Preview::Folder(rows, total)) => {
            let more = total.saturating_sub(rows.len() as u64);
            let more = (more > 0).then(|| format!("and {} more", human::number(more)).dim().into());
            let entries = rows.iter().skip(first).take(height).map(|row| entry(row, painter));
            Paragraph::new(Vec::from_iter(entries.chain(more)))
        }
        Ok(Preview::Document(lines)) => {
            let lines = lines.iter().skip(first).take(height);
            let lines = lines.map(|line| text(line, usize::from(inner.width) * 2));
            Paragraph::new(Vec::from_iter(lines)).wrap(Wrap { trim: true })
        }
        Ok(Preview::Text(lines)) => {
            let digits = lines.last().map_or(0, |line| line.number.to_string().len());
            let numbered = |line: &PreviewLine| {
                let mut shown = text(line, usize::from(inner.width).saturating_sub(digits + 1));
                shown.spans.insert(0, format!("{:digits$} ", line.number).dim());
                shown
            };
            Paragraph::new(Vec::from_iter(lines.iter().skip(first).take(height).map(numbered)))
        }
    };
    frame.render_widget(paragraph, inner);
}

fn entry(row: &Row, painter: &Painter) -> Line<'static> {
    let path = row.path.as_bytes();
    let mut name = painter.paint(row, name_start(path)..path.len(), &[]);
    name.extend(row.flags.is_folder().then(|| MAIN_SEPARATOR_STR.dim()));
    name
}

/// The line, escaped and with its matches marked. Its start goes if the first lies past `width`.
fn text(line: &PreviewLine, width: usize) -> Line<'static> {
    let PreviewLine { text, matches, .. } = line;
    let escaped = |part: &[u8]| printable(&part.replace("\t", TAB)).into_owned();
    let first = matches.iter().min_by_key(|it| it.start);
    let hidden = first.filter(|it| Span::from(escaped(&text[..it.end])).width() > width);
    let start = hidden.map_or(0, |first| {
        let before = text[..first.start].char_indices().rev().take(width / 6);
        before.last().map_or(first.start, |(start, ..)| start)
    });
    let mut cuts = vec![start, text.len()];
    cuts.extend(matches.iter().flat_map(|it| [it.start, it.end]));
    cuts.sort_unstable();
    cuts.dedup();
    let runs = cuts.windows(2).map(|run| match escaped(&text[run[0]..run[1]]) {
        part if matches.iter().any(|it| it.contains(&run[0])) => part.red().bold().underlined(),
        part => part.into(),
    });
    Line::from_iter((start > 0).then(|| "…".dim()).into_iter().chain(runs))
}
