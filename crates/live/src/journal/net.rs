//! Folds records into one difference for each path.

use std::collections::HashMap;

use everfind_fs::file_times::CLOCK_LAG;
use everfind_query::{Micros, RawPath};

use super::reader::Reader;
use super::record::{Difference, Marks};

/// Where a net change begins.
#[derive(Clone, Copy)]
pub enum Since {
    Position(Micros),
    Time(Micros),
}

/// Paths are relative to the root.
#[derive(Default)]
pub struct Net(pub HashMap<RawPath, Difference>);

impl Net {
    pub fn add(&mut self, path: &RawPath, record: Difference) {
        match self.0.get_mut(path) {
            Some(difference) => difference.extend(&record),
            None => drop(self.0.insert(path.clone(), record)),
        }
    }

    /// The net change of `scope` and all below it, up to the position `until` and the time `before`.
    /// It is `None` if `since` is a position that the log lacks, and comes with whether the log was
    /// undamaged.
    pub fn read(
        reader: &Reader,
        scope: &RawPath,
        since: Since,
        until: Micros,
        before: Micros,
    ) -> Option<(Net, bool)> {
        let (Since::Position(after) | Since::Time(after)) = since;
        let mut net = Net::default();
        let reading = reader.read(after, until, &mut |path, record| {
            let lag = if record.marks.contains(Marks::APPROXIMATE) { CLOCK_LAG } else { 0 };
            let is_late_enough = matches!(since, Since::Position(_)) || record.time >= after - lag;
            if is_late_enough && record.time < before && path.below(scope).is_some() {
                net.add(path, record);
            }
        });
        net.0.retain(|_, it| match it.marks.contains(Marks::REPLAY_ONLY) {
            true => it.marks.contains(Marks::MOUNT),
            false => it.before.is_some() || it.after.is_some(),
        });
        (reading.has_start || matches!(since, Since::Time(_))).then_some((net, reading.is_whole))
    }
}
