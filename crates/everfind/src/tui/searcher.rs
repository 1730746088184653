//! Runs searches on a thread of their own. A new one cancels the one before.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Sender};
use std::thread;

use everfind_core::{CancelToken, Everfind, Request, Row, Sink};

use super::event::{Event, Found, Reply};

pub struct Searcher {
    requests: Sender<(u64, Request, CancelToken)>,
    latest: u64,
    cancel: CancelToken,
}

impl Searcher {
    pub fn start(everfind: Everfind, events: Sender<Event>) -> Searcher {
        let (requests, waiting) = mpsc::channel::<(u64, Request, CancelToken)>();
        thread::spawn(move || {
            for (number, request, cancel) in waiting.iter().filter(|it| it.2.check().is_ok()) {
                let mut page = Page { number, events: &events, rows: Vec::new() };
                let found = everfind.prepare(request, &cancel).and_then(|search| {
                    let summary = search.run(&mut page)?;
                    Ok(Found { summary, rows: page.rows, filter: search.filter().clone() })
                });
                let reply = found.map_or_else(Reply::Failed, |found| Reply::Found(Box::new(found)));
                let _ = events.send(Event::Reply(number, reply));
            }
        });
        Searcher { requests, latest: 0, cancel: CancelToken::default() }
    }

    pub fn ask(&mut self, request: Request) {
        std::mem::take(&mut self.cancel).cancel();
        self.latest += 1;
        let _ = self.requests.send((self.latest, request, self.cancel.clone()));
    }

    pub fn is_latest(&self, number: u64) -> bool {
        number == self.latest
    }
}

impl Drop for Searcher {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

struct Page<'a> {
    number: u64,
    events: &'a Sender<Event>,
    rows: Vec<Row>,
}

impl Sink for Page<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.rows.row(row)
    }

    fn indexing(&mut self, entries: u64) {
        let _ = self.events.send(Event::Reply(self.number, Reply::Indexing(entries)));
    }
}
