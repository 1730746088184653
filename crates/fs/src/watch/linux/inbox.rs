//! The events that were read from the shared queues for one root, until that root drains them.

use everfind_query::RawPath;

use crate::watch::{Action, Event};

/// Events that may wait. Past this, scanning the whole root again is less work.
const MAX_EVENTS: usize = 200_000;

#[derive(Default)]
pub struct Inbox(Vec<OwnedEvent>);

enum OwnedEvent {
    Entry { folder: RawPath, name: Vec<u8>, action: Action },
    Folder(RawPath),
    Moved { from: RawPath, to: RawPath },
    Lost(RawPath),
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, event: Event) {
        if self.0.len() >= MAX_EVENTS {
            self.0 = vec![OwnedEvent::Lost(RawPath::default())];
        }
        self.0.push(match event {
            Event::Entry { folder, name, action } => {
                OwnedEvent::Entry { folder: folder.into(), name: name.into(), action }
            }
            Event::Folder(folder) => OwnedEvent::Folder(folder.into()),
            Event::Moved { from, to } => OwnedEvent::Moved { from, to },
            Event::Lost(folder) => OwnedEvent::Lost(folder.into()),
        });
    }

    /// Gives the events from within a renamed folder the paths that they would get if read now.
    pub fn rename(&mut self, old: &RawPath, new: &RawPath) {
        let rename = |path: &mut RawPath| {
            if let Some(rest) = path.below(old) {
                *path = new.join(rest);
            }
        };
        for event in &mut self.0 {
            match event {
                OwnedEvent::Entry { folder, .. }
                | OwnedEvent::Folder(folder)
                | OwnedEvent::Lost(folder) => rename(folder),
                // The old path itself is a name in a folder that has not moved.
                OwnedEvent::Moved { from, to } => {
                    [from, to].into_iter().filter(|path| *path != old).for_each(rename);
                }
            }
        }
    }

    pub fn report(self, report: &mut dyn FnMut(Event)) {
        for event in self.0 {
            match event {
                OwnedEvent::Entry { folder, name, action } => {
                    report(Event::Entry { folder: folder.as_bytes(), name: &name, action });
                }
                OwnedEvent::Folder(folder) => report(Event::Folder(folder.as_bytes())),
                OwnedEvent::Moved { from, to } => report(Event::Moved { from, to }),
                OwnedEvent::Lost(folder) => report(Event::Lost(folder.as_bytes())),
            }
        }
    }
}
