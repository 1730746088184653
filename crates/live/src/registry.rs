//! The roots that are in memory, and which of them serves a scope.

use std::sync::Arc;

use everfind_query::{Error, PathRule, RawPath};
use parking_lot::Mutex;

use crate::root::{Context, Root};
use everfind_fs::mounts::{self, Kind};

pub struct Registry {
    pub context: Arc<Context>,
    /// The most recently used is last.
    roots: Mutex<Vec<Arc<Root>>>,
}

impl Registry {
    pub fn new(context: Context) -> Registry {
        Registry { context: Arc::new(context), roots: Mutex::default() }
    }

    pub fn all(&self) -> Vec<Arc<Root>> {
        self.roots.lock().clone()
    }

    /// The root to ask about `scope`: the outermost that follows it, else the innermost that may
    /// hold it, in memory or saved, else a new one.
    pub fn serving(&self, scope: &RawPath, excluded: &[PathRule]) -> Result<Arc<Root>, Error> {
        let mut around = self.all();
        around.retain(|root| scope.below(root.path()).is_some());
        around.retain(|root| self.keep_if_sound(root) && root.may_cover(scope));
        around.sort_by_key(|root| root.path().0.len());
        if let [outer, inner @ ..] = &around[..] {
            let follows = |root: &Root| {
                root.path()
                    .below(outer.path())
                    .is_some_and(|relative| outer.follows(&relative.into()))
            };
            let (covered, kept): (Vec<_>, Vec<_>) =
                inner.iter().partition(|root| follows(root) && !root.is_known_unplugged());
            covered.into_iter().for_each(|root| self.drop_root(root));
            let chosen = kept.last().copied().unwrap_or(outer);
            self.touch(chosen);
            return Ok(chosen.clone());
        }

        let path = scope.to_path();
        let table = mounts::current();
        let is_local = table.kind_at(scope) != Kind::Remote;
        let above = path.ancestors().map(RawPath::from);
        let near =
            above.take_while(|above| is_local || table.holding(above) == table.holding(scope));
        let loaded = self.all();
        let unloaded = near.filter(|above| !loaded.iter().any(|root| root.path() == above));
        let saved = self.context.store.first_saved(unloaded);
        self.exactly(saved.as_ref().unwrap_or(scope), excluded)
    }

    /// The root at exactly `path`, started if need be.
    pub fn exactly(&self, path: &RawPath, excluded: &[PathRule]) -> Result<Arc<Root>, Error> {
        let mut roots = self.roots.lock();
        roots.retain(|root| root.path() != path || root.is_sound());
        match roots.iter().find(|root| root.path() == path) {
            Some(root) => Ok(root.clone()),
            None => self.start(&mut roots, path, excluded, true),
        }
    }

    /// Replaces the root at `path` with one that starts from nothing.
    pub fn rebuild(&self, path: &RawPath, excluded: &[PathRule]) -> Result<Arc<Root>, Error> {
        let mut roots = self.roots.lock();
        roots.retain(|root| root.path() != path);
        self.start(&mut roots, path, excluded, false)
    }

    /// Stops the root at `path`, and says whether there was one.
    pub fn close(&self, path: &RawPath) -> bool {
        let closed: Vec<_> = self.roots.lock().extract_if(.., |root| root.path() == path).collect();
        closed.iter().for_each(|root| root.close());
        !closed.is_empty()
    }

    fn start(
        &self,
        roots: &mut Vec<Arc<Root>>,
        path: &RawPath,
        excluded: &[PathRule],
        from_saved: bool,
    ) -> Result<Arc<Root>, Error> {
        let cached = || (0..roots.len()).filter(|&position| !roots[position].is_added());
        if let Some(oldest) =
            cached().next().filter(|_| cached().count() >= self.context.store.capacity())
        {
            roots.remove(oldest);
        }
        let root = Arc::new(Root::start(path, &self.context, excluded, from_saved)?);
        roots.push(root.clone());
        Ok(root)
    }

    fn keep_if_sound(&self, root: &Arc<Root>) -> bool {
        let is_sound = root.is_sound();
        if !is_sound {
            self.drop_root(root);
        }
        is_sound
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
