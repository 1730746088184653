//! Draws the lines around the table: the query, the status, the message and the legend.

use everfind_core::escape::printable;
use everfind_core::{Freshness, RawPath, SortKey};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::super::browser::{Browser, Results};
use super::super::event::Progress;
use super::super::state::State;
use super::text::{Painter, draw_cut};
use crate::render::human;

const EXAMPLES: &str = "A name, or terms like  *.pdf  size:>100mb  dm:today  content:todo";
const SPINNER: [&str; 8] = ["⠋", "⠙", "⠹", "⠼", "⠴", "⠦", "⠧", "⠏"];
/// The most used first, since a narrow view drops the last.
const LEGEND: [(&str, &str); 8] = [
    ("F1", "keys"),
    ("Tab", "mark"),
    ("^X", "edit"),
    ("^O", "folder"),
    ("^Y", "copy"),
    ("^T", "ignored"),
    ("^S", "sort"),
    ("^/", "preview"),
];

pub fn draw_query(frame: &mut Frame, line: Rect, browser: &Browser) {
    let [prompt, field] = Layout::horizontal([2.into(), Constraint::Fill(1)]).areas(line);
    frame.render_widget("❯".cyan().bold(), prompt);
    let input = &browser.input;
    let scroll = input.visual_scroll(field.width.saturating_sub(1).into());
    match input.value() {
        "" => frame.render_widget(EXAMPLES.dim(), field),
        query => frame.render_widget(Paragraph::new(query).scroll((0, scroll as u16)), field),
    }
    let column = input.visual_cursor().saturating_sub(scroll) as u16;
    frame.set_cursor_position((field.x.saturating_add(column), field.y));
}

/// The count on the left, and the scope on the right.
pub fn draw_status(frame: &mut Frame, line: Rect, state: &State, painter: &Painter) {
    let browser = &state.browser;
    let mut status = match browser.shown_results() {
        Some(results) => count(results, browser),
        None if browser.is_behind() => progress(browser),
        None => Line::default(),
    };
    if !state.marks.is_empty() {
        status.push_span(format!("  {} marked", state.marks.len()).magenta().bold());
    }
    status.extend(browser.hides_ignored.then(|| "  ignored hidden".yellow()));
    let scope = browser.scopes.as_deref().map_or(Line::default(), |it| scope(it, painter));
    let room = usize::from(line.width).saturating_sub(status.width() + 2);
    let width = scope.width().min(room.max(usize::from(line.width) / 3)) as u16;
    let [left, right] =
        Layout::horizontal([Constraint::Fill(1), width.into()]).spacing(1).areas(line);
    frame.render_widget(status, left);
    draw_cut(frame, right, scope, width * 2 / 3);
}

fn count(Results { summary, loosened, .. }: &Results, browser: &Browser) -> Line<'static> {
    let mut line = Line::from(human::counted(summary.total, "result", "results").bold());
    line.push_span(match summary.freshness {
        _ if browser.is_checking() => "  checking".dim(),
        Freshness::Live => "  live".green(),
        Freshness::Recent => "  recent".green(),
        Freshness::Stale => "  stale".yellow(),
        Freshness::Partial => "  partial".yellow(),
    });
    line.extend(loosened.is_some().then(|| "  fuzzy".yellow()));
    let is_reversed = summary.sort.key == SortKey::Best && summary.sort.descending;
    line.extend(is_reversed.then(|| "  best last".dim()));
    line
}

fn progress(browser: &Browser) -> Line<'static> {
    let tenths = (browser.waited().as_millis() / 100) as usize;
    let text = match browser.progress {
        _ if tenths == 0 => return Line::default(),
        None => "Searching".to_owned(),
        Some(Progress::Indexing(entries)) => {
            format!("Indexing: {} entries", human::number(entries))
        }
        Some(Progress::Reading(files)) => format!("Searching: {} files read", human::number(files)),
        Some(Progress::Comparing(done, all)) => {
            format!("Comparing: {} of {}", human::size(done), human::size(all))
        }
    };
    let (spinner, seconds) = (SPINNER[tenths % SPINNER.len()], tenths as f32 / 10.0);
    Line::from(format!("{spinner} {text}  {seconds:.1} s").yellow())
}

fn scope(scopes: &[RawPath], painter: &Painter) -> Line<'static> {
    let shown = |path: &RawPath| match painter.home_length(path) {
        Some(home) => format!("~{}", printable(&path.as_bytes()[home..])),
        None => printable(path.as_bytes()).into_owned(),
    };
    match scopes {
        [] => "everywhere".dim().into(),
        _ => vec!["in ".dim(), Vec::from_iter(scopes.iter().map(shown)).join(", ").into()].into(),
    }
}

/// What the user most needs to know about these results.
pub fn message<'a>(state: &'a State) -> Line<'a> {
    let browser = &state.browser;
    match (&state.notice, browser.shown_results()) {
        (Some(notice), _) => notice.as_str().green().into(),
        (_, None) if browser.is_behind() => Line::default(),
        _ if let Some(hint) = &browser.hint => hint.as_str().yellow().into(),
        (_, None) => Line::default(),
        (_, Some(Results { summary, loosened, .. })) => {
            let loosened = loosened.as_ref().map(|(exact, query)| {
                let exact = match exact {
                    0 => "No exact match".to_owned(),
                    _ => human::counted(*exact, "exact match", "exact matches"),
                };
                format!("{exact}; going on to `{}`. ", printable(query.as_bytes())).yellow()
            });
            // Until the check is done, the warnings say no more than `checking` does.
            let skipped = if browser.is_checking() { summary.warnings.len() } else { 0 };
            let notes = summary.notes.iter().skip(skipped).map(|note| format!("{note} ").dim());
            Line::from_iter(loosened.into_iter().chain(notes))
        }
    }
}

pub fn legend(verb: &'static str, width: u16) -> Line<'static> {
    let mut line = Line::default();
    for (key, meaning) in [("Enter", verb)].into_iter().chain(LEGEND) {
        if line.width() + key.len() + 1 + meaning.len() > width.into() {
            break;
        }
        line.extend([Span::from(key).cyan().dim(), format!(" {meaning}  ").dim()]);
    }
    line
}
