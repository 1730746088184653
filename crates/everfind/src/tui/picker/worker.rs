//! Runs searches, or previews, on a thread of their own. A new one cancels the one before.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use everfind_core::{CancelToken, Everfind, PreparedSearch, Request, Row, Sink};

use super::event::{Event, Progress, Reply};
use crate::render::notes::drop_expected_notes;

type Work = Box<dyn FnOnce(Job) + Send>;

pub struct Worker {
    queue: Sender<(Work, Job)>,
    latest: Job,
}

#[derive(Clone)]
struct Job {
    number: u64,
    cancel: CancelToken,
    events: Sender<Event>,
}

impl Worker {
    pub fn start(events: Sender<Event>) -> Worker {
        let (queue, waiting) = mpsc::channel::<(Work, Job)>();
        thread::spawn(move || {
            let wanted = waiting.iter().filter(|(_, job)| job.cancel.check().is_ok());
            wanted.for_each(|(work, job)| work(job));
        });
        Worker { queue, latest: Job { number: 0, cancel: CancelToken::default(), events } }
    }

    pub fn search(&mut self, everfind: Everfind, request: Request) {
        self.run(move |mut job| {
            let found = everfind.prepare(request, &job.cancel).and_then(|search| {
                job.reply(Reply::Scopes(search.scopes().cloned().collect()));
                let mut list = search.shortlist(&mut job)?;
                // Lines are scarce, so what the user chose is said only to explain an empty list.
                let is_quiet = list.summary.total > 0;
                drop_expected_notes(&mut list.summary, is_quiet, false);
                Ok(Reply::Found(Arc::new(search), Box::new(list)))
            });
            job.reply(found.unwrap_or_else(Reply::Failed));
        });
    }

    pub fn preview(&mut self, search: Arc<PreparedSearch>, row: Row) {
        self.run(move |job| {
            let _ = job.events.send(Event::Preview(job.number, search.preview(&row, &job.cancel)));
        });
    }

    pub fn is_latest(&self, number: u64) -> bool {
        number == self.latest.number
    }

    fn run(&mut self, work: impl FnOnce(Job) + Send + 'static) {
        std::mem::take(&mut self.latest.cancel).cancel();
        self.latest.number += 1;
        let _ = self.queue.send((Box::new(work), self.latest.clone()));
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.latest.cancel.cancel();
    }
}

impl Job {
    fn reply(&self, reply: Reply) {
        let _ = self.events.send(Event::Reply(self.number, reply));
    }
}

impl Sink for Job {
    fn row(&mut self, _: &Row) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn indexing(&mut self, entries: u64) {
        self.reply(Reply::Progress(Progress::Indexing(entries)));
    }

    fn reading(&mut self, files: u64) {
        self.reply(Reply::Progress(Progress::Reading(files)));
    }

    fn comparing(&mut self, done: u64, all: u64) {
        self.reply(Reply::Progress(Progress::Comparing(done, all)));
    }
}
