//! One round of the worker: look at some folders, edit the index, and queue what that turned up.

use std::sync::{Arc, LazyLock};

use everfind_index::{Id, Index, ROOT};
use everfind_query::{RawPath, Rules};
use parking_lot::MutexGuard;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::diff::{Findings, Target};
use super::queue::{Epoch, Hint, Job, Look};
use super::state::{Lane, Round, State};
use super::visit::Survey;
use super::worker::Worker;
use everfind_fs::disk::Folder;
use everfind_fs::mounts::{self, Table};
use everfind_fs::system;

/// A round this small is done sooner than other threads wake up.
const FEW_NAMES: usize = 64;

/// Not the queries' pool, so that a crawl never keeps a query waiting.
static CRAWLERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| pool("crawler"));

pub fn pool(name: &'static str) -> Option<ThreadPool> {
    ThreadPoolBuilder::new().thread_name(move |_| name.to_owned()).build().ok()
}

impl Worker<'_> {
    pub fn work(&mut self, state: &mut MutexGuard<State>, round: Arc<Round>) {
        let shared = self.shared;
        shared.tick();
        // Opened before the mounts are looked at, so an unplugged drive is never taken for empty.
        let root =
            MutexGuard::unlocked(state, || Folder::open_root(&shared.path, shared.is_remote));
        let enters_folders = round.jobs.iter().any(|(_, job)| job.look.contains(Look::FULL));
        let table = if enters_folders { mounts::read_again() } else { mounts::current() };
        if state.is_unplugged(&table) {
            state.unwatched.insert(&RawPath::default());
        } else {
            let exclusions = state.exclusions.clone();
            let excluded = round.jobs.iter().any(|(_, job)| job.look.contains(Look::RULES));
            let excluded =
                excluded.then(|| postcard::to_stdvec(&state.excluded).unwrap_or_default());
            let outcomes = MutexGuard::unlocked(state, || {
                let has_new_rules = excluded.is_some_and(|excluded| self.read_rules(&excluded));
                let findings = match root {
                    Ok(root) => self.survey(&round, &root, &table, &exclusions, has_new_rules),
                    Err(trouble) => {
                        let mut findings = Findings::of(ROOT);
                        findings.lose(&shared.index(), trouble);
                        vec![(None, findings)]
                    }
                };
                self.edit(findings)
            });
            // fanotify names a folder by where it is now, so a job may be ahead of the rename.
            let is_surprise = outcomes.len() < round.jobs.len()
                || outcomes.iter().any(|(_, findings, _)| findings.is_surprise);
            if is_surprise {
                self.be_surprised(state);
            }
            let generation = self.generation;
            for (position, findings, first_added) in outcomes {
                let job = position.map(|position| &round.jobs[position]);
                let (path, epoch) =
                    job.map_or((RawPath::default(), 0), |(path, job)| (path.clone(), job.epoch));
                self.follow_up(
                    state,
                    (round.lane, epoch, generation),
                    &path,
                    findings,
                    first_added,
                );
            }
        }
        self.follow_hard_links(state);
        state.round = None;
        state.settle_checks();
        *shared.last_heard.lock() = None;
        if round.lane == Lane::Sweep && !state.is_sweeping() {
            state.as_of = system::now() - shared.started.elapsed().as_micros() as i64;
        }
    }

    /// Queues the other names of the files that this round found changed.
    fn follow_hard_links(&mut self, state: &mut MutexGuard<State>) {
        let Some(epoch) = self.hard_links.take_epoch() else { return };
        let suspects =
            MutexGuard::unlocked(state, || self.hard_links.take_suspects(&self.shared.index()));
        for (path, look) in suspects {
            state.queue(Lane::Changes).push_entry(&path, look, epoch);
        }
    }

    /// Reads the rules from outside the root, and says whether they changed.
    fn read_rules(&mut self, excluded: &[u8]) -> bool {
        let has_changed = self.classifier.read_outer_rules(&self.shared.path, excluded);
        self.generation += u64::from(has_changed);
        has_changed
    }

    fn survey(
        &self,
        round: &Round,
        root: &Folder,
        table: &Table,
        exclusions: &Rules,
        has_new_rules: bool,
    ) -> Vec<(Option<usize>, Findings)> {
        let shared = self.shared;
        let mounts = table.holding(&shared.path).into_iter().chain(table.below(&shared.path));
        let survey = Survey {
            shared,
            index: &shared.index(),
            root,
            mounts: &Table(mounts.cloned().collect()),
            exclusions,
            above_root: &self.classifier.above,
            generation: self.generation,
        };
        let visit = |position: usize| {
            let (path, job) = &round.jobs[position];
            let more =
                if has_new_rules && path.0.is_empty() { Look::CLASSIFY } else { Look::empty() };
            Some((Some(position), survey.visit(path, job, more)?))
        };
        let weight = |job: &Job| {
            if job.look.intersects(Look::LIST | Look::DEEP) {
                FEW_NAMES
            } else {
                job.names.len() + 8
            }
        };
        let positions = 0..round.jobs.len();
        let is_large = round.jobs.iter().map(|(_, job)| weight(job)).sum::<usize>() >= FEW_NAMES;
        let is_shared = is_large && (round.is_urgent || shared.is_remote);
        match is_shared.then(|| self.own_pool.as_ref().or(CRAWLERS.as_ref())).flatten() {
            Some(pool) => pool
                .install(|| positions.into_par_iter().with_max_len(4).filter_map(visit).collect()),
            None => positions.filter_map(visit).collect(),
        }
    }

    /// Applies the findings, and returns those that still stand with the first id that each added.
    fn edit(&self, all: Vec<(Option<usize>, Findings)>) -> Vec<(Option<usize>, Findings, Id)> {
        let mut shared_index = self.shared.index.lock();
        let mut outcomes = Vec::with_capacity(all.len());
        for (position, mut findings) in all {
            // An earlier job of the round may have removed a folder above this one.
            if shared_index.holds(findings.folder) {
                let is_idle = findings.is_idle(&shared_index);
                let first_added =
                    if is_idle { 0 } else { findings.apply(Arc::make_mut(&mut shared_index)) };
                (findings.added, findings.has_edited) = (Default::default(), !is_idle);
                outcomes.push((position, findings, first_added));
            }
        }
        outcomes
    }

    fn follow_up(
        &mut self,
        state: &mut State,
        (lane, epoch, generation): (Lane, Epoch, u64),
        path: &RawPath,
        findings: Findings,
        first_added: Id,
    ) {
        let absolute = |path: &RawPath| self.shared.path.join(path.as_bytes());
        self.classifier.note_visit(&absolute(path), findings.has_edited);
        for left in findings.left.iter().map(|name| path.join(name.as_bytes())) {
            self.shared.watcher.iter().for_each(|watcher| watcher.forget(&left));
            state.unwatched.remove_within(&left);
            state.linked_folders.remove_within(&left);
            self.classifier.note_removal(&absolute(&left));
        }
        if findings.links.has_any {
            state.linked_folders.insert(path);
        }
        // Without a watcher, every name is looked at before it is shown.
        if state.is_complete && self.shared.watcher.is_some() && state.linked_folders.contains(path)
        {
            self.hard_links.note(path, findings.links, epoch);
        }
        match findings.is_watched {
            Some(true) => state.unwatched.remove(path),
            Some(false) => state.leave_unwatched(path),
            None => {}
        }
        for next in findings.next {
            let id = match next.target {
                Target::Known(id) => id,
                Target::Added(position) => first_added + position as Id,
            };
            let stack_above = findings.stack.clone().filter(|_| id != findings.folder);
            let hint = Hint { generation, id, stack_above };
            state.queue(lane).push_owned(next.path, next.look, epoch).hint = Some(hint);
        }
        if let Some(folder) = findings.changed_rules {
            self.generation += 1;
            self.classifier.note_new_rules(&absolute(&folder));
            state.queue(Lane::Changes).push_entry(&folder, Look::CLASSIFY, epoch);
        }
    }
}

impl Findings {
    fn is_idle(&self, index: &Index) -> bool {
        self.removed.is_empty()
            && self.updated.is_empty()
            && self.added.len() == 0
            && self.stamps.iter().all(|&(id, stamp)| index.stamp(id) == stamp)
    }

    fn apply(&self, index: &mut Index) -> Id {
        self.removed.iter().for_each(|&id| index.remove(id));
        for &(id, meta) in &self.updated {
            if index.holds(id) {
                index.update(id, meta);
            }
        }
        self.stamps.iter().for_each(|&(id, stamp)| index.set_stamp(id, stamp));
        index.add(self.folder, self.added.iter())
    }
}
