//! Ranks the folders of all roots, and chooses those that are to be watched.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use everfind_fs::system;
use everfind_fs::watch::{MAX_PATH_BYTES, Watch};
use everfind_index::{Id, Index, ROOT};
use everfind_query::{Flags, Micros, RawPath};

use super::searches::SearchedScope;
use crate::entry::is_open_folder;
use crate::sync::shared::Shared;

/// A folder counts as changed for this long.
const CHANGE_LIFETIME: Duration = Duration::from_secs(60 * 60);
/// The folders of caches that carry no `CACHEDIR.TAG`.
const CACHE_NAMES: [&[u8]; 3] = [b".cache", b"__pycache__", b".npm"];
/// When watches are short, one in this many is left free for folders that are yet to be made.
const SPARE_RATIO: usize = 256;

/// The lowest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    /// No search is near it.
    Idle {
        is_added: bool,
        is_project: bool,
    },
    /// A project folder in a scope that is too large to be watched whole.
    InLargeScope {
        is_added: bool,
    },
    Changed,
    Searched(Instant),
}

/// In the order of a walk, so a subtree is a range, and a parent comes before its subfolders.
struct Candidate {
    root: usize,
    id: Id,
    parent: Option<usize>,
    depth: u32,
    watch: Option<Watch>,
    is_project: bool,
    priority: Priority,
    is_chosen: bool,
    /// It shares the watch of a higher folder, which is the same one in another root.
    is_shared: bool,
}

/// The changes that would put the watches on the highest folders.
pub struct Ranking {
    roots: Vec<(Arc<Shared>, Arc<Index>)>,
    candidates: Vec<Candidate>,
    /// The chosen folders that have no watch. The highest is first, and a parent before its own.
    pub gains: Vec<usize>,
    /// How many of those lie in searched scopes, or on the way to one.
    pub searched_gains: usize,
    /// The watched folders that were not chosen. The lowest is first, and a parent after its own.
    pub losses: Vec<usize>,
    /// The watches to leave free.
    pub spare: usize,
    /// For each scope, whether all of it was chosen.
    pub chosen_scopes: Vec<bool>,
}

impl Ranking {
    pub fn new(roots: &[Arc<Shared>], scopes: &[SearchedScope], capacity: usize) -> Ranking {
        let roots: Vec<_> = roots.iter().map(|it| (it.clone(), it.index.current())).collect();
        let mut candidates = Vec::new();
        for (position, (shared, index)) in roots.iter().enumerate() {
            walk(position, shared, index, &mut candidates);
        }
        let is_short = count_needy(&candidates) > capacity;
        let mut ranking = Ranking {
            roots,
            candidates,
            gains: Vec::new(),
            searched_gains: 0,
            losses: Vec::new(),
            spare: if is_short { capacity / SPARE_RATIO } else { 0 },
            chosen_scopes: Vec::new(),
        };
        let capacity = capacity - ranking.spare;
        let parts: Vec<_> = scopes.iter().map(|scope| ranking.raise(scope, capacity)).collect();
        ranking.raise_parents();
        ranking.choose(capacity);
        let is_chosen =
            |part: &Range<usize>| ranking.candidates[part.clone()].iter().all(|it| it.is_chosen);
        ranking.chosen_scopes = parts.iter().map(|parts| parts.iter().all(is_chosen)).collect();
        ranking
    }

    /// The watches that these of the gains take.
    pub fn cost(&self, gains: &[usize]) -> usize {
        gains.iter().filter(|&&position| !self.candidates[position].is_shared).count()
    }

    /// The root of one of the gains or losses, and its path there.
    pub fn locate(&self, position: usize) -> (&Arc<Shared>, RawPath) {
        let (shared, index) = &self.roots[self.candidates[position].root];
        let upwards = std::iter::successors(Some(position), |&it| self.candidates[it].parent);
        let ids: Vec<_> = upwards.map(|it| self.candidates[it].id).collect();
        let mut path = RawPath::default();
        ids.iter().rev().skip(1).for_each(|&id| path.push(index.name(id)));
        (shared, path)
    }

