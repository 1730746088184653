//! Looks at one folder. Visits run side by side on an index that stands still, and only report.

use everfind_index::{Id, Index, Meta, ROOT, Stamp};
use everfind_query::{Flags, RawPath, Rules};

use super::Shared;
use super::diff::{BARRED, Findings, Next, Target};
use super::ignore_walk::stack_above;
use super::queue::{Job, Look};
use everfind_fs::disk::{Facts, Folder, Listing, Trouble};
use everfind_fs::ignore::{IgnoreStack, is_ignore_input};
use everfind_fs::mounts::{Kind, Table};

/// Unchanged folders that one job checks before it leaves the rest to others.
const STAMPS_A_JOB: usize = 32;

/// What all visits of a round share.
pub struct Survey<'a> {
    pub shared: &'a Shared,
    pub index: &'a Index,
    pub root: &'a Folder,
    /// Only the mount that the root lies in, and those below it.
    pub mounts: &'a Table,
    pub exclusions: &'a Rules,
    /// The stack in the folder that holds the root.
    pub above_root: &'a IgnoreStack,
    pub generation: u64,
}

/// One folder under visit.
pub struct Visit<'a> {
    pub survey: &'a Survey<'a>,
    pub job: &'a Job,
    pub id: Id,
    pub path: &'a RawPath,
    pub absolute: RawPath,
    pub look: Look,
    pub findings: Findings,
}

impl Survey<'_> {
    /// `None` if the folder is not in the index. Then the job that adds it will list it.
    pub fn visit(&self, path: &RawPath, job: &Job, more: Look) -> Option<Findings> {
        let hint = job.hint.as_ref().filter(|hint| hint.generation == self.generation);
        let hinted = hint.map(|hint| hint.id).filter(|&id| self.index.holds(id));
        let id = hinted
            .or_else(|| self.index.find(path.as_bytes()))
            .filter(|&id| self.index.is_folder(id))?;
        let mut visit = Visit {
            survey: self,
            job,
            id,
            path,
            absolute: self.shared.path.join(path.as_bytes()),
            look: (job.look | more) - Look::RULES,
            findings: Findings::of(id),
        };
        let outside = hint.filter(|_| hinted.is_some()).and_then(|hint| hint.stack_above.as_ref());
        if let Err(trouble) = visit.run(outside) {
            visit.give_up(trouble);
        }
        self.shared.tick();
        Some(visit.findings)
    }

    /// The stack in the folder that holds `path`, worked out from the root down.
    pub fn stack_above(&self, path: &RawPath) -> IgnoreStack {
        stack_above(self.index, self.above_root, &RawPath::default(), path)
    }

    /// Why a folder is not entered, if it is not.
    pub fn bars(&self, absolute: &RawPath) -> Flags {
        match self.mounts.0.iter().find(|mount| mount.point == *absolute).map(|mount| mount.kind) {
            Some(Kind::Remote) => Flags::REMOTE,
            Some(Kind::Pseudo) => Flags::SKIPPED,
            _ if self.mounts.holds_snapshots(absolute) => Flags::SKIPPED,
            _ => Flags::empty(),
        }
    }
}

