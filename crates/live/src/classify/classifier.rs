//! What a root's entries are classified by: its repositories, the rules above it, and its flag overlays.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use everfind_index::Index;
use everfind_query::{GitEnvironment, RawPath};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::overlay::FlagOverlay;
use super::request::{ClassifyReply, OverlayKey};
use super::walk::{is_scanned, stale_folders};
use everfind_fs::ignore::{Extent, GIT, IgnoreStack, Repositories};

/// Ranking does not wait for a refresh, so one is run this long after a change in `.git`.
const REFRESH_DELAY: Duration = Duration::from_secs(1);
/// Flag overlays kept for one root.
const MAX_OVERLAYS: usize = 8;

pub struct Classifier {
    repositories: Arc<Repositories>,
    /// The stack in the folder that holds the root.
    pub above: IgnoreStack,
    /// A digest of that and of the `exclude` rules.
    pub digest: u64,
    /// The most recently used is last.
    overlays: Vec<FlagOverlay>,
    /// The working trees with a change in `.git`, and when they are to be refreshed.
    touched: BTreeSet<RawPath>,
    pub refresh_at: Option<Instant>,
}

impl Classifier {
    pub fn new(root: &RawPath, environment: &GitEnvironment) -> Classifier {
        let repositories = Repositories::new(environment.clone());
        Classifier {
            above: IgnoreStack::new(&repositories, root),
            repositories,
            digest: 0,
            overlays: Vec::new(),
            touched: BTreeSet::new(),
            refresh_at: None,
        }
    }

    /// Reads the rules from outside the root, and says whether they or `excluded` have changed.
    pub fn read_outer_rules(&mut self, root: &RawPath, excluded: &[u8]) -> bool {
        self.above = IgnoreStack::above(&self.repositories, root, root);
        let digest = xxh3_64_with_seed(excluded, self.above.digest());
        std::mem::replace(&mut self.digest, digest) != digest
    }

    /// Notes a scan of the folder at an absolute path, and whether it edited the index.
    pub fn note_scan(&mut self, folder: &RawPath, has_edited: bool) {
        self.overlays.iter_mut().for_each(|overlay| overlay.note_scan(folder, has_edited));
        if let Some(top) = self.repositories.note_change(folder) {
            let is_urgent = self.repositories.is_incomplete(&top);
            let at = Instant::now() + if is_urgent { Duration::ZERO } else { REFRESH_DELAY };
            self.refresh_at = Some(self.refresh_at.map_or(at, |earlier| earlier.min(at)));
            self.touched.insert(top);
        }
    }

    /// Notes that an ignore input in the folder has changed, or that the folder has moved here.
    pub fn note_new_rules(&mut self, folder: &RawPath) {
        self.note_scan(&folder.join(GIT), false);
        self.overlays.iter_mut().for_each(|overlay| overlay.invalidate(folder, Extent::Subtree));
    }

    /// Notes that a folder is gone, and says whether it held a repository.
    pub fn note_removal(&mut self, folder: &RawPath) -> bool {
        self.overlays.iter_mut().for_each(|overlay| overlay.note_removal(folder));
        self.repositories.forget(folder)
    }

    /// Notes that the entries have new ids.
    pub fn note_compaction(&mut self) {
        self.overlays.iter_mut().for_each(FlagOverlay::reset);
    }

    /// The overlay with that key, which becomes the most recently used.
    fn overlay(&mut self, key: &OverlayKey) -> &mut FlagOverlay {
        let known = self.overlays.iter().position(|overlay| overlay.key == *key);
        let overlay =
            known.map_or_else(|| FlagOverlay::new(key.clone()), |at| self.overlays.remove(at));
        self.overlays.push_mut(overlay)
    }

    /// Drops the least recently used beyond the limit.
    pub fn evict_overlays(&mut self) {
        self.overlays.drain(..self.overlays.len().saturating_sub(MAX_OVERLAYS));
    }

    /// Refreshes the working trees with a change in `.git`, and returns the folders to classify.
    pub fn refresh_touched(&mut self, index: &Index) -> Vec<(RawPath, Extent)> {
        let Classifier { repositories, touched, refresh_at, .. } = self;
        *refresh_at = None;
        let changes =
            std::mem::take(touched).into_iter().filter_map(|it| repositories.refresh_at(&it));
        changes.flat_map(|change| stale_folders(index, index.root(), &change)).collect()
    }

    /// Refreshes all that affects `scope`, and adds the folders to classify to `stale`.
    pub fn refresh(
        &mut self,
        index: &Index,
        scope: &RawPath,
        excluded: &[u8],
        stale: &mut Vec<(RawPath, Extent)>,
    ) -> ClassifyReply {
        for change in self.repositories.refresh(scope, |folder| is_scanned(index, folder)) {
            stale.extend(stale_folders(index, index.root(), &change));
        }
        if self.read_outer_rules(index.root(), excluded) {
            stale.push((RawPath::default(), Extent::Subtree));
        }
        ClassifyReply { index: None, damaged: self.repositories.damaged(scope) }
    }

    /// Works on an overlay for one step, and replies once it is up to date.
    pub fn advance(
        &mut self,
        index: &Index,
        key: &OverlayKey,
        is_started: &OnceLock<()>,
    ) -> Option<ClassifyReply> {
        let overlay = self.overlay(key);
        if overlay.is_idle() && (is_started.set(()).is_ok() || overlay.is_reset()) {
            overlay.refresh(index);
        }
        overlay.advance(index);
        (overlay.is_idle() && is_started.get().is_some()).then(|| overlay.reply(index))
    }
}
