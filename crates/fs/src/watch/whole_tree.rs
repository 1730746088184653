//! Watching on Windows and macOS, where one watch covers a whole tree: ReadDirectoryChangesW and
//! FSEvents, through `notify`.
//!
//! Both deliver a change some time after it, so an answer that rests on them is never `live`.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use everfind_query::RawPath;
use notify::event::{CreateKind, EventKind, ModifyKind, RemoveKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::{Condvar, Mutex};

use super::change::ChangeKind;
use super::kind::WatcherKind;
#[cfg(target_os = "macos")]
use super::macos as os;
#[cfg(windows)]
use super::windows as os;
use super::{Action, Event, Usage, Watcher};
use crate::disk::{DirStat, Folder};

/// Changed paths that may wait. Past this, scanning the whole root again is less work.
const MAX_PENDING: usize = 200_000;

struct WholeTree {
    root: RawPath,
    /// Started before the first listing, and again when it has failed or the root is another folder.
    tree_watch: Mutex<Option<TreeWatch>>,
    buffer: Arc<EventBuffer>,
}

struct TreeWatch {
    root: DirStat,
    /// `None` where the system refuses.
    watch: Option<RecommendedWatcher>,
}

#[derive(Default)]
struct EventBuffer {
    state: Mutex<Pending>,
    allocator: Arc<Allocator>,
}

/// Paths are relative to the root.
#[derive(Default)]
struct Pending {
    /// As the system spelled them, each with the most that may have happened to it.
    reported: BTreeMap<RawPath, ChangeKind>,
    /// As the disk spells them.
    ready: Vec<(RawPath, ChangeKind)>,
    has_failed: bool,
    is_closed: bool,
}

/// Starts watchers, and waits for the events of them all. These systems have no budget.
#[derive(Default)]
pub struct Allocator {
    kind: WatcherKind,
    is_woken: Mutex<bool>,
    woken: Condvar,
}

impl Allocator {
    /// Starts nothing yet.
    pub fn new(kind: WatcherKind, _cap: Option<usize>) -> Allocator {
        Allocator { kind, ..Allocator::default() }
    }

    /// `None` if no events are wanted, or a watch would be in the user's way.
    pub fn watcher(self: &Arc<Self>, root: &RawPath) -> Option<Box<dyn Watcher>> {
        let buffer = Arc::new(EventBuffer { state: Mutex::default(), allocator: self.clone() });
        let watcher = WholeTree { root: root.clone(), tree_watch: Mutex::default(), buffer };
        (self.kind != WatcherKind::Poll && os::may_watch(root)).then(|| Box::new(watcher) as _)
    }

    /// Sleeps until some root has events, or [`Allocator::wake`] is called.
    pub fn wait(&self) {
        let mut is_woken = self.is_woken.lock();
        self.woken.wait_while(&mut is_woken, |is_woken| !mem::take(is_woken));
    }

    /// Ends the current `wait`, or else the next.
    pub fn wake(&self) {
        *self.is_woken.lock() = true;
        self.woken.notify_all();
    }

    /// All zero.
    pub fn usage(&self) -> Usage {
        Usage::default()
    }

    /// Never.
    pub fn take_needs_upkeep(&self) -> bool {
        false
    }

    /// There is nothing to do.
    pub fn upkeep(&self) {}

    /// There is nothing to count.
    pub fn recount(&self) {}
}

impl WholeTree {
    fn start_watch(&self) -> Option<TreeWatch> {
        let stat = Folder::open_root(&self.root, false).and_then(|root| root.stat(b"")).ok()?;
        let (root, buffer) = (self.root.clone(), self.buffer.clone());
        let watch = notify::recommended_watcher(move |event| buffer.record(&root, event))
            .and_then(|mut watch| {
                watch.watch(&self.root.to_path(), RecursiveMode::Recursive).map(|()| watch)
            })
            .inspect_err(|error| tracing::warn!("cannot watch {}: {error}", self.root));
        Some(TreeWatch { root: stat, watch: watch.ok() })
    }
}

impl EventBuffer {
    /// The system's buffer is small, so this only records the event.
    fn record(&self, root: &RawPath, event: notify::Result<notify::Event>) {
        let mut pending = self.state.lock();
        if pending.is_closed {
            return;
        }
        let (change_kind, paths) = event
            .map_or((ChangeKind::Subtree, Vec::new()), |event| (change_kind(&event), event.paths));
        let paths: Option<Vec<_>> =
            paths.iter().map(|path| os::relative(root, &path.as_path().into())).collect();
        let paths = paths.filter(|paths| !paths.is_empty() && pending.reported.len() < MAX_PENDING);
        for path in paths.unwrap_or_else(|| {
            pending.reported = BTreeMap::from([(RawPath::default(), ChangeKind::Subtree)]);
            vec![RawPath::default()]
        }) {
            let known = pending.reported.entry(path).or_insert(change_kind);
            *known = change_kind.max(*known);
        }
        // An error or the root's removal ends a watch, and after a loss it costs nothing to renew it.
        pending.has_failed |= pending.reported.get(&b""[..]) == Some(&ChangeKind::Subtree);
        self.allocator.wake();
    }
}

fn change_kind(event: &notify::Event) -> ChangeKind {
    match event.kind {
        _ if event.need_rescan() => ChangeKind::Subtree,
        EventKind::Create(CreateKind::File) | EventKind::Remove(RemoveKind::File) => {
            ChangeKind::Entry
        }
        EventKind::Modify(ModifyKind::Name(_)) => ChangeKind::Subtree,
        EventKind::Modify(_) | EventKind::Access(_) => ChangeKind::Entry,
        _ => ChangeKind::Subtree,
    }
}

impl Watcher for WholeTree {
    fn name(&self) -> &'static str {
        os::NAME
    }

    fn is_synchronous(&self) -> bool {
        false
    }

    fn watch(&self, _: &Folder, stat: &DirStat, path: &RawPath, _: &RawPath) -> bool {
        let mut tree_watch = self.tree_watch.lock();
        // A watch is renewed only at a scan of the whole root, which covers the gap between the two.
        let needs_renewal = |tree_watch: &TreeWatch| {
            let has_failed = || mem::take(&mut self.buffer.state.lock().has_failed);
            path.0.is_empty()
                && (has_failed() || tree_watch.root.stamp.identity != stat.stamp.identity)
        };
        if tree_watch.as_ref().is_none_or(needs_renewal) {
            *tree_watch = self.start_watch();
        }
        // A watch does not reach into other filesystems.
        let covers = |tree_watch: &TreeWatch| {
            tree_watch.watch.is_some() && tree_watch.root.device == stat.device
        };
        tree_watch.as_ref().is_some_and(covers) && os::reports_changes_in(path)
    }

    fn unwatch(&self, _: &RawPath) {}

    fn rename(&self, _: &RawPath, _: &RawPath) {}

    fn drain(&self, report: &mut dyn FnMut(Event)) {
        let ready = mem::take(&mut self.buffer.state.lock().ready);
        for (path, change_kind) in ready {
            let (folder, name) = path.split();
            report(match change_kind {
                ChangeKind::Subtree if name.is_empty() => Event::Lost(b""),
                ChangeKind::Entry if name.is_empty() => Event::Folder(b""),
                ChangeKind::Names => Event::Folder(path.as_bytes()),
                _ => Event::Entry {
                    folder,
                    name,
                    action: Action::of(change_kind == ChangeKind::Subtree, false, false),
                },
            });
        }
    }

    /// Asks the disk how it spells the paths, which no query should have to wait for.
    fn prepare(&self) -> bool {
        let reported = mem::take(&mut self.buffer.state.lock().reported);
        if !reported.is_empty() {
            let ready = os::canonicalize(&self.root, reported);
            self.buffer.state.lock().ready.extend(ready);
        }
        !self.buffer.state.lock().ready.is_empty()
    }

    /// The watch itself ends when this is dropped.
    fn close(&self) {
        self.buffer.state.lock().is_closed = true;
    }
}

