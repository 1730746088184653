//! The one thread that writes a root's index: it takes a batch, scans it, commits the differences,
//! and queues the scans that those call for.

use std::sync::Arc;
use std::time::Instant;

use everfind_fs::disk::{Folder, ScanError};
use everfind_fs::mounts::{self, MountTable};
use everfind_fs::system;
use everfind_index::{Id, ROOT};
use everfind_query::{Micros, RawPath};
use parking_lot::MutexGuard;
use rayon::ThreadPool;

use super::saver::{self, Saver};
use super::shared::{Origin, Shared, State};
use super::{listener, moves, reclassify, verifier};
use crate::classify::classifier::Classifier;
use crate::classify::exclusions::ExcludeRules;
use crate::commit::{Applied, ChangeSet};
use crate::coverage::mounts::drive_of;
use crate::scan::batch::{CRAWLERS, scan_all, thread_pool};
use crate::scan::diff::{DirDiff, Listed, Target};
use crate::scan::folder::Scanner;
use crate::scan::hard_links::HardLinks;
use crate::scan::job::{Epoch, Hint, Job, ScanFlags};
use crate::schedule::scheduler::{Batch, WorkClass};

struct Worker<'a> {
    shared: &'a Arc<Shared>,
    /// Increases whenever ids or rules change, which invalidates the jobs' hints.
    generation: u64,
    classifier: Classifier,
    hard_links: HardLinks,
    saver: Saver,
    /// When a scan last found the disk ahead of the events.
    last_race: Option<Instant>,
    /// A remote root has threads of its own, which may hang without harm to others.
    own_pool: Option<ThreadPool>,
}

/// A committed scan of one folder.
struct Scanned {
    path: RawPath,
    epoch: Epoch,
    diff: DirDiff,
    applied: Applied,
}

/// Runs until the root is closed. It starts from a snapshot if `origin` says so and there is one.
pub fn run(shared: &Arc<Shared>, origin: Origin) {
    let mut worker = Worker {
        shared,
        generation: 0,
        classifier: Classifier::new(&shared.path, &shared.context.git),
        hard_links: HardLinks::default(),
        saver: Saver::default(),
        last_race: None,
        own_pool: shared.is_remote.then(|| thread_pool("remote")).flatten(),
    };
    worker.load(origin);
    let mut state = shared.state.lock();
    while !shared.is_closed() {
        let has_scanned = worker.step(&mut state);
        shared.has_progressed.notify_all();
        // A signal that came while the lock was released is lost, so look before sleeping.
        let has_work = has_scanned
            || !state.scheduler.is_idle()
            || !state.classify_requests.is_empty()
            || state.exclusions.can_advance()
            || shared.save.lock().compacted.is_some();
        if has_work {
            MutexGuard::bump(&mut state);
        } else if !shared.is_closed() {
            worker.sleep(&mut state);
        }
    }
    // It may have been closed before its journal was opened.
    shared.index.journal.close();
}

