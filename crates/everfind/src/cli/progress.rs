//! The bar that shows on a terminal while a first index is built, or files are compared.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use everfind_core::{Row, Sink};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A shorter wait passes in silence.
const QUIET: Duration = Duration::from_millis(300);
const WIDTH: usize = 20;
const BLOCK: usize = 5;

/// Passes rows on to `rows`, and shows the wait that comes before them.
pub struct Progress<'a> {
    rows: &'a mut dyn Sink,
    start: Instant,
    bar: Option<ProgressBar>,
    is_hidden: bool,
}

impl Progress<'_> {
    pub fn before(rows: &mut dyn Sink) -> Progress<'_> {
        Progress { rows, start: Instant::now(), bar: None, is_hidden: false }
    }

    pub fn hidden_if(self, is_hidden: bool) -> Self {
        Progress { is_hidden, ..self }
    }

    fn is_due(&self) -> bool {
        !self.is_hidden && self.start.elapsed() >= QUIET
    }
}

impl Sink for Progress<'_> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
        self.rows.row(row)
    }

    fn indexing(&mut self, entries: u64) {
        if self.is_due() {
            let start = self.start;
            self.bar.get_or_insert_with(|| bar(start)).set_position(entries);
        }
    }

    fn comparing(&mut self, done: u64, all: u64) {
        if self.is_due() {
            self.bar.take_if(|bar| bar.length().is_none());
            self.bar.get_or_insert_with(|| comparison_bar(all)).set_position(done);
        }
    }
}

fn comparison_bar(bytes: u64) -> ProgressBar {
    let template = format!("Comparing {{bar:{WIDTH}}} {{bytes}} of {{total_bytes}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(bytes)
        .with_style(style.progress_chars("━─"))
        .with_finish(ProgressFinish::AndClear)
}

/// How many entries there are is known only at the end, so the block sweeps instead of growing.
fn bar(start: Instant) -> ProgressBar {
    let room = WIDTH - BLOCK;
    let frame = |at| format!("{}{}{}", "─".repeat(at), "━".repeat(BLOCK), "─".repeat(room - at));
    let frames: Vec<String> = (0..room).chain((0..=room).rev()).map(frame).collect();
    let style = ProgressStyle::with_template("Indexing {spinner} {human_pos} entries, {elapsed}")
        .expect("the template is valid")
        .tick_strings(&frames.iter().map(String::as_str).collect::<Vec<_>>());
    let bar = ProgressBar::new_spinner().with_style(style).with_elapsed(start.elapsed());
    let bar = bar.with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(60));
    bar
}
