//! What a root's entries are classified by: its repositories, the rules above it, and its variants.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use everfind_index::Index;
use everfind_query::{GitEnvironment, RawPath};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ignore_walk::{is_followed, stale_folders};
use super::request::{Reply, VariantKey};
use super::variant::Variant;
use everfind_fs::ignore::{Extent, GIT, IgnoreStack, Repositories};

/// The order of relevance waits for no refresh, so one follows this long after a change in `.git`.
const REFRESH_DELAY: Duration = Duration::from_secs(1);
/// Variants kept for one root.
const MAX_VARIANTS: usize = 8;

pub struct Classifier {
    repositories: Arc<Repositories>,
    /// The stack in the folder that holds the root.
    pub above: IgnoreStack,
    /// A digest of that and of the `exclude` rules.
    pub digest: u64,
    /// The most recently used is last.
    variants: Vec<Variant>,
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
            variants: Vec::new(),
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

    /// Notes a visit to the folder at an absolute path, and whether it edited the index.
    pub fn note_visit(&mut self, folder: &RawPath, has_edited: bool) {
        self.variants.iter_mut().for_each(|variant| variant.note_visit(folder, has_edited));
        if let Some(top) = self.repositories.note_change(folder) {
            let is_urgent = self.repositories.is_incomplete(&top);
            let at = Instant::now() + if is_urgent { Duration::ZERO } else { REFRESH_DELAY };
            self.refresh_at = Some(self.refresh_at.map_or(at, |earlier| earlier.min(at)));
            self.touched.insert(top);
        }
    }

    /// Notes that an ignore input in the folder has changed, or that the folder has moved here.
    pub fn note_new_rules(&mut self, folder: &RawPath) {
        self.note_visit(&folder.join(GIT), false);
        self.variants.iter_mut().for_each(|variant| variant.invalidate(folder, Extent::Subtree));
    }

    /// Notes that a folder is gone, and says whether it held a repository.
    pub fn note_removal(&mut self, folder: &RawPath) -> bool {
        self.variants.iter_mut().for_each(|variant| variant.note_removal(folder));
        self.repositories.forget(folder)
    }

    /// Notes that the entries have new ids.
    pub fn note_compaction(&mut self) {
        self.variants.iter_mut().for_each(Variant::reset);
    }

    /// The variant with that key, which becomes the most recently used.
    fn variant(&mut self, key: &VariantKey) -> &mut Variant {
        let known = self.variants.iter().position(|variant| variant.key == *key);
        let variant =
            known.map_or_else(|| Variant::new(key.clone()), |at| self.variants.remove(at));
        self.variants.push_mut(variant)
    }

    /// Drops the least recently used beyond the limit.
    pub fn evict_variants(&mut self) {
        self.variants.drain(..self.variants.len().saturating_sub(MAX_VARIANTS));
    }

    /// Refreshes the working trees with a change in `.git`, and returns the folders to classify.
    pub fn refresh_touched(&mut self, index: &Index) -> Vec<(RawPath, Extent)> {
        let Classifier { repositories, touched, refresh_at, .. } = self;
        *refresh_at = None;
        let changes =
            std::mem::take(touched).into_iter().filter_map(|it| repositories.refresh_at(&it));
        changes.flat_map(|change| stale_folders(index, index.root(), &change)).collect()
    }

    /// Refreshes all that bears on `scope`, and adds the folders to classify to `stale`.
    pub fn refresh(
        &mut self,
        index: &Index,
        scope: &RawPath,
        excluded: &[u8],
        stale: &mut Vec<(RawPath, Extent)>,
    ) -> Reply {
        for change in self.repositories.refresh(scope, |folder| is_followed(index, folder)) {
            stale.extend(stale_folders(index, index.root(), &change));
        }
        if self.read_outer_rules(index.root(), excluded) {
            stale.push((RawPath::default(), Extent::Subtree));
        }
        Reply { index: None, damaged: self.repositories.damaged(scope) }
    }

    /// Takes a variant a step further, and replies once it is up to date.
    pub fn advance(
        &mut self,
        index: &Index,
        key: &VariantKey,
        is_started: &OnceLock<()>,
    ) -> Option<Reply> {
        let variant = self.variant(key);
        if variant.is_idle() && (is_started.set(()).is_ok() || variant.is_blank()) {
            variant.refresh(index);
        }
        variant.advance(index);
        (variant.is_idle() && is_started.get().is_some()).then(|| variant.reply(index))
    }
}
