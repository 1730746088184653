//! Turns events into jobs. It reads all the time, as the kernel's queue fills in a tenth of a second.

use std::time::{Duration, Instant};

use super::Shared;
use super::queue::Look;
use super::state::{Lane, Move, State};
use everfind_fs::ignore::is_ignore_input;
use everfind_fs::watch::Event;

/// Lets events gather and merge. No query waits for this: it drains the queue itself.
const NAP: Duration = Duration::from_millis(5);
/// Renames remembered for a move in memory; the rest are crawled.
const MAX_MOVES: usize = 64;

pub fn run(shared: &Shared) {
    let Some(watcher) = &shared.watcher else { return };
    while !shared.is_closed() {
        watcher.wait();
        drain(shared, &mut shared.state.lock());
        std::thread::sleep(NAP);
    }
}

/// Reads all events so far. As that happens under the state's lock, whoever holds the lock and has
/// drained knows of every event.
pub fn drain(shared: &Shared, state: &mut State) {
    let Some(watcher) = &shared.watcher else { return };
    let mut has_news = false;
    watcher.drain(&mut |event| {
        has_news = true;
        record(state, event);
    });
    if has_news {
        shared.has_work.notify_one();
    }
}

fn record(state: &mut State, event: Event) {
    let epoch = state.epoch;
    match event {
        Event::Entry { folder, name, is_folder } => {
            let below = if is_folder { Look::FULL } else { Look::empty() };
            state.queue(Lane::Changes).push_name(folder, name, below, epoch);
            // Writes to a file made with `O_TMPFILE` bear its inode number, even once it has a name.
            if matches!(name, [b'#', number @ ..] if number.iter().all(u8::is_ascii_digit)) {
                state.push(Lane::Changes, folder, Look::LIST);
            }
        }
        Event::Folder(folder) => state.push(Lane::Changes, folder, Look::LIST),
        Event::Moved { from, to }
            if state.moves.len() < MAX_MOVES
                && !is_ignore_input(from.name())
                && !is_ignore_input(to.name()) =>
        {
            state.moves.push(Move { from, to, epoch, heard: Instant::now() });
        }
        Event::Moved { from, to } => {
            state.push_entry(&from, Look::FULL);
            state.push_entry(&to, Look::FULL);
        }
        Event::Lost(folder) => state.push_entry(&folder.into(), Look::FULL),
    }
}
