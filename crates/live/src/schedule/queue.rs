//! Folders that wait to be scanned. Several reasons to scan one folder merge into one job.

use std::collections::BTreeMap;

use everfind_fs::paths;
use everfind_query::RawPath;

use crate::scan::job::{Epoch, Job, ScanFlags};

#[derive(Default)]
pub struct Queue(BTreeMap<RawPath, Job>);

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.0.values()
    }

    pub fn oldest(&self) -> Option<Epoch> {
        self.0.values().map(|job| job.epoch).min()
    }

    /// Queues a folder, and returns its job.
    pub fn push(&mut self, folder: RawPath, flags: ScanFlags, epoch: Epoch) -> &mut Job {
        let job = self.0.entry(folder).or_insert_with(|| Job { epoch, ..Job::default() });
        job.flags |= flags;
        job.epoch = job.epoch.min(epoch);
        job
    }

    /// The folders of the jobs, up to `epoch`, that touch `scope`; those above it first.
    pub fn touching<'a>(
        &'a self,
        scope: &'a RawPath,
        epoch: Epoch,
    ) -> impl Iterator<Item = &'a RawPath> {
        let jobs = (!self.is_empty()).then(|| {
            let above = paths::steps(scope).filter_map(|(folder, name)| {
                self.0.get_key_value(folder).filter(|(_, job)| job.affects(name))
            });
            above.chain(paths::within(&self.0, scope))
        });
        jobs.into_iter().flatten().filter(move |(_, job)| job.epoch <= epoch).map(|(path, _)| path)
    }

    /// Takes up to `limit` of the jobs that [`Queue::touching`] names.
    pub fn take(&mut self, scope: &RawPath, epoch: Epoch, limit: usize) -> Vec<(RawPath, Job)> {
        if scope.0.is_empty() {
            return self.0.extract_if(.., |_, job| job.epoch <= epoch).take(limit).collect();
        }
        let folders: Vec<_> = self.touching(scope, epoch).take(limit).cloned().collect();
        folders.iter().filter_map(|folder| self.0.remove_entry(folder)).collect()
    }
}
