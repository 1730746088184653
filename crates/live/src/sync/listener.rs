//! Turns events into jobs. It reads all the time, as the kernel's queue fills in a tenth of a second.

use std::sync::Arc;
use std::time::Duration;

use everfind_fs::watch::{Action, Allocator, Event};

use super::shared::Shared;
use crate::scan::job::{Causes, ScanFlags};
use crate::schedule::scheduler::{Scheduler, WorkClass};

/// Lets events gather and merge. No query waits for this: it drains the queue itself.
const DEBOUNCE: Duration = Duration::from_millis(5);

/// Schedules the events that the roots have got, and pauses.
pub fn serve(allocator: &Allocator, roots: Vec<Arc<Shared>>) {
    for shared in roots.into_iter().filter(|it| it.watcher.iter().any(|it| it.prepare())) {
        // One busy root must not keep the queues of all from being read.
        match shared.state.try_lock_for(DEBOUNCE) {
            Some(mut state) => drain(&shared, &mut state.scheduler),
            None => allocator.wake(),
        }
    }
    std::thread::sleep(DEBOUNCE);
}

/// Reads all events so far. That happens under the state's lock, so whoever holds the lock and has
/// drained knows of every event.
pub fn drain(shared: &Shared, scheduler: &mut Scheduler) {
    let Some(watcher) = &shared.watcher else { return };
    let mut has_events = false;
    watcher.drain(&mut |event| {
        has_events = true;
        schedule(scheduler, event, watcher.is_synchronous());
    });
    if has_events {
        shared.has_work.notify_one();
    }
}

fn schedule(scheduler: &mut Scheduler, event: Event, is_synchronous: bool) {
    match event {
        Event::Entry { folder, name, action } => {
            let (below, causes) = match action {
                Action::Folder => (ScanFlags::CRAWL, Causes::EVENT),
                Action::Write => (ScanFlags::empty(), Causes::EVENT | Causes::WRITE),
                Action::Close => (ScanFlags::empty(), Causes::EVENT | Causes::CLOSE),
                Action::Other => (ScanFlags::empty(), Causes::EVENT),
            };
            let epoch = scheduler.epoch;
            scheduler.push_name(WorkClass::Changes, (folder, name), below, epoch).causes |= causes;
            // Writes to a file made with `O_TMPFILE` bear its inode number, even once it has a name.
            if matches!(name, [b'#', number @ ..] if number.iter().all(u8::is_ascii_digit)) {
                scheduler.push(WorkClass::Changes, folder, ScanFlags::LIST);
            }
        }
        Event::Folder(folder) => scheduler.push(WorkClass::Changes, folder, ScanFlags::LIST),
        Event::Moved { from, to } => scheduler.push_move(from, to),
        // One `npm install` overflows Windows' buffer, and late events promise only `recent`.
        Event::Lost(b"") if !is_synchronous => scheduler.push_rescan(),
        Event::Lost(folder) => {
            scheduler.push_change(&folder.into(), ScanFlags::CRAWL, scheduler.epoch)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loss_of_synchronous_events_holds_every_query_up() {
        for is_synchronous in [true, false] {
            let mut scheduler = Scheduler::new(|_| false);
            schedule(&mut scheduler, Event::Lost(b""), is_synchronous);
            assert_eq!(scheduler.has_any(WorkClass::Changes), is_synchronous);
            assert_eq!(scheduler.awaits_rescan(&b"src"[..].into()), !is_synchronous);
        }
    }

    #[test]
    fn a_loss_during_a_rescan_does_not_make_the_index_look_newer() {
        let mut scheduler = Scheduler::new(|_| false);
        scheduler.push(WorkClass::Rescan, b"src", ScanFlags::CRAWL);
        schedule(&mut scheduler, Event::Lost(b""), false);
        assert_eq!(scheduler.events_lost_at, 0);
    }
}
