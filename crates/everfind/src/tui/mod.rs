//! Search as you type: a full-screen view of the results, on standard error.
//!
//! One loop owns the `browser`'s state and draws its `view`. Keys, signals and answers reach it
//! from other threads as events, so a slow search never holds up a keystroke.

mod browser;
pub mod du;
mod event;
mod keys;
mod screen;
mod searcher;
mod view;

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};

use everfind_core::{Everfind, Request};

use browser::Browser;
pub use event::End;
use event::Event;
use screen::Screen;
use searcher::Searcher;
use view::View;

/// Runs the view over the scopes of `request`, until the user picks a path or leaves.
pub fn run(everfind: Everfind, request: Request) -> io::Result<End> {
    let (sender, events) = mpsc::channel();
    let mut screen = Screen::open(&sender)?;
    let mut searcher = Searcher::start(everfind, sender);
    let (mut browser, mut view) = (Browser::new(request), View::new());
    loop {
        browser.fit(view::rows_in(screen.terminal.size()?));
        if let Some(request) = browser.next_request() {
            searcher.ask(request);
        }
        if let Some(end) = browser.end() {
            return Ok(end);
        }
        screen.terminal.draw(|frame| view.draw(frame, &browser))?;
        let first = match events.recv_timeout(browser.refresh_interval) {
            Ok(event) => event,
            Err(RecvTimeoutError::Disconnected) => Event::Quit,
            Err(RecvTimeoutError::Timeout) => {
                browser.refresh();
                continue;
            }
        };
        for event in [first].into_iter().chain(events.try_iter()) {
            match event {
                Event::Input(input) => keys::apply(&input, &mut browser, &view),
                Event::Reply(number, reply) if searcher.is_latest(number) => browser.receive(reply),
                Event::Reply(..) => {}
                Event::Quit => return Ok(End::Cancelled),
            }
        }
    }
}
