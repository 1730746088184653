//! Keeps the flags `IGNORED` and `VENDORED` true when no file of the tree has changed.
//!
//! A scan classifies the entries that it sees. But a repository's index, configuration and exclude
//! files may lie anywhere, watched or not. So a query that tests those flags posts a request, and the
//! worker checks these files and queues the folders that a change affects.

use std::sync::Arc;
use std::time::Instant;

use everfind_fs::ignore::Extent;
use parking_lot::MutexGuard;

use super::shared::{Shared, State};
use crate::classify::classifier::Classifier;
use crate::classify::request::{ClassifyRequest, ClassifyTask};
use crate::scan::job::ScanFlags;
use crate::schedule::scheduler::WorkClass;

/// Works on each waiting request for one step, and says whether any rules had changed.
pub fn serve(shared: &Shared, state: &mut MutexGuard<State>, classifier: &mut Classifier) -> bool {
    let is_due = classifier.refresh_at.is_some_and(|at| at <= Instant::now());
    // A request that only the list holds has been given up.
    state.classify_requests.retain(|request| Arc::strong_count(request) > 1);
    if !is_due && state.classify_requests.is_empty() {
        return false;
    }
    let (requests, excluded) =
        (state.classify_requests.clone(), state.exclusions.current().clone());
    let (stale, replies) = MutexGuard::unlocked(state, || {
        shared.heartbeat();
        let index = shared.index.current();
        let mut stale = if is_due { classifier.refresh_touched(&index) } else { Vec::new() };
        let reply = |request: &Arc<ClassifyRequest>| match &request.task {
            ClassifyTask::Refresh(scope) => {
                Some(classifier.refresh(&index, scope, &excluded.encoded, &mut stale))
            }
            ClassifyTask::FlagOverlay(key) => classifier.advance(&index, key, &request.is_started),
        };
        let replies: Vec<_> = requests.iter().map(reply).collect();
        shared.end_heartbeats();
        (stale, replies)
    });
    let has_changed = !stale.is_empty();
    // Each change is found once, perhaps for a later query, so epoch 0 makes all queries wait for it.
    for (folder, extent) in stale {
        match extent {
            Extent::Entries => {
                state.scheduler.queue(WorkClass::Changes).push(
                    folder,
                    ScanFlags::CLASSIFY_ENTRIES,
                    0,
                );
            }
            Extent::Subtree => state.scheduler.push_change(&folder, ScanFlags::CLASSIFY, 0),
        }
    }
    for (request, reply) in requests.iter().zip(replies) {
        reply.into_iter().for_each(|reply| drop(request.reply.set(reply)));
    }
    state.classify_requests.retain(|request| request.reply.get().is_none());
    if state.classify_requests.is_empty() {
        classifier.evict_overlays();
    }
    has_changed
}
