//! Counts the files that were read, and by reason those that were not.

use std::collections::BTreeMap;

use everfind_query::{RawPath, Unread, Warning};

/// Unread files that a note names.
const EXAMPLES: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct ReadTally {
    read: u64,
    /// For each reason, how many files, and the first few in path order.
    unread: BTreeMap<Unread, (u64, Vec<RawPath>)>,
}

impl ReadTally {
    pub fn record(&mut self, path: &RawPath, outcome: Result<(), Unread>) {
        match outcome {
            Ok(()) => self.read += 1,
            Err(reason) => self.pass_over(reason, path),
        }
    }

    pub fn read(&self) -> u64 {
        self.read
    }

    pub fn passed_over(&self) -> u64 {
        self.unread.values().map(|(count, _)| count).sum()
    }

    pub fn count(&self, reason: Unread) -> u64 {
        self.unread.get(&reason).map_or(0, |(count, _)| *count)
    }

    /// A warning for each reason. Those of the `backend` tell a file on an unplugged drive from
    /// one that was deleted during the search.
    pub fn warnings(&self, backend: &[Warning]) -> Vec<Warning> {
        let is_unplugged = backend.iter().any(|it| matches!(it, Warning::Unplugged(..)));
        let warning = |(reason, (count, examples))| {
            let is_on_drive = is_unplugged && reason == Unread::Missing;
            let reason = if is_on_drive { Unread::Unplugged } else { reason };
            Warning::Unread { reason, count, examples }
        };
        self.unread.clone().into_iter().map(warning).collect()
    }

    fn pass_over(&mut self, reason: Unread, path: &RawPath) {
        let (count, examples) = self.unread.entry(reason).or_default();
        *count += 1;
        let place = examples.partition_point(|example| example < path);
        if place < EXAMPLES {
            examples.insert(place, path.clone());
            examples.truncate(EXAMPLES);
        }
    }
}
