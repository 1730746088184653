//! What each key and click does.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::InputRequest;
use tui_input::backend::crossterm::to_input_request;

use super::browser::Browser;
use super::view::{COLUMNS, View};

/// Far more than anyone types; a stray paste is cut here.
const MAX_PASTE_CHARS: usize = 4096;

pub fn apply(event: &Event, browser: &mut Browser, view: &View) {
    match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => press(key, browser),
        Event::Mouse(mouse) => point(mouse, browser, view),
        Event::Paste(text) => {
            for letter in text.trim().chars().take(MAX_PASTE_CHARS) {
                let letter = if letter.is_control() { ' ' } else { letter };
                edit(InputRequest::InsertChar(letter), browser);
            }
        }
        _ => {}
    }
}

fn press(key: &KeyEvent, browser: &mut Browser) {
    let page = browser.height as i64;
    match (key.code, key.modifiers == KeyModifiers::CONTROL) {
        // A Return that was typed before the view opened arrives as Ctrl-J.
        (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => browser.pick(),
        (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => browser.leave(),
        (KeyCode::Up, _) | (KeyCode::Char('p'), true) => browser.step(-1),
        (KeyCode::Down, _) | (KeyCode::Char('n'), true) => browser.step(1),
        (KeyCode::PageUp, _) => browser.step(-page),
        (KeyCode::PageDown, _) => browser.step(page),
        (KeyCode::Home, _) => browser.select(0),
        (KeyCode::End, _) => browser.select(u64::MAX),
        (KeyCode::Tab, _) => sort_by_neighbour(1, browser),
        (KeyCode::BackTab, _) => sort_by_neighbour(COLUMNS.len() - 1, browser),
        (KeyCode::Char('r'), true) => browser.sort_by(browser.sort().key.clone()),
        _ => to_input_request(&Event::Key(*key)).into_iter().for_each(|it| edit(it, browser)),
    }
}

fn edit(request: InputRequest, browser: &mut Browser) {
    if browser.input.handle(request).is_some_and(|change| change.value) {
        browser.query_changed();
    }
}

fn sort_by_neighbour(steps: usize, browser: &mut Browser) {
    let column = COLUMNS.iter().position(|(_, key)| *key == browser.sort().key).unwrap_or_default();
    browser.sort_by(COLUMNS[(column + steps) % COLUMNS.len()].1.clone());
}

fn point(mouse: &MouseEvent, browser: &mut Browser, view: &View) {
    let at = Position::new(mouse.column, mouse.row);
    match mouse.kind {
        MouseEventKind::ScrollUp => browser.step(-3),
        MouseEventKind::ScrollDown => browser.step(3),
        MouseEventKind::Down(MouseButton::Left) => {
            if let Some(key) = view.heading_at(at) {
                browser.sort_by(key);
            } else if let Some(line) = view.line_at(at) {
                browser.select(browser.top + line);
            }
        }
        _ => {}
    }
}
