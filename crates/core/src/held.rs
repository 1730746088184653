//! Holds the rows of a search that is only a step of an answer.

use std::ops::ControlFlow;

use everfind_query::{Row, Sink};

/// Keeps the rows, and passes on the progress.
pub struct Held<'a> {
    pub rows: Vec<Row>,
    progress: &'a mut dyn Sink,
}

impl Held<'_> {
    pub fn new(progress: &mut dyn Sink) -> Held<'_> {
        Held { rows: Vec::new(), progress }
    }
}

impl Sink for Held<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.rows.row(row)
    }

    fn indexing(&mut self, entries: u64) {
        self.progress.indexing(entries);
    }

    fn reading(&mut self, files: u64) {
        self.progress.reading(files);
    }

    fn comparing(&mut self, done: u64, all: u64) {
        self.progress.comparing(done, all);
    }
}