impl Worker<'_> {
    fn load(&mut self, origin: Origin) {
        let shared = self.shared;
        let mut saved =
            (origin == Origin::Snapshot).then(|| shared.context.store.load(&shared.path)).flatten();
        if let Some((index, label, _)) = &mut saved {
            shared.index.journal.resume(shared.journal_files(), label.saved_at, index);
        }
        let state = &mut *shared.state.lock();
        state.scheduler.push_change(&RawPath::default(), ScanFlags::OUTER_RULES, 0);
        let Some((index, label, file)) = saved else {
            state.origin = Some(Origin::Crawl);
            return state.scheduler.push_change(&RawPath::default(), ScanFlags::CRAWL, 0);
        };
        shared.index.commit(ChangeSet::Load(index.into()));
        shared.save.lock().finish(0, Ok((file, label.saved_at)));
        self.classifier.digest = label.rules;
        state.origin = Some(Origin::Snapshot);
        state.mounts.drive = label.mount;
        (state.coverage.is_complete, state.coverage.as_of) = (true, label.as_of);
        if shared.watcher.is_some() {
            state.scheduler.push(WorkClass::Rescan, b"", ScanFlags::CRAWL);
        }
    }

    /// Gives each kind of work one turn, and says whether there was a batch.
    fn step(&mut self, state: &mut MutexGuard<State>) -> bool {
        let shared = self.shared;
        if saver::commit_compacted(shared, state) {
            self.generation += 1;
            self.classifier.note_compaction();
        }
        if state.exclusions.advance() {
            let flags = ScanFlags::OUTER_RULES | ScanFlags::CLASSIFY;
            state.scheduler.push(WorkClass::Changes, b"", flags);
        }
        moves::apply(shared, state, &mut self.classifier, self.last_race);
        let is_first_crawl = !state.coverage.is_complete;
        let batch = state.scheduler.start_batch(is_first_crawl);
        batch.iter().for_each(|batch| self.run_batch(state, batch));
        self.generation += u64::from(reclassify::serve(shared, state, &mut self.classifier));
        // The first crawl has epoch 0. Later changes may never let the queue run empty.
        if is_first_crawl && !state.scheduler.is_busy(WorkClass::Changes, &RawPath::default(), 0) {
            self.finish_first_crawl(state);
        }
        self.saver.start_if_due(shared, state, self.classifier.digest, false);
        verifier::ensure_running(shared, state);
        batch.is_some()
    }

    fn finish_first_crawl(&self, state: &mut MutexGuard<State>) {
        let shared = self.shared;
        state.coverage.is_complete = true;
        // The drive was unplugged during a rebuild. Its saved index is better than this one.
        if shared.is_unplugged(state, &mounts::current())
            && shared.context.store.has_snapshot(&shared.path)
        {
            state.coverage.is_complete = false;
            MutexGuard::unlocked(state, || shared.close());
        } else if !shared.is_closed() {
            shared.index.journal.begin(shared.journal_files());
        }
    }

    fn sleep(&mut self, state: &mut MutexGuard<State>) {
        let shared = self.shared;
        if let Some(time) =
            self.saver.next_check().into_iter().chain(self.classifier.refresh_at).min()
        {
            shared.has_work.wait_until(state, time);
        } else if let Some(delay) = saver::idle_delay(shared, state) {
            if shared.has_work.wait_for(state, delay).timed_out() {
                self.saver.start_if_due(shared, state, self.classifier.digest, true);
            }
        } else {
            shared.has_work.wait(state);
        }
    }

    fn run_batch(&mut self, state: &mut MutexGuard<State>, batch: &Batch) {
        let shared = self.shared;
        shared.heartbeat();
        // Opened before the mounts are read, so an unplugged drive is never taken for empty.
        let root =
            MutexGuard::unlocked(state, || Folder::open_root(&shared.path, shared.is_remote));
        let table =
            if batch.has_flag(ScanFlags::LIST_ALL) { mounts::reload() } else { mounts::current() };
        if shared.is_unplugged(state, &table) {
            // The index is now all that is left of the drive.
            saver::request_save(shared);
            if !state.coverage.is_polled {
                state.coverage.unwatched.insert(&RawPath::default(), Listed::default(), 0);
            }
        } else {
            // A bare mount point was indexed, so what comes now is from the drive plugged in since.
            if state.coverage.is_complete && shared.index.current().entries() == 0 {
                state.mounts.drive = drive_of(&shared.path, &table);
            }
            let excluded = state.exclusions.current().clone();
            let scanned = MutexGuard::unlocked(state, || self.scan(batch, root, &table, &excluded));
            // fanotify names a folder by where it is now, so a job may be ahead of the rename.
            if scanned.len() < batch.jobs.len() || scanned.iter().any(|it| it.diff.has_raced) {
                listener::drain(shared, &mut state.scheduler);
                self.last_race = Some(Instant::now());
            }
            let generation = self.generation;
            for scanned in scanned {
                self.update_coverage(state, &scanned, batch.began);
                self.queue_follow_ups(state, batch.class, generation, scanned);
            }
        }
        if let Some(epoch) = self.hard_links.take_epoch() {
            let find = || self.hard_links.take_names(&shared.index.current());
            for (path, causes) in MutexGuard::unlocked(state, find) {
                let (class, below) = (WorkClass::Changes, ScanFlags::empty());
                state.scheduler.push_name(class, path.split(), below, epoch).causes |= causes;
            }
        }
        shared.end_heartbeats();
        let State { scheduler, coverage, .. } = &mut **state;
        scheduler.running = None;
        coverage.note_finished_checks(scheduler);
        if batch.class == WorkClass::Rescan && !scheduler.has_any(WorkClass::Rescan) {
            coverage.as_of = system::now() - shared.started.elapsed().as_micros() as i64;
        }
    }

    /// Scans the batch in parallel, commits it, and returns the scans whose folders still exist.
    fn scan(
        &mut self,
        batch: &Batch,
        root: Result<Folder, ScanError>,
        table: &MountTable,
        excluded: &ExcludeRules,
    ) -> Vec<Scanned> {
        let (shared, index) = (self.shared, self.shared.index.current());
        let has_new_rules = batch.has_flag(ScanFlags::OUTER_RULES)
            && self.classifier.read_outer_rules(&shared.path, &excluded.encoded);
        self.generation += u64::from(has_new_rules);
        let (top, whole) = (RawPath::default(), Job::default());
        let mut diffs: Vec<_> = match root {
            Ok(root) => {
                let mounts =
                    table.containing(&shared.path).into_iter().chain(table.below(&shared.path));
                let scanner = Scanner {
                    index: &index,
                    root: &root,
                    mounts: &MountTable(mounts.cloned().collect()),
                    exclusions: &excluded.matcher,
                    above_root: &self.classifier.above,
                    has_new_rules,
                    state_folders: &shared.context.state_folders,
                    watcher: shared.watcher.as_deref(),
                    heartbeat: &|| shared.heartbeat(),
                    generation: self.generation,
                };
                let pool = || {
                    self.own_pool.as_ref().or_else(|| batch.is_urgent.then(|| CRAWLERS.as_ref())?)
                };
                let diffs = batch.jobs.iter().zip(scan_all(&scanner, &batch.jobs, pool));
                diffs.filter_map(|((path, job), diff)| Some((path, job, diff?))).collect()
            }
            Err(error) => vec![(&top, &whole, DirDiff::failed(&index, ROOT, error))],
        };
        // Or the commit would have to copy it.
        drop(index);
        let rewritten = diffs.iter().flat_map(|(.., diff)| &diff.rewritten);
        shared.context.contents.note_rewrites(&shared.path, rewritten);
        let changes = diffs
            .iter_mut()
            .map(|(path, job, diff)| (*path, *job, std::mem::take(&mut diff.changes)));
        let applied = shared.index.commit(ChangeSet::Scan(changes.collect()));
        let standing = diffs.into_iter().zip(applied).filter(|(_, it)| *it != Applied::Obsolete);
        standing
            .map(|((path, job, diff), applied)| Scanned {
                path: path.clone(),
                epoch: job.epoch,
                diff,
                applied,
            })
            .collect()
    }

    fn update_coverage(
        &mut self,
        state: &mut State,
        Scanned { path, diff, applied, .. }: &Scanned,
        began: Micros,
    ) {
        let (shared, coverage) = (self.shared, &mut state.coverage);
        self.classifier
            .note_scan(&shared.path.join(path.as_bytes()), *applied != Applied::Unchanged);
        for folder in diff.unwatch.iter().map(|name| path.join(name.as_bytes())) {
            shared.watcher.iter().for_each(|watcher| watcher.unwatch(&folder));
            coverage.unwatched.remove_within(&folder);
            coverage.linked_folders.remove_within(&folder);
            self.classifier.note_removal(&shared.path.join(folder.as_bytes()));
        }
        if diff.links.has_any {
            coverage.linked_folders.insert(path);
        }
        if coverage.is_polled {
            return;
        }
        let (unwatched, parent) = (&mut coverage.unwatched, path.split().0);
        let has_failed = diff.unwatch.iter().any(|name| name.0.is_empty());
        // Only its parent's watch would report that an unreadable folder has opened.
        let lacks_parent_watch = has_failed && !diff.has_raced && unwatched.contains(parent);
        match diff.is_watched {
            Some(true) if !lacks_parent_watch => unwatched.remove(path),
            Some(_) => unwatched.insert(path, diff.listed, began),
            None if *applied != Applied::Unchanged => unwatched.distrust_stamp(path.as_bytes()),
            None => {}
        }
        if diff.has_raced {
            unwatched.distrust_stamp(parent);
        }
    }

    fn queue_follow_ups(
        &mut self,
        state: &mut State,
        class: WorkClass,
        generation: u64,
        scanned: Scanned,
    ) {
        let Scanned { path, epoch, diff, applied } = scanned;
        // Without a watcher, every name is checked before it is shown.
        if state.coverage.is_complete && self.shared.watcher.is_some() {
            self.hard_links.note(diff.links, epoch);
        }
        for next in diff.next {
            let id = match (next.target, applied) {
                (Target::Known(id), _) => id,
                (Target::Added(position), Applied::Edited { first_added }) => {
                    first_added + position as Id
                }
                (Target::Added(_), _) => unreachable!("adding an entry edits the index"),
            };
            let stack_above = diff.stack.clone().filter(|_| next.path.0.len() > path.0.len());
            let job = state.scheduler.queue(class).push(next.path, next.flags, epoch);
            job.hint = Some(Hint { generation, id, stack_above });
            (job.is_reported, job.arrived) =
                (job.is_reported | next.is_reported, job.arrived.max(next.arrived));
        }
        if let Some(folder) = diff.changed_rules {
            self.generation += 1;
            self.classifier.note_new_rules(&self.shared.path.join(folder.as_bytes()));
            state.scheduler.push_change(&folder, ScanFlags::CLASSIFY, epoch);
        }
    }
}
