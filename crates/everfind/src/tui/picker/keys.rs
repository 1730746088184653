//! What each key and click means. Where fzf has a key for something, it is that key.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use everfind_core::SortKey;
use ratatui::layout::Position;
use tui_input::InputRequest;
use tui_input::backend::crossterm::to_input_request;

/// Far more than anyone types; a stray paste is cut here.
const MAX_PASTE_CHARS: usize = 4096;
const ROWS_PER_NOTCH: i64 = 3;

/// The keys, as the view lists them.
pub const HELP: [(&str, &str); 18] = [
    ("Enter", "open, or print path"),
    ("Alt-Enter", "print the path"),
    ("Ctrl-O", "show in its folder"),
    ("Ctrl-X", "edit, at the match"),
    ("Ctrl-Y", "copy the path"),
    ("Tab Shift-Tab", "mark, and move on"),
    ("Up Down", "move; or Ctrl-K, -J"),
    ("PgUp PgDn", "a screen; or Home End"),
    ("Esc Ctrl-C", "leave"),
    ("Ctrl-T", "hide ignored, vendored"),
    ("Alt-S", "this folder, or all"),
    ("Ctrl-S", "sort by the next column"),
    ("Ctrl-R", "reverse the order"),
    ("Alt-P Alt-N", "earlier, later query"),
    ("Ctrl-U Ctrl-W", "erase query, word"),
    ("Ctrl-/", "show or hide preview"),
    ("Shift-Up/Down", "scroll the preview"),
    ("F1 Alt-H", "this list"),
];

pub enum Action {
    Type(InputRequest),
    /// Goes back so many queries.
    Recall(isize),
    Step(i64),
    Page(i64),
    /// Below zero, it counts from the end.
    Select(i64),
    /// Selects what this line of the table shows.
    Click(u64),
    SortBy(SortKey),
    NextSort,
    Reverse,
    ToggleIgnored,
    ToggleScope,
    TogglePreview,
    ScrollPreview(i64),
    Help,
    /// Closes the list of keys, or else leaves.
    Escape,
    Leave,
    /// It waits for the results of the query as typed.
    OnRow(RowAction),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowAction {
    Mark,
    Pick,
    Print,
    Edit,
    Reveal,
    Copy,
}

/// What lies under the mouse.
pub enum Target {
    Heading(SortKey),
    Line(u64),
    Preview,
}

pub fn actions(event: &Event, target: impl Fn(Position) -> Option<Target>) -> Vec<Action> {
    match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => match key.code {
            KeyCode::Tab => vec![Action::OnRow(RowAction::Mark), Action::Step(1)],
            KeyCode::BackTab => vec![Action::OnRow(RowAction::Mark), Action::Step(-1)],
            _ => Vec::from_iter(press(key)),
        },
        Event::Mouse(mouse) => {
            Vec::from_iter(point(mouse, target(Position::new(mouse.column, mouse.row))))
        }
        Event::Paste(text) => {
            let letters = text.trim().chars().take(MAX_PASTE_CHARS);
            let letters = letters.map(|letter| if letter.is_control() { ' ' } else { letter });
            letters.map(|letter| Action::Type(InputRequest::InsertChar(letter))).collect()
        }
        _ => Vec::new(),
    }
}

fn press(key: &KeyEvent) -> Option<Action> {
    use KeyCode::{Char, Down, Up};
    const CTRL: KeyModifiers = KeyModifiers::CONTROL;
    const ALT: KeyModifiers = KeyModifiers::ALT;
    Some(match (key.code, key.modifiers) {
        (KeyCode::Enter, ALT) => Action::OnRow(RowAction::Print),
        (KeyCode::Enter, _) => Action::OnRow(RowAction::Pick),
        (Char('o'), CTRL) => Action::OnRow(RowAction::Reveal),
        (Char('x'), CTRL) => Action::OnRow(RowAction::Edit),
        (Char('y'), CTRL) => Action::OnRow(RowAction::Copy),
        (KeyCode::Esc, _) => Action::Escape,
        (Char('c' | 'd' | 'g' | 'q'), CTRL) => Action::Leave,
        (Up, KeyModifiers::SHIFT) => Action::ScrollPreview(-1),
        (Down, KeyModifiers::SHIFT) => Action::ScrollPreview(1),
        (Up, CTRL) | (Char('p'), ALT) => Action::Recall(1),
        (Down, CTRL) | (Char('n'), ALT) => Action::Recall(-1),
        (Up, _) | (Char('p' | 'k'), CTRL) => Action::Step(-1),
        (Down, _) | (Char('n' | 'j'), CTRL) => Action::Step(1),
        (KeyCode::PageUp, _) => Action::Page(-1),
        (KeyCode::PageDown, _) => Action::Page(1),
        (KeyCode::Home, _) => Action::Select(0),
        (KeyCode::End, _) => Action::Select(-1),
        (Char('s'), CTRL) => Action::NextSort,
        (Char('r'), CTRL) => Action::Reverse,
        (Char('t'), CTRL) => Action::ToggleIgnored,
        (Char('s'), ALT) => Action::ToggleScope,
        // Terminals send the same byte for all three.
        (Char('/' | '_' | '7'), CTRL) => Action::TogglePreview,
        (KeyCode::F(1), _) | (Char('h'), ALT) => Action::Help,
        (Char('b'), ALT) => Action::Type(InputRequest::GoToPrevWord),
        (Char('f'), ALT) => Action::Type(InputRequest::GoToNextWord),
        (Char('d'), ALT) => Action::Type(InputRequest::DeleteNextWord),
        (Char('k'), ALT) => Action::Type(InputRequest::DeleteTillEnd),
        _ => Action::Type(to_input_request(&Event::Key(*key))?),
    })
}

fn point(mouse: &MouseEvent, target: Option<Target>) -> Option<Action> {
    let rows = match (mouse.kind, &target) {
        (MouseEventKind::ScrollUp, _) => -ROWS_PER_NOTCH,
        (MouseEventKind::ScrollDown, _) => ROWS_PER_NOTCH,
        (MouseEventKind::Down(MouseButton::Left), Some(Target::Heading(key))) => {
            return Some(Action::SortBy(key.clone()));
        }
        (MouseEventKind::Down(MouseButton::Left), Some(Target::Line(line))) => {
            return Some(Action::Click(*line));
        }
        _ => return None,
    };
    let is_over_preview = matches!(target, Some(Target::Preview));
    Some(if is_over_preview { Action::ScrollPreview(rows) } else { Action::Step(rows) })
}
