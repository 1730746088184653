//! The stage that keeps the flags `IGNORED` and `VENDORED` true when no file of the tree changed.
//!
//! A visit classifies the entries that it sees. But a repository's index, configuration and exclude
//! files may lie anywhere, watched or not. So a query that tests those flags posts a [`Request`],
//! and the worker looks at these files and queues the folders that a change bears on.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::MutexGuard;

use super::queue::Look;
use super::request::{Request, Task};
use super::state::{Lane, State};
use super::worker::Worker;
use everfind_fs::ignore::Extent;

impl Worker<'_> {
    /// Answers the requests that wait, or takes each a step further.
    pub fn classify(&mut self, state: &mut MutexGuard<State>) {
        let is_due = self.classifier.refresh_at.is_some_and(|at| at <= Instant::now());
        // A request that only the list holds has been given up.
        state.requests.retain(|request| Arc::strong_count(request) > 1);
        if !is_due && state.requests.is_empty() {
            return;
        }
        let (shared, requests) = (self.shared, state.requests.clone());
        let excluded = postcard::to_stdvec(&state.excluded).unwrap_or_default();
        let (stale, replies) = MutexGuard::unlocked(state, || {
            shared.tick();
            let (index, classifier) = (shared.index(), &mut self.classifier);
            let mut stale = if is_due { classifier.refresh_touched(&index) } else { Vec::new() };
            let reply = |request: &Arc<Request>| match &request.task {
                Task::Refresh(scope) => {
                    Some(classifier.refresh(&index, scope, &excluded, &mut stale))
                }
                Task::Variant(key) => classifier.advance(&index, key, &request.is_started),
            };
            let replies: Vec<_> = requests.iter().map(reply).collect();
            *shared.last_heard.lock() = None;
            (stale, replies)
        });
        self.generation += u64::from(!stale.is_empty());
        // Each change is found once, perhaps for a later query, so all queries wait for these.
        for (folder, extent) in stale {
            let queue = state.queue(Lane::Changes);
            match extent {
                Extent::Entries => drop(queue.push_owned(folder, Look::CLASSIFY_ENTRIES, 0)),
                Extent::Subtree => queue.push_entry(&folder, Look::CLASSIFY, 0),
            }
        }
        for (request, reply) in requests.iter().zip(replies) {
            reply.into_iter().for_each(|reply| drop(request.reply.set(reply)));
        }
        state.requests.retain(|request| request.reply.get().is_none());
        if state.requests.is_empty() {
            self.classifier.evict_variants();
        }
    }
}
