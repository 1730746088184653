//! The stage that keeps the flags `IGNORED` and `VENDORED` true when no file of the tree changed.
//!
//! A visit classifies the entries that it sees. But a repository's index, configuration and exclude
//! files may lie anywhere, watched or not. So a query that tests those flags posts a [`Request`],
//! and the worker looks at these files and queues the folders that a change bears on.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use everfind_index::{Id, Index};
use everfind_query::{Flags, GitEnvironment, RawPath};
use parking_lot::MutexGuard;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::diff::BARRED;
use super::queue::Look;
use super::state::{Lane, State};
use super::variant::{Variant, VariantKey};
use super::worker::Worker;
use crate::ignore::{Change, Extent, GIT, IgnoreStack, Repositories};

/// The order of relevance waits for no refresh, so one follows this long after a change in `.git`.
const REFRESH_DELAY: Duration = Duration::from_secs(1);
/// Variants kept for one root.
const MAX_VARIANTS: usize = 8;

/// What a query asks of this stage.
pub struct Request {
    pub task: Task,
    pub reply: OnceLock<Reply>,
    /// Set once the worker has read what had changed when it took the request up.
    is_started: OnceLock<()>,
}

pub enum Task {
    /// Queue what must be classified again in the folder at this absolute path.
    Refresh(RawPath),
    /// Bring this variant up to date.
    Variant(VariantKey),
}

#[derive(Clone, Default)]
pub struct Reply {
    /// The index with a variant's flags, if any differ.
    pub index: Option<Arc<Index>>,
    /// The working trees whose tracked files are unknown.
    pub damaged: Vec<RawPath>,
}

impl Request {
    pub fn new(task: Task) -> Arc<Request> {
        Arc::new(Request { task, reply: OnceLock::new(), is_started: OnceLock::new() })
    }
}

/// What the root's index is classified by.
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
}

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
            let index = shared.index();
            let mut stale = if is_due { self.refresh_touched(&index) } else { Vec::new() };
            let reply = |request: &Arc<Request>| match &request.task {
                Task::Refresh(scope) => Some(self.refresh(&index, scope, &excluded, &mut stale)),
                Task::Variant(key) => self.advance(&index, key, &request.is_started),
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
            let surplus = self.classifier.variants.len().saturating_sub(MAX_VARIANTS);
            self.classifier.variants.drain(..surplus);
        }
    }

    fn refresh_touched(&mut self, index: &Index) -> Vec<(RawPath, Extent)> {
        let Classifier { repositories, touched, refresh_at, .. } = &mut self.classifier;
        *refresh_at = None;
        let changes =
            std::mem::take(touched).into_iter().filter_map(|it| repositories.refresh_at(&it));
        changes.flat_map(|change| stale_folders(index, index.root(), &change)).collect()
    }

    fn refresh(
        &mut self,
        index: &Index,
        scope: &RawPath,
        excluded: &[u8],
        stale: &mut Vec<(RawPath, Extent)>,
    ) -> Reply {
        let classifier = &mut self.classifier;
        for change in classifier.repositories.refresh(scope, |folder| is_followed(index, folder)) {
            stale.extend(stale_folders(index, index.root(), &change));
        }
        if classifier.read_outer_rules(index.root(), excluded) {
            stale.push((RawPath::default(), Extent::Subtree));
        }
        Reply { index: None, damaged: classifier.repositories.damaged(scope) }
    }

    fn advance(
        &mut self,
        index: &Index,
        key: &VariantKey,
        is_started: &OnceLock<()>,
    ) -> Option<Reply> {
        let variant = self.classifier.variant(key);
        if variant.is_idle() && (is_started.set(()).is_ok() || variant.is_blank()) {
            variant.refresh(index);
        }
        variant.advance(index);
        (variant.is_idle() && is_started.get().is_some()).then(|| variant.reply(index))
    }
}

/// Whether any change in the folder at an absolute path leads to a visit before a query runs.
pub fn is_followed(index: &Index, folder: &RawPath) -> bool {
    let id = folder.below(index.root()).and_then(|relative| index.find(relative));
    let is_open = |id| !index.flags(id).intersects(BARRED | Flags::UNREADABLE);
    id.is_some_and(|id| index.is_folder(id) && is_open(id))
}

/// The folders at the absolute path `within` and below that a change bears on, relative to the root.
pub fn stale_folders(index: &Index, within: &RawPath, change: &Change) -> Vec<(RawPath, Extent)> {
    let relative = |path: &RawPath| RawPath::from(path.below(index.root()).unwrap_or_default());
    let start = if change.top.below(within).is_some() { &change.top } else { within };
    let id = index.find(relative(start).as_bytes());
    let mut waiting: Vec<(Id, RawPath)> = Vec::from_iter(id.map(|id| (id, start.clone())));
    let mut stale = Vec::new();
    while let Some((id, path)) = waiting.pop() {
        let Some(extent) = change.extent(&path) else { continue };
        if extent == Extent::Entries {
            let folders = index.children(id).filter(|&child| index.is_folder(child));
            waiting.extend(folders.map(|child| (child, path.join(index.name(child)))));
        }
        stale.push((relative(&path), extent));
    }
    stale
}

/// The stack in the parent of `folder`, given `stack` in the parent of `from`, which is that folder
/// or lies above it. Both paths are relative to the root.
pub fn stack_above(
    index: &Index,
    stack: &IgnoreStack,
    from: &RawPath,
    folder: &RawPath,
) -> IgnoreStack {
    let (mut stack, mut absolute) = (stack.clone(), index.root().join(from.as_bytes()));
    let mut id = index.find(from.as_bytes());
    for (_, name) in crate::paths::steps(&folder.below(from).unwrap_or_default().into()) {
        let child = |name: &[u8]| index.child(id?, name);
        stack = stack.enter(index.root(), &absolute, |name| child(name).is_some());
        id = child(name);
        absolute.push(name);
    }
    stack
}
