//! The picker: search as you type, and act on what is found.
//!
//! One loop owns the `state` and draws its `view`. Keys, signals, answers and previews reach it
//! from other threads as events, so a slow search never holds up a keystroke.

mod browser;
mod event;
mod history;
mod keys;
mod state;
mod view;
mod worker;

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};

use everfind_core::{Everfind, Request};

use super::screen::{Height, Input, Screen};
pub use event::End;
use event::Event;
pub use history::History;
pub use keys::HELP as KEYS;
use state::State;
use view::View;
use worker::Worker;

/// How the picker looks and starts.
pub struct Options {
    /// Lines below the prompt, in place of the whole screen.
    pub height: Option<Height>,
    /// What the caller will do with a pick, as a verb for the legend.
    pub verb: &'static str,
    /// The rows are not on this disk, so no program can be given one.
    pub is_file_list: bool,
}

/// Runs the picker from the query and the scopes of `request`, until the user picks or leaves.
pub fn run(
    everfind: &Everfind,
    request: Request,
    history: &mut History,
    options: &Options,
) -> io::Result<End> {
    let (sender, events) = mpsc::channel();
    let mut screen = Screen::open_with(options.height, &sender)?;
    let (mut searcher, mut previewer) = (Worker::start(sender.clone()), Worker::start(sender));
    let (mut state, mut view) =
        (State::new(request, history, options.is_file_list), View::new(options.verb));
    loop {
        state.catch_up();
        view.lay_out(screen.area()?, &state);
        state.fit(view.rows(), view.has_preview());
        if let Some(request) = state.browser.next_request() {
            searcher.search(everfind.clone(), request);
        }
        if let Some(error) = state.browser.failure.take() {
            return Ok(End::Failed(error));
        } else if let Some(action) = state.next_row_action() {
            match state.act(action, screen.terminal.backend_mut()) {
                Some(end @ End::Edit(..)) => {
                    screen.hand_over();
                    return Ok(end);
                }
                Some(end) => return Ok(end),
                None => continue,
            }
        }
        if let Some((search, row)) = state.next_preview() {
            previewer.preview(search, row);
        }
        screen.terminal.draw(|frame| view.draw(frame, &state))?;
        let first = match events.recv_timeout(state.browser.next_tick()) {
            Ok(event) => event,
            Err(RecvTimeoutError::Disconnected) => Event::Input(Input::Quit),
            Err(RecvTimeoutError::Timeout) => {
                state.browser.refresh();
                continue;
            }
        };
        for event in [first].into_iter().chain(events.try_iter()) {
            match event {
                Event::Input(Input::Event(input)) => {
                    let actions = keys::actions(&input, |at| view.target(at));
                    if !actions.into_iter().all(|action| state.take(action)) {
                        return Ok(End::Cancelled);
                    }
                }
                Event::Input(Input::Quit) => return Ok(End::Cancelled),
                Event::Reply(number, reply) if searcher.is_latest(number) => {
                    state.browser.receive(reply);
                }
                Event::Preview(number, preview) if previewer.is_latest(number) => {
                    state.preview = Some(preview);
                }
                Event::Reply(..) | Event::Preview(..) => {}
            }
        }
    }
}
