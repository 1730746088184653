//! A caller who waits for the next change.

use std::time::{Duration, Instant};

use everfind_query::{CancelToken, Error};
use parking_lot::{Condvar, Mutex};

/// How soon a wait notices that its caller has gone.
const CANCEL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Follower {
    has_news: Mutex<bool>,
    woken: Condvar,
}

impl Follower {
    pub fn wake(&self) {
        *self.has_news.lock() = true;
        self.woken.notify_one();
    }

    /// Returns when it has been woken, or after `limit`.
    pub fn wait(&self, limit: Duration, cancel: &CancelToken) -> Result<(), Error> {
        let (deadline, mut has_news) = (Instant::now() + limit, self.has_news.lock());
        while !*has_news && Instant::now() < deadline {
            cancel.check()?;
            self.woken.wait_until(&mut has_news, deadline.min(Instant::now() + CANCEL_INTERVAL));
        }
        Ok(())
    }
}
