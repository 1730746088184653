//! Narrows a search's matches, and tells when an update would pay.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use everfind_index::{Id, Index, Selection, bits};
use everfind_query::{CancelToken, ContentQuery, ContentSettings, RawPath, SearchSummary};
use hashbrown::HashSet;
use parking_lot::{Mutex, MutexGuard};

use super::mapping::{Mapping, can_be_indexed};
use crate::store::contents::ContentStore;

/// Opening a file takes about as long as searching so many bytes.
const FILE_COST: u64 = 16 << 10;
/// A scope that costs less is read in a few milliseconds, and gets no index.
const MIN_SCOPE_COST: u64 = 8 << 20;
/// Files that cost less are left out of an index that exists.
const MIN_UPDATE_COST: u64 = 512 << 10;
/// An index that had to make room is not built again for so long, or two would take turns.
const EVICTION_REST: Duration = Duration::from_secs(300);
/// How exactly the time of an index's last use is recorded.
const USE_INTERVAL: Duration = Duration::from_secs(1);

/// What one process knows of one root's content index.
#[derive(Default)]
pub struct ContentIndex {
    pub(super) state: Mutex<State>,
    /// The files that a running update has yet to read.
    pub(super) files_left: AtomicU64,
    pub(super) closed: CancelToken,
}

#[derive(Default)]
pub(super) struct State {
    pub mapping: Mapping,
    /// The keys of the files that updates have left out, under these settings.
    pub declined: Arc<HashSet<u64>>,
    /// An update that extracted no documents has added to those.
    pub has_declined_documents: bool,
    settings: Option<ContentSettings>,
    /// The rewrites that the segments were last compared with.
    rewrite_count: Option<u64>,
    /// An update runs in the background, or waits for its turn.
    pub is_updating: bool,
    /// No such update starts before then.
    pub rests_until: Option<Instant>,
    marked_used: Option<Instant>,
}

/// What it costs to search these entries, in bytes.
pub(super) fn costs(index: &Index, ids: &[Id]) -> impl Iterator<Item = u64> {
    let metas = ids.iter().map(|&id| index.meta(id));
    metas.filter(can_be_indexed).map(|meta| meta.size.saturating_add(FILE_COST))
}

fn costs_at_least(index: &Index, ids: &[Id], least: u64) -> bool {
    costs(index, ids).try_fold(least, u64::checked_sub).is_none()
}

impl ContentIndex {
    /// Drops the selected files in which the query can find nothing, and counts them in `summary`.
    /// The sizes and times of `index` must be current. Unless the process `is_long_lived`, it opens no
    /// segments that take longer to verify than the files take to read.
    pub fn narrow(
        &self,
        store: &ContentStore,
        (index, mut selection): (&Arc<Index>, Selection),
        query: &ContentQuery,
        is_long_lived: bool,
        summary: &mut SearchSummary,
    ) {
        if !is_long_lived
            && self.state.lock().mapping.segments.files() == 0
            && !costs_at_least(index, &selection.ids_except(&[]), store.bytes(index.root()))
        {
            return;
        }
        let segments = self.current(store, index.root(), query.settings).mapping.segments.clone();
        let mut found = segments.find(query);
        let state = &mut *self.state.lock();
        if !Arc::ptr_eq(&state.mapping.segments, &segments) {
            found = state.mapping.segments.find(query);
        }
        state.look_up(index, &selection, query);
        summary.wants_content_index |= state.wants_update(index, &selection);
        if state.mapping.segments.files() == 0 {
            return;
        }
        let mut ruled_out = state.mapping.indexed.clone();
        let mut keep = |id| bits::clear(&mut ruled_out, id as usize);
        found.into_iter().filter_map(|file| state.mapping.entry(file)).for_each(&mut keep);
        for path in &query.except {
            let covers_root = index.root().below(path).map(|_| &b""[..]);
            let top = covers_root.or(path.below(index.root())).and_then(|rest| index.find(rest));
            let mut below = Vec::from_iter(top);
            while let Some(id) = below.pop() {
                keep(id);
                below.extend(index.children(id));
            }
        }
        summary.ruled_out += selection.remove(&ruled_out);
        if state.marked_used.is_none_or(|time| time.elapsed() > USE_INTERVAL) {
            state.marked_used = Some(Instant::now());
            store.mark_used(index.root());
        }
    }

    /// Whether an update would pay for a search that could not be narrowed.
    pub fn wants_update(
        &self,
        store: &ContentStore,
        (index, selection): (&Arc<Index>, Selection),
        query: &ContentQuery,
    ) -> bool {
        let mut state = self.current(store, index.root(), query.settings);
        state.look_up(index, &selection, query);
        state.wants_update(index, &selection)
    }

    /// The files that a running update has yet to read.
    pub fn files_left(&self) -> u64 {
        self.files_left.load(Ordering::Relaxed)
    }

    /// Ends a running update.
    pub fn close(&self) {
        self.closed.cancel();
    }

    /// The state, with the segments that are on the disk now. Any process may have changed those.
    pub(super) fn current(
        &self,
        store: &ContentStore,
        root: &RawPath,
        settings: ContentSettings,
    ) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        if state.settings.replace(settings) != Some(settings) {
            store.apply(settings);
            (state.declined, state.rests_until, state.mapping) = Default::default();
        }
        let listed = store.segments(root);
        if listed.is_none() && state.mapping.segments.files() > 0 {
            state.rests_until = Some(Instant::now() + EVICTION_REST);
        }
        let (listed, rewrite_count) = (listed.unwrap_or_default(), store.rewrite_count(root));
        let segments = state.mapping.segments.clone();
        let are_listed = segments.are(&listed);
        if !are_listed || state.rewrite_count != rewrite_count {
            state.rewrite_count = rewrite_count;
            match store.rewrites(root) {
                Some(rewrites) if are_listed && segments.know_of(&rewrites) => {}
                Some(rewrites) => {
                    let segments = segments.reopen(listed, settings.rules_digest, &rewrites);
                    state.mapping = Mapping::new(Arc::new(segments));
                }
                None => state.mapping = Mapping::default(),
            }
        }
        state
    }
}

impl State {
    /// Extends the mapping to the selection, unless there is nothing to look up in.
    fn look_up(&mut self, index: &Arc<Index>, selection: &Selection, query: &ContentQuery) {
        if query.decodes && std::mem::take(&mut self.has_declined_documents) {
            self.declined = Arc::default();
            self.mapping = Mapping::new(self.mapping.segments.clone());
        }
        if self.mapping.segments.files() > 0 || !self.declined.is_empty() {
            self.mapping.extend(index, selection, &self.declined);
        }
    }

    fn wants_update(&self, index: &Index, selection: &Selection) -> bool {
        let is_new = self.mapping.segments.files() == 0;
        let least = if is_new { MIN_SCOPE_COST } else { MIN_UPDATE_COST };
        let missing = || selection.ids_except(&[&self.mapping.indexed, &self.mapping.declined]);
        !self.is_updating
            && self.settings.is_some_and(|settings| settings.max_bytes > 0)
            && self.rests_until.is_none_or(|time| time <= Instant::now())
            && costs_at_least(index, &missing(), least)
    }
}