impl Visit<'_> {
    fn run(&mut self, outside: Option<&IgnoreStack>) -> Result<(), Trouble> {
        let Survey { index, root, shared, .. } = self.survey;
        if self.id == ROOT && self.is_off_limits() {
            self.findings.empty(index, Flags::SKIPPED);
            self.findings.stamps.push((ROOT, root.facts(b"")?.stamp));
            return Ok(());
        }
        if self.id != ROOT && index.flags(self.id).intersects(BARRED) {
            let facts = root.facts_below(self.path);
            facts.iter().for_each(|facts| self.update_folder(self.id, facts.meta, Flags::empty()));
            return Ok(());
        }
        if self.job.names.is_empty() && self.look == Look::STAMPS && self.check_stamps() {
            return Ok(());
        }
        let only_classifies = (Look::CLASSIFY | Look::CLASSIFY_ENTRIES).contains(self.look);
        if self.job.names.is_empty() && !self.look.is_empty() && only_classifies {
            // The folder itself may have changed too: a rename can add or drop its leading dot.
            if self.id != ROOT {
                self.update_folder(self.id, root.facts_below(self.path)?.meta, Flags::empty());
            }
            self.compare(&Listing::default(), outside);
            return Ok(());
        }

        let folder = root.open(self.path)?;
        let mut facts = folder.facts(self.absolute.name())?;
        let known = index.stamp(self.id);
        if facts.stamp.identity != known.identity
            || index.flags(self.id).contains(Flags::UNREADABLE)
        {
            self.findings.is_surprise = known.identity != 0;
            self.look |= Look::FULL;
        } else if self.look.contains(Look::STAMPS) && !proves_names(&facts, known) {
            self.look |= Look::LIST;
        }
        #[cfg(target_os = "linux")]
        if !self.lists() && !self.job.names.is_empty() && !shared.is_remote {
            // There, `a` is still found after it has become `A`; only a listing tells the spelling.
            self.look.set(
                Look::LIST,
                everfind_fs::disk::ignores_case(std::os::fd::AsFd::as_fd(&folder)),
            );
        }
        if self.look.contains(Look::FULL) {
            let mount = self
                .survey
                .mounts
                .holding(&self.absolute)
                .map_or(&shared.path, |mount| &mount.point);
            let watcher = shared.watcher.as_ref();
            let is_watched = watcher.is_some_and(|w| w.watch(&folder, &facts, self.path, mount));
            self.findings.is_watched = Some(is_watched);
            if is_watched {
                // A change just before the watch began has moved the folder's date with no event.
                facts = folder.facts(self.absolute.name())?;
            }
        }
        let mut listing = if self.lists() {
            folder.list(&|| shared.tick())?
        } else {
            let mut listing = Listing::default();
            for name in self.job.names.keys() {
                listing.push(name, folder.entry(name)?);
            }
            listing
        };
        listing.sort();
        if self.lists() {
            self.findings.stamps.push((self.id, facts.stamp));
        }
        self.update_folder(self.id, facts.meta, Flags::empty());
        self.compare(&listing, outside);
        Ok(())
    }

    /// Whether the whole folder is read, and not only the job's names.
    pub fn lists(&self) -> bool {
        self.look.intersects(Look::LIST | Look::FULL)
    }

    fn is_off_limits(&self) -> bool {
        let Survey { shared, mounts, .. } = self.survey;
        mounts.kind_at(&shared.path) == Kind::Pseudo
            || shared.context.state_folders.iter().any(|state| shared.path.below(state).is_some())
    }

    /// Passes through unchanged folders without opening them, and says if this one was unchanged.
    fn check_stamps(&mut self) -> bool {
        let Survey { index, root, .. } = self.survey;
        let (mut waiting, mut checked) = (vec![(self.path.clone(), self.id)], 0);
        while let Some((path, id)) = waiting.pop() {
            let facts = (checked < STAMPS_A_JOB).then(|| root.facts_below(&path).ok()).flatten();
            if facts.is_some_and(|facts| proves_names(&facts, index.stamp(id))) {
                checked += 1;
                let inner = index.children(id).filter(|&child| index.is_folder(child));
                waiting.extend(inner.map(|child| (path.join(index.name(child)), child)));
            } else if id == self.id {
                return false;
            } else {
                self.findings.next.push(Next {
                    path,
                    target: Target::Known(id),
                    look: Look::STAMPS,
                });
            }
        }
        true
    }

    /// Takes a folder's own metadata from the disk, and keeps the marks that its parent gave it.
    fn update_folder(&mut self, id: Id, mut meta: Meta, more: Flags) {
        let old = self.survey.index.meta(id);
        let kept =
            if id == ROOT { Flags::empty() } else { old.flags & (Flags::OUTSIDE_PROJECT | BARRED) };
        meta.flags = (meta.flags - BARRED) | kept | more;
        if (meta.flags, meta.modified) != (old.flags, old.modified) {
            self.findings.updated.push((id, meta));
        }
    }

    fn give_up(&mut self, trouble: Trouble) {
        let Survey { index, root, .. } = self.survey;
        self.findings = Findings::of(self.id);
        self.findings.lose(index, trouble);
        self.findings.is_surprise = trouble == Trouble::Gone;
        let is_news = trouble == Trouble::Gone || !index.flags(self.id).contains(Flags::UNREADABLE);
        if is_news && is_ignore_input(self.path.name()) {
            self.findings.changed_rules = Some(self.path.split().0.into());
        }
        if trouble == Trouble::Gone {
            // If a folder above is only away for a moment, the parent's stamp will not tell.
            let parent = index.find(self.path.split().0).filter(|&id| id != self.id);
            let void = |id| (id, Stamp { version: 0, ..index.stamp(id) });
            self.findings.stamps.extend(parent.map(void));
        } else if let Ok(facts) = root.facts_below(self.path) {
            self.update_folder(self.id, facts.meta, Flags::UNREADABLE);
            self.findings.stamps.push((self.id, Stamp { version: 0, ..facts.stamp }));
        } else {
            // A folder above bars the way, and no event will name this one when that is over.
            self.findings.is_watched = Some(false);
        }
    }
}

fn proves_names(facts: &Facts, known: Stamp) -> bool {
    facts.stamp == known && known.version != 0
}
