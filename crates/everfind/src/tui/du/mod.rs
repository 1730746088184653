//! The view of `everfind du`: a folder's children by size, to walk down and up in, as in ncdu.
//!
//! Each step asks the index again, on a thread of its own, so the figures are current and a slow
//! mount never keeps the user from leaving.

mod keys;
mod view;
mod walk;

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use everfind_core::{CancelToken, DiskUsage, Everfind};

use super::screen::{Input, Screen};
use keys::Action;
use walk::{Step, Walk};

/// A step that ends sooner shows no sign of waiting.
const PATIENCE: Duration = Duration::from_millis(100);

enum Event {
    Input(Input),
    Measured(Box<everfind_core::Result<DiskUsage>>),
}

impl From<Input> for Event {
    fn from(input: Input) -> Event {
        Event::Input(input)
    }
}

/// Runs the view from the folder of `top` down, until the user leaves.
pub fn run(everfind: &Everfind, top: DiskUsage) -> io::Result<()> {
    let (sender, events) = mpsc::channel();
    let mut screen = Screen::open(&sender)?;
    let (mut walk, cancel) = (Walk::new(top), CancelToken::default());
    // What is typed during a step applies to the folder that it leads to.
    let mut typed = VecDeque::new();
    loop {
        walk.fit(view::rows_in(screen.terminal.size()?));
        while let Some(action) = typed.pop_front_if(|_| walk.pending.is_none()) {
            if let Some(step) = walk.apply(action) {
                start(everfind.clone(), step, cancel.clone(), sender.clone())?;
            }
        }
        let wait = if walk.pending.is_some() { PATIENCE } else { Duration::ZERO };
        let event = match events.recv_timeout(wait) {
            Ok(event) => event,
            Err(_) => {
                screen.terminal.draw(|frame| view::draw(frame, &walk))?;
                events.recv().expect("this thread holds a sender")
            }
        };
        match event {
            Event::Measured(outcome) => walk.arrive(*outcome),
            Event::Input(Input::Event(input)) => match keys::action(&input) {
                Some(Action::Leave) => break,
                action => typed.extend(action),
            },
            Event::Input(Input::Quit) => break,
        }
    }
    cancel.cancel();
    Ok(())
}

fn start(
    everfind: Everfind,
    Step { folder, measure, fresh, .. }: Step,
    cancel: CancelToken,
    events: Sender<Event>,
) -> io::Result<()> {
    let work = move || {
        let usage = everfind.disk_usage(folder.to_path(), measure, fresh, &mut Vec::new(), &cancel);
        let _ = events.send(Event::Measured(Box::new(usage)));
    };
    thread::Builder::new().spawn(work).map(drop)
}
