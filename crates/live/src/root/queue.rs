//! Folders that wait to be looked at. Several reasons to look at one folder merge into one job.

use std::collections::BTreeMap;

use everfind_index::Id;
use everfind_query::RawPath;

use everfind_fs::ignore::{IgnoreStack, is_ignore_input};
use everfind_fs::paths;

bitflags::bitflags! {
    /// How closely to look. With none set, the folder itself and the job's names are looked at.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Look: u8 {
        /// List this folder.
        const LIST = 1;
        /// Work out again what is ignored, vendored and excluded, here and below.
        const CLASSIFY = 2;
        /// List each folder, here and below, whose stamp has moved. That proves the names.
        const STAMPS = 4;
        /// Watch and list each folder, here and below. That proves everything.
        const FULL = 8;
        /// At the root: see if the rules from outside it have changed, and if so, do `CLASSIFY`.
        const RULES = 16;
        /// As `CLASSIFY`, but only for the entries directly in this folder.
        const CLASSIFY_ENTRIES = 32;

        /// What is passed on to the folders below.
        const DEEP = Look::CLASSIFY.bits() | Look::STAMPS.bits() | Look::FULL.bits();
    }
}

/// Counts queries. A job bears the number of the first query that must wait for it.
pub type Epoch = u64;

#[derive(Default)]
pub struct Job {
    pub look: Look,
    /// Names to look at, each with how to look below it if it is a folder.
    pub names: BTreeMap<Vec<u8>, Look>,
    pub epoch: Epoch,
    pub hint: Option<Hint>,
}

/// What the visit to the parent knew, so that it need not be worked out from the path.
pub struct Hint {
    /// The hint is void once the worker's generation has moved on.
    pub generation: u64,
    pub id: Id,
    pub stack_above: Option<IgnoreStack>,
}

impl Job {
    /// Whether this job, which is at `path`, might change what lies below `scope`.
    pub fn touches(&self, path: &RawPath, scope: &RawPath) -> bool {
        path.below(scope).is_some()
            || scope
                .below(path)
                .and_then(|rest| rest.split(|&byte| byte == RawPath::SEPARATOR).next())
                .is_some_and(|name| self.reaches(name))
    }

    fn reaches(&self, name: &[u8]) -> bool {
        !self.look.is_empty()
            || self.names.contains_key(name)
            || self.names.keys().any(|name| is_ignore_input(name))
    }
}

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

    /// Asks for a look at a folder, and returns its job.
    pub fn push(&mut self, folder: &[u8], look: Look, epoch: Epoch) -> &mut Job {
        self.push_owned(folder.into(), look, epoch)
    }

    pub fn push_owned(&mut self, folder: RawPath, look: Look, epoch: Epoch) -> &mut Job {
        let job = self.0.entry(folder).or_insert_with(|| Job { epoch, ..Job::default() });
        job.look |= look;
        job.epoch = job.epoch.min(epoch);
        job
    }

    /// Asks for a look at one name, and with `below` at what lies below it.
    pub fn push_name(&mut self, folder: &[u8], name: &[u8], below: Look, epoch: Epoch) {
        *self.push(folder, Look::empty(), epoch).names.entry(name.to_vec()).or_default() |= below;
    }

    /// Asks for a look at the name that `path` ends in, from its parent.
    pub fn push_entry(&mut self, path: &RawPath, below: Look, epoch: Epoch) {
        match path.split() {
            (_, b"") => drop(self.push(b"", below, epoch)),
            (folder, name) => self.push_name(folder, name, below, epoch),
        }
    }

    /// The folders of the jobs, up to `epoch`, that touch `scope`; those above it first.
    pub fn touching<'a>(
        &'a self,
        scope: &'a RawPath,
        epoch: Epoch,
    ) -> impl Iterator<Item = &'a RawPath> {
        let jobs = (!self.is_empty()).then(|| {
            let above = paths::steps(scope).filter_map(|(folder, name)| {
                self.0.get_key_value(folder).filter(|(_, job)| job.reaches(name))
            });
            above.chain(paths::within(&self.0, scope))
        });
        jobs.into_iter().flatten().filter(move |(_, job)| job.epoch <= epoch).map(|(path, _)| path)
    }

    pub fn touches(&self, scope: &RawPath) -> bool {
        self.touching(scope, Epoch::MAX).next().is_some()
    }

    /// Takes up to `most` of the jobs that [`Queue::touching`] names.
    pub fn take(&mut self, scope: &RawPath, epoch: Epoch, most: usize) -> Vec<(RawPath, Job)> {
        if scope.0.is_empty() {
            return self.0.extract_if(.., |_, job| job.epoch <= epoch).take(most).collect();
        }
        let folders: Vec<_> = self.touching(scope, epoch).take(most).cloned().collect();
        folders.iter().filter_map(|folder| self.0.remove_entry(folder)).collect()
    }
}
