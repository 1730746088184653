//! What each key and click does. The keys are ncdu's.

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::event::{MouseButton, MouseEventKind};

pub const LEGEND: &str = "→ open  ← back  s size  n name  a apparent size  r refresh  q quit";

#[derive(Clone, Copy)]
pub enum Action {
    Move(isize),
    Page(isize),
    /// A click on this line of the screen.
    Point(u16),
    Open,
    Back,
    SortByName(bool),
    SwitchMeasure,
    Refresh,
    Leave,
}

pub fn action(event: &Event) -> Option<Action> {
    use KeyCode::*;
    match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            Some(match (key.code, key.modifiers == KeyModifiers::CONTROL) {
                (Up, _) | (Char('k'), false) | (Char('p'), true) => Action::Move(-1),
                (Down, _) | (Char('j'), false) | (Char('n'), true) => Action::Move(1),
                (Home, _) => Action::Move(isize::MIN),
                (End, _) => Action::Move(isize::MAX),
                (PageUp, _) => Action::Page(-1),
                (PageDown, _) => Action::Page(1),
                (Right | Enter, _) | (Char('l'), false) | (Char('j'), true) => Action::Open,
                (Left | Backspace, _) | (Char('h' | '<'), _) => Action::Back,
                (Char('s'), false) => Action::SortByName(false),
                (Char('n'), false) => Action::SortByName(true),
                (Char('a'), false) => Action::SwitchMeasure,
                (Char('r'), false) => Action::Refresh,
                (Esc, _) | (Char('q'), false) | (Char('c' | 'd'), true) => Action::Leave,
                _ => return None,
            })
        }
        Event::Mouse(mouse) => match mouse.kind {
            MouseEventKind::ScrollUp => Some(Action::Move(-3)),
            MouseEventKind::ScrollDown => Some(Action::Move(3)),
            MouseEventKind::Down(MouseButton::Left) => Some(Action::Point(mouse.row)),
            _ => None,
        },
        _ => None,
    }
}
