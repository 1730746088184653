//! Spaces out a recurring task, so that it takes a fixed share of a core.

use std::time::{Duration, Instant};

use everfind_fs::system;

pub struct Pace {
    min_interval: Duration,
    last_end: Instant,
    last_cost: Duration,
}

impl Pace {
    pub fn new(min_interval: Duration) -> Pace {
        Pace { min_interval, last_end: Instant::now(), last_cost: Duration::ZERO }
    }

    pub fn run<T>(&mut self, task: impl FnOnce() -> T) -> T {
        let before = system::thread_cpu_time().unwrap_or_default();
        let result = task();
        self.last_cost = system::thread_cpu_time().unwrap_or_default().saturating_sub(before);
        self.last_end = Instant::now();
        result
    }

    /// When the task may run again, if it is to take one part in `ratio` of the time.
    pub fn next(&self, ratio: u32) -> Instant {
        self.last_end + self.min_interval.max(self.last_cost * ratio)
    }
}
