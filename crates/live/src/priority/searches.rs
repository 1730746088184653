//! The scopes that were searched lately, whose folders are watched first.

use std::time::{Duration, Instant};

use everfind_query::RawPath;

/// A scope keeps its priority for this long after a search.
const IN_USE: Duration = Duration::from_secs(10 * 60);
/// A scope that could not be watched whole asks again after this long.
const RETRY_DELAY: Duration = Duration::from_secs(60);
const MAX_SCOPES: usize = 32;

#[derive(Clone)]
pub struct SearchedScope {
    pub path: RawPath,
    /// When its latest search began. The scopes of one search are equal, so none evicts another.
    pub searched_at: Instant,
    outcome: Outcome,
}

/// What the last ranking did for a scope.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// It was not ranked, or later searches took its watches.
    None,
    /// It waits for the next.
    Pending,
    /// All of it was chosen.
    Chosen,
    /// It did not fit, though nothing came before it.
    TooLarge(Instant),
}

/// How soon a search needs the watches moved.
#[derive(PartialEq)]
pub enum Urgency {
    Now,
    /// Only the folders that are new in its scope lack them.
    Soon,
    None,
}

#[derive(Default)]
pub struct Searches(Vec<SearchedScope>);

impl Searches {
    pub fn note(&mut self, path: &RawPath, began: Instant, has_unwatched: bool) -> Urgency {
        let position = self.0.iter().position(|it| it.path == *path).unwrap_or_else(|| {
            self.0.sort_by_key(|it| std::cmp::Reverse(it.searched_at));
            self.0.truncate(MAX_SCOPES - 1);
            let (path, outcome) = (path.clone(), Outcome::None);
            self.0.push(SearchedScope { path, searched_at: began, outcome });
            self.0.len() - 1
        });
        let scope = &mut self.0[position];
        scope.searched_at = scope.searched_at.max(began);
        match scope.outcome {
            _ if !has_unwatched => Urgency::None,
            Outcome::Chosen => Urgency::Soon,
            Outcome::TooLarge(at) if at.elapsed() < RETRY_DELAY => Urgency::None,
            Outcome::TooLarge(_) => {
                // It is ranked again at the usual pace, and no search waits for that.
                scope.outcome = Outcome::TooLarge(Instant::now());
                Urgency::Soon
            }
            Outcome::None | Outcome::Pending => {
                scope.outcome = Outcome::Pending;
                Urgency::Now
            }
        }
    }

    pub fn is_pending(&self, path: &RawPath) -> bool {
        self.0.iter().any(|it| it.outcome == Outcome::Pending && it.path == *path)
    }

    pub fn has_pending(&self) -> bool {
        self.0.iter().any(|it| it.outcome == Outcome::Pending)
    }

    pub fn is_in_use(&self) -> bool {
        self.0.iter().any(|it| it.searched_at.elapsed() < IN_USE)
    }

    pub fn retain(&mut self, keep: impl Fn(&RawPath) -> bool) {
        self.0.retain(|it| keep(&it.path));
    }

    /// Those that still have priority.
    pub fn current(&mut self) -> Vec<SearchedScope> {
        self.0.retain(|it| it.searched_at.elapsed() < IN_USE || it.outcome == Outcome::Pending);
        self.0.clone()
    }

    /// Records for each of the scopes that were ranked whether all of it was chosen.
    pub fn note_ranked(&mut self, ranked: &[SearchedScope], is_chosen: impl Fn(usize) -> bool) {
        let latest = ranked.iter().map(|it| it.searched_at).max();
        for (position, then) in ranked.iter().enumerate() {
            let Some(scope) = self.0.iter_mut().find(|it| it.path == then.path) else { continue };
            scope.outcome = match scope.outcome {
                Outcome::Pending if then.outcome != Outcome::Pending => Outcome::Pending,
                _ if is_chosen(position) => Outcome::Chosen,
                _ if Some(then.searched_at) == latest => Outcome::TooLarge(Instant::now()),
                known @ Outcome::TooLarge(_) => known,
                _ => Outcome::None,
            };
        }
    }
}