#[cfg(test)]
mod tests {
    use notify::event::Flag;

    use super::*;

    /// What is reported after these events, in a root that holds the file `Kept`.
    fn reports_after(
        events: impl Fn(&std::path::Path) -> Vec<notify::Result<notify::Event>>,
    ) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = crate::disk::resolve(folder.path()).unwrap();
        std::fs::write(root.join("Kept"), "").unwrap();
        let watcher = WholeTree {
            root: root.as_path().into(),
            tree_watch: Mutex::default(),
            buffer: Arc::default(),
        };
        events(&root).into_iter().for_each(|event| watcher.buffer.record(&watcher.root, event));
        watcher.prepare();
        let mut reports = Vec::new();
        watcher.drain(&mut |event| {
            reports.push(match event {
                Event::Entry { name, .. } => RawPath::from(name).to_string(),
                other => format!("{other:?}"),
            });
        });
        reports
    }

    fn changed(path: std::path::PathBuf) -> notify::Result<notify::Event> {
        Ok(notify::Event::new(EventKind::Modify(ModifyKind::Any)).add_path(path))
    }

    #[test]
    fn an_overflow_or_an_error_puts_the_whole_root_in_doubt() {
        let overflow = || Ok(notify::Event::new(EventKind::Other).set_flag(Flag::Rescan));
        assert_eq!(
            reports_after(|root| vec![changed(root.join("Kept")), overflow()]),
            ["Lost([])"]
        );
        assert_eq!(reports_after(|_| vec![Err(notify::Error::generic("gone"))]), ["Lost([])"]);
    }

    #[test]
    fn too_many_changes_become_one_look_at_the_root() {
        let flood = |root: &std::path::Path| {
            (0..=MAX_PENDING).map(|n| changed(root.join(n.to_string()))).collect()
        };
        assert_eq!(reports_after(flood), ["Lost([])"]);
    }

    #[test]
    #[cfg(windows)]
    fn a_name_is_reported_as_the_disk_spells_it_and_a_lost_one_by_its_folder() {
        assert_eq!(reports_after(|root| vec![changed(root.join("KEPT"))]), ["KEPT", "Kept"]);
        assert_eq!(
            reports_after(|root| vec![changed(root.join("GONE~1"))]),
            ["Folder([])", "GONE~1"]
        );
    }
}
