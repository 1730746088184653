//! Caches the ids that deny rules match. An id's path never changes, so a result stays valid.

use std::sync::Arc;

use everfind_query::PathRule;
use parking_lot::Mutex;

use crate::Id;

/// Lists of deny rules cached for one index; clients rarely differ.
const CAPACITY: usize = 4;

#[derive(Default)]
pub struct DenyCache(Mutex<Vec<DeniedIds>>);

#[derive(Clone)]
pub struct DeniedIds {
    rules: Arc<[PathRule]>,
    /// Ascending.
    pub ids: Arc<Vec<Id>>,
    /// The ids below this have been tested.
    pub tested: Id,
}

impl DenyCache {
    /// The cached result for `rules`, or else one in which no id has been tested.
    pub fn get(&self, rules: &[PathRule]) -> DeniedIds {
        let cached = self.0.lock().iter().find(|cached| *cached.rules == *rules).cloned();
        cached.unwrap_or_else(|| DeniedIds { rules: rules.into(), ids: Arc::default(), tested: 0 })
    }

    pub fn insert(&self, denied: DeniedIds) {
        let mut cache = self.0.lock();
        cache.retain(|cached| cached.rules != denied.rules);
        cache.insert(0, denied);
        cache.truncate(CAPACITY);
    }
}
