//! The folders that have no watch, each with the times at which it was last verified.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::time::{Duration, Instant};

use everfind_fs::{paths, system};
use everfind_query::{Micros, RawPath, Stamp};

use super::level::{CheckLevel, Cost, QUICK};
use crate::scan::diff::Listed;

/// How long the backlog of a large scope is reused. It errs only on the old side.
const BACKLOG_LIFETIME: Duration = Duration::from_secs(2);

/// Checks record their results here without the root's lock, so that each sees the others' at once.
/// A scan replaces the whole record, so a check that began before the scan cannot outdate it.
pub struct UnwatchedFolder {
    pub path: RawPath,
    pub has_rules: bool,
    entries: usize,
    identity: u64,
    /// While the folder's stamp has this version, the index has its names.
    version: AtomicU64,
    /// By [`CheckLevel`].
    verified_at: [AtomicI64; 3],
}

impl UnwatchedFolder {
    pub fn stamp(&self) -> Stamp {
        Stamp { identity: self.identity, version: self.version.load(Relaxed) }
    }

    pub fn cost(&self, level: CheckLevel) -> Cost {
        level.cost(self.entries, self.has_rules)
    }

    /// A time after `now` proves nothing: the clock has been set back.
    pub fn verified_at(&self, level: CheckLevel, now: Micros) -> Micros {
        Some(self.verified_at[level as usize].load(Relaxed)).filter(|&at| at <= now).unwrap_or(0)
    }

    /// Records that the index was right about the folder, which had this version, at `time` or later.
    pub fn note_verified(&self, level: CheckLevel, version: u64, time: Micros) {
        self.version.store(version, Relaxed);
        self.verified_at[..=level as usize].iter().for_each(|at| at.store(time, Relaxed));
    }
}

/// What there is to check in a scope, by [`CheckLevel`].
#[derive(Clone, Copy)]
pub struct Backlog {
    oldest: [Micros; 3],
    cost: [Cost; 3],
}

impl Backlog {
    /// When the folder that was verified longest ago was.
    pub fn checked_at(&self, level: CheckLevel) -> Micros {
        self.oldest[level as usize]
    }

    pub fn cost(&self, level: CheckLevel) -> Cost {
        self.cost[level as usize]
    }
}

/// Paths are relative to the root.
#[derive(Default)]
pub struct Unwatched {
    folders: BTreeMap<RawPath, Arc<UnwatchedFolder>>,
    /// That of checking them all, by [`CheckLevel`].
    cost: [Cost; 3],
    /// The last large backlog, as adding it up takes longer than most searches.
    cached: Option<(RawPath, Backlog, Instant)>,
}

impl Unwatched {
    pub fn len(&self) -> usize {
        self.folders.len()
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    pub fn contains(&self, folder: &[u8]) -> bool {
        self.folders.contains_key(folder)
    }

    pub fn any_within(&self, scope: &RawPath) -> bool {
        !self.is_empty() && self.within(scope).next().is_some()
    }

    pub fn count_within(&self, scope: &RawPath) -> usize {
        if scope.0.is_empty() { self.len() } else { self.within(scope).count() }
    }

    pub fn paths_within(&self, scope: &RawPath) -> impl Iterator<Item = &RawPath> + use<'_> {
        self.within(scope).map(|folder| &folder.path)
    }

    /// Those at and below `scope`, in the order of their paths.
    pub fn within(&self, scope: &RawPath) -> impl Iterator<Item = &Arc<UnwatchedFolder>> + use<'_> {
        paths::within(&self.folders, scope).map(|(_, folder)| folder)
    }

    /// Those on the way to `path`.
    pub fn above<'a>(
        &'a self,
        path: &'a RawPath,
    ) -> impl Iterator<Item = &'a Arc<UnwatchedFolder>> {
        paths::steps(path).filter_map(|(folder, _)| self.folders.get(folder))
    }

    /// All of them once, beginning after `path` and wrapping round.
    pub fn after(&self, path: &RawPath) -> impl Iterator<Item = &Arc<UnwatchedFolder>> + use<'_> {
        let later = self.folders.range::<RawPath, _>((Bound::Excluded(path), Bound::Unbounded));
        later.chain(self.folders.range::<RawPath, _>(..=path)).map(|(_, folder)| folder)
    }

    /// The cost of checking them all.
    pub fn cost(&self, level: CheckLevel) -> Cost {
        self.cost[level as usize]
    }

    /// `None` if all of `scope` is watched.
    pub fn backlog(&self, scope: &RawPath) -> Option<Backlog> {
        let now = system::now();
        let mut backlog = Backlog { oldest: [now; 3], cost: [0; 3] };
        for folder in self.within(scope) {
            for level in CheckLevel::ALL {
                let oldest = &mut backlog.oldest[level as usize];
                *oldest = folder.verified_at(level, now).min(*oldest);
                backlog.cost[level as usize] += folder.cost(level);
            }
        }
        (backlog.cost(CheckLevel::Names) > 0).then_some(backlog)
    }

    /// The same, but a large one may be a moment old.
    pub fn cached_backlog(&mut self, scope: &RawPath) -> Option<Backlog> {
        if let Some((path, backlog, at)) = &self.cached
            && path == scope
            && at.elapsed() < BACKLOG_LIFETIME
        {
            return Some(*backlog);
        }
        let backlog = self.backlog(scope)?;
        if backlog.cost(CheckLevel::Names) > QUICK {
            self.cached = Some((scope.clone(), backlog, Instant::now()));
        }
        Some(backlog)
    }

    pub fn clear_cache(&mut self) {
        self.cached = None;
    }

    /// Adds a folder that the index was right about at `time`.
    pub fn insert(&mut self, path: &RawPath, listed: Listed, time: Micros) {
        self.replace(UnwatchedFolder {
            path: path.clone(),
            has_rules: listed.has_rules,
            entries: listed.entries,
            identity: listed.stamp.identity,
            version: listed.stamp.version.into(),
            verified_at: [time; 3].map(AtomicI64::new),
        });
    }

    /// Makes the next check list a folder whose entries were edited without a listing.
    pub fn distrust_stamp(&mut self, path: &[u8]) {
        let Some(old) = self.folders.get(path) else { return };
        self.replace(UnwatchedFolder {
            path: old.path.clone(),
            // It may have gained an ignore file.
            has_rules: true,
            version: 0.into(),
            verified_at: old.verified_at.each_ref().map(|at| at.load(Relaxed).into()),
            ..**old
        });
    }

    pub fn remove(&mut self, path: &RawPath) {
        let removed = self.folders.remove(path);
        self.deduct(removed);
    }

    pub fn remove_within(&mut self, path: &RawPath) {
        let removed = paths::take_within(&mut self.folders, path);
        self.deduct(removed.into_iter().map(|(_, folder)| folder));
    }

    fn replace(&mut self, folder: UnwatchedFolder) {
        CheckLevel::ALL.into_iter().for_each(|it| self.cost[it as usize] += folder.cost(it));
        let old = self.folders.insert(folder.path.clone(), Arc::new(folder));
        self.deduct(old);
        self.clear_cache();
    }

    fn deduct(&mut self, removed: impl IntoIterator<Item = Arc<UnwatchedFolder>>) {
        for folder in removed {
            CheckLevel::ALL.into_iter().for_each(|it| self.cost[it as usize] -= folder.cost(it));
            self.clear_cache();
        }
    }
}
