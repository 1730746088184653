//! The roots that are in memory, and which of them serves a scope.

use std::sync::Arc;
use std::time::Duration;

use everfind_query::{Error, PathRule, RawPath};
use parking_lot::Mutex;

use crate::priority::balancer::Balancer;
use crate::root::Root;
use crate::store::files::{MAX_CACHED_ROOTS, Store, added_roots};
use crate::sync::shared::{Context, Origin};
use everfind_fs::mounts::{self, MountKind};
use everfind_fs::skipped;

pub struct Registry {
    pub context: Arc<Context>,
    pub balancer: Arc<Balancer>,
    /// The most recently used is last.
    roots: Mutex<Vec<Arc<Root>>>,
    /// The added roots, once they have been read.
    pub added: Mutex<Option<Vec<RawPath>>>,
}

impl Registry {
    pub fn new(context: Context) -> Registry {
        let balancer = Arc::new(Balancer::new(context.allocator.clone()));
        Registry {
            context: Arc::new(context),
            balancer,
            roots: Mutex::default(),
            added: Mutex::default(),
        }
    }

    pub fn store(&self) -> &Store {
        &self.context.store
    }

    /// The added roots for which `keep` holds, without reading the store again.
    pub fn added_where(&self, keep: impl Fn(&RawPath) -> bool) -> Vec<RawPath> {
        let mut added = self.added.lock();
        let added = added.get_or_insert_with(|| added_roots(self.store().folder()));
        added.iter().filter(|root| keep(root)).cloned().collect()
    }

    pub fn all(&self) -> Vec<Arc<Root>> {
        self.roots.lock().clone()
    }

    /// The root to ask about `scope`: the outermost that watches it, else the innermost that may
    /// hold it, in memory or saved, else a new one.
    pub fn for_scope(&self, scope: &RawPath, excluded: &[PathRule]) -> Result<Arc<Root>, Error> {
        if skipped::needs_own_index(scope) {
            return self.at(scope, excluded);
        }
        let mut around = self.all();
        around.retain(|root| scope.below(root.path()).is_some());
        around.retain(|root| self.keep_if_healthy(root) && root.may_cover(scope));
        around.sort_by_key(|root| root.path().0.len());
        if let [outer, inner @ ..] = &around[..] {
            let watches = |root: &Root| {
                root.path()
                    .below(outer.path())
                    .is_some_and(|relative| outer.watches(&relative.into()))
            };
            let is_needed = |root: &Root| root.is_unplugged_now() || root.journal().is_in_use();
            let (covered, kept): (Vec<_>, Vec<_>) =
                inner.iter().partition(|root| watches(root) && !is_needed(root));
            covered.into_iter().for_each(|root| self.drop_root(root));
            let chosen = kept.last().copied().unwrap_or(outer);
            self.touch(chosen);
            return Ok(chosen.clone());
        }

        let path = scope.to_path();
        let table = mounts::current();
        let is_local = table.kind_at(scope) != MountKind::Remote;
        let above = path.ancestors().map(RawPath::from);
        let near = above
            .take_while(|above| is_local || table.containing(above) == table.containing(scope));
        let unloaded =
            near.filter(|above| !self.roots.lock().iter().any(|root| root.path() == above));
        let saved = self.context.store.first_saved(unloaded);
        self.at(saved.as_ref().unwrap_or(scope), excluded)
    }

    /// The root at exactly `path`, started if need be.
    pub fn at(&self, path: &RawPath, excluded: &[PathRule]) -> Result<Arc<Root>, Error> {
        let mut roots = self.roots.lock();
        roots.retain(|root| root.path() != path || root.is_healthy());
        match roots.iter().find(|root| root.path() == path) {
            Some(root) => Ok(root.clone()),
            None => self.start(&mut roots, path, excluded, Origin::Snapshot),
        }
    }

    /// Replaces the root at `path` with one that starts from nothing.
    pub fn rebuild(&self, path: &RawPath, excluded: &[PathRule]) -> Result<Arc<Root>, Error> {
        let mut roots = self.roots.lock();
        // Closed at once, as the new one needs its journal's lock.
        roots.extract_if(.., |root| root.path() == path).for_each(|root| root.close());
        self.start(&mut roots, path, excluded, Origin::Crawl)
    }

    /// Stops the root at `path`, and says whether there was one.
    pub fn close(&self, path: &RawPath) -> bool {
        let closed: Vec<_> = self.roots.lock().extract_if(.., |root| root.path() == path).collect();
        closed.iter().for_each(|root| root.close());
        !closed.is_empty()
    }

    /// Saves and stops the roots that were only searched, and not within `time`.
    pub fn close_idle(&self, time: Duration) {
        for root in self.all().into_iter().filter(|it| !it.is_added() && it.is_idle_for(time)) {
            root.save_if_worthwhile();
            self.drop_root(&root);
        }
    }

    fn start(
        &self,
        roots: &mut Vec<Arc<Root>>,
        path: &RawPath,
        excluded: &[PathRule],
        origin: Origin,
    ) -> Result<Arc<Root>, Error> {
        // A root that a search holds is not evicted, so one with many scopes may exceed the limit.
        let mut excess = (roots.iter().filter(|root| !root.is_added()).count() + 1)
            .saturating_sub(MAX_CACHED_ROOTS);
        roots.retain(|root| {
            let is_evicted = excess > 0 && !root.is_added() && Arc::strong_count(root) == 1;
            excess -= usize::from(is_evicted);
            !is_evicted
        });
        let root = Arc::new(Root::start(path, &self.context, &self.balancer, excluded, origin)?);
        roots.push(root.clone());
        Ok(root)
    }

    fn keep_if_healthy(&self, root: &Arc<Root>) -> bool {
        let is_healthy = root.is_healthy();
        if !is_healthy {
            self.drop_root(root);
        }
        is_healthy
    }

    /// It ends when the last query that is using it does.
    fn drop_root(&self, root: &Arc<Root>) {
        self.roots.lock().retain(|other| !Arc::ptr_eq(other, root));
    }

    fn touch(&self, root: &Arc<Root>) {
        let mut roots = self.roots.lock();
        if let Some(position) = roots.iter().position(|other| Arc::ptr_eq(other, root)) {
            roots[position..].rotate_left(1);
        }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.balancer.stop();
    }
}