    /// Raises the folders of a scope, and returns them: one range for each root that holds it.
    fn raise(&mut self, scope: &SearchedScope, capacity: usize) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        for (root, (shared, index)) in self.roots.iter().enumerate() {
            let top = scope.path.below(&shared.path).and_then(|relative| index.find(relative));
            let is_top = |it: &Candidate| it.root == root && Some(it.id) == top;
            let Some(start) = top.and_then(|_| self.candidates.iter().position(is_top)) else {
                continue;
            };
            let depth = self.candidates[start].depth;
            let below = self.candidates[start + 1..].iter().take_while(|it| it.depth > depth);
            let part = start..start + 1 + below.count();
            let fits = count_needy(&self.candidates[part.clone()]) + depth as usize <= capacity;
            let priority = match fits {
                true => Priority::Searched(scope.searched_at),
                false => Priority::InLargeScope { is_added: shared.is_added() },
            };
            for folder in
                self.candidates[part.clone()].iter_mut().filter(|it| fits || it.is_project)
            {
                folder.priority = folder.priority.max(priority);
            }
            parts.push(part);
        }
        parts
    }

    /// A folder can be watched only if its parent is.
    fn raise_parents(&mut self) {
        for position in (0..self.candidates.len()).rev() {
            let Candidate { parent, priority, .. } = self.candidates[position];
            if let Some(parent) = parent.map(|parent| &mut self.candidates[parent]) {
                parent.priority = parent.priority.max(priority);
            }
        }
    }

    fn choose(&mut self, capacity: usize) {
        let mut order: Vec<_> = (0..self.candidates.len()).collect();
        // Among equals, a watch stays where it is.
        order.sort_by_key(|&position| {
            let Candidate { priority, watch, depth, .. } = self.candidates[position];
            (Reverse(priority), watch.is_none(), depth)
        });
        let mut identities = HashSet::new();
        for position in order {
            let Candidate { root, id, parent, watch, priority, .. } = self.candidates[position];
            let identity = self.roots[root].1.stamp(id).identity;
            let is_shared = identities.contains(&identity);
            let is_free = is_shared || watch == Some(Watch::Tree);
            let is_reachable = parent.is_none_or(|parent| self.candidates[parent].is_chosen);
            if !is_reachable || !(is_free || identities.len() < capacity) {
                self.losses.extend((watch == Some(Watch::Folder)).then_some(position));
                continue;
            }
            self.candidates[position].is_chosen = true;
            self.candidates[position].is_shared = is_shared;
            identities.extend((!is_free).then_some(identity));
            if watch.is_none() {
                self.gains.push(position);
                self.searched_gains += usize::from(matches!(priority, Priority::Searched(_)));
            }
        }
        self.losses.reverse();
    }
}

/// Those that need a watch of their own.
fn count_needy(candidates: &[Candidate]) -> usize {
    candidates.iter().filter(|it| it.watch != Some(Watch::Tree)).count()
}

/// Adds the folders of one root, each with the priority that it has apart from searches.
fn walk(root: usize, shared: &Shared, index: &Index, candidates: &mut Vec<Candidate>) {
    let Some(watcher) = &shared.watcher else { return };
    // What was there before the root started says nothing of where the work is.
    let (now, age) = (system::now(), shared.started.elapsed().min(CHANGE_LIFETIME));
    let lately = now - age.as_micros() as Micros..=now;
    let is_added = shared.is_added();
    let mut path = RawPath::default();
    // Each with its parent's position and the length of its parent's path.
    let mut waiting: Vec<(Id, Option<usize>, usize)> = vec![(ROOT, None, 0)];
    while let Some((id, parent, length)) = waiting.pop() {
        let above = parent.map(|parent| &candidates[parent]);
        path.0.truncate(length);
        above.iter().for_each(|_| path.push(index.name(id)));
        // One that awaits its first listing gets its watch then, if there is one.
        let is_listed = is_open_folder(index, id) && index.stamp(id).identity != 0;
        if !is_listed || path.0.len() > MAX_PATH_BYTES {
            continue;
        }
        let is_project = above.is_none_or(|above| {
            above.is_project
                && !index.flags(id).intersects(Flags::OUTSIDE_PROJECT)
                && !CACHE_NAMES.contains(&index.name(id))
        });
        let may_be_watched = above.is_none_or(|above| above.watch.is_some());
        let watch = may_be_watched.then(|| watcher.watch_on(&path)).flatten();
        let depth = above.map_or(0, |above| above.depth + 1);
        let mut has_changed = lately.contains(&index.meta(id).modified);
        for child in index.children(id) {
            if index.is_folder(child) {
                waiting.push((child, Some(candidates.len()), path.0.len()));
            } else {
                has_changed = has_changed || lately.contains(&index.meta(child).modified);
            }
        }
        let priority =
            if has_changed { Priority::Changed } else { Priority::Idle { is_added, is_project } };
        let (is_chosen, is_shared) = (false, false);
        candidates.push(Candidate {
            root,
            id,
            parent,
            depth,
            watch,
            is_project,
            priority,
            is_chosen,
            is_shared,
        });
    }
}
