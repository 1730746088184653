//! Watching on Windows and macOS, where one watch follows a whole tree: ReadDirectoryChangesW and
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

use super::kind::WatcherKind;
#[cfg(target_os = "macos")]
use super::macos as os;
#[cfg(windows)]
use super::windows as os;
use super::{Event, WatchBudget, Watcher};
use crate::disk::{DirStat, Folder};

/// Changed paths that may wait. Past this, looking at the whole root again is less work.
const MAX_WAITING: usize = 200_000;

struct WholeTree {
    root: RawPath,
    /// Begun before the first listing, and again when it has failed or the root is another folder.
    source: Mutex<Option<Source>>,
    inbox: Arc<Inbox>,
}

struct Source {
    root: DirStat,
    /// `None` where the system refuses.
    watch: Option<RecommendedWatcher>,
}

#[derive(Default)]
struct Inbox {
    state: Mutex<Waiting>,
    changed: Condvar,
}

/// Paths are relative to the root.
#[derive(Default)]
struct Waiting {
    /// As the system spelled them, each with the most that may have happened to it.
    heard: BTreeMap<RawPath, Doubt>,
    /// As the disk spells them.
    ready: Vec<(RawPath, Doubt)>,
    has_failed: bool,
    is_woken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    /// Its metadata changed, or it is a file that came or went.
    Entry,
    /// Some name in this folder went.
    #[cfg_attr(not(windows), expect(dead_code, reason = "FSEvents names what went"))]
    Names,
    /// It came or went and may be a folder, or events below it were lost.
    Subtree,
}

/// `None` if no events are wanted.
pub fn start(root: &RawPath, kind: WatcherKind, _: &Arc<WatchBudget>) -> Option<Box<dyn Watcher>> {
    let watcher = WholeTree { root: root.clone(), source: Mutex::default(), inbox: Arc::default() };
    (kind != WatcherKind::Poll).then(|| Box::new(watcher) as _)
}

/// There are no watches to count.
pub fn default_budget() -> usize {
    0
}

impl WholeTree {
    fn begin(&self) -> Option<Source> {
        let stat = Folder::open_root(&self.root, false).and_then(|root| root.stat(b"")).ok()?;
        let (root, inbox) = (self.root.clone(), self.inbox.clone());
        let watch = notify::recommended_watcher(move |event| inbox.hear(&root, event))
            .and_then(|mut watch| {
                watch.watch(&self.root.to_path(), RecursiveMode::Recursive).map(|()| watch)
            })
            .inspect_err(|error| tracing::warn!("cannot watch {}: {error}", self.root));
        Some(Source { root: stat, watch: watch.ok() })
    }
}

impl Inbox {
    /// The system's buffer is small, so this only takes note.
    fn hear(&self, root: &RawPath, event: notify::Result<notify::Event>) {
        let mut waiting = self.state.lock();
        let (doubt, paths) =
            event.map_or((Doubt::Subtree, Vec::new()), |event| (doubt(&event), event.paths));
        let paths: Option<Vec<_>> =
            paths.iter().map(|path| os::relative(root, &path.as_path().into())).collect();
        let paths = paths.filter(|paths| !paths.is_empty() && waiting.heard.len() < MAX_WAITING);
        for path in paths.unwrap_or_else(|| {
            waiting.heard = BTreeMap::from([(RawPath::default(), Doubt::Subtree)]);
            vec![RawPath::default()]
        }) {
            let known = waiting.heard.entry(path).or_insert(doubt);
            *known = doubt.max(*known);
        }
        // An error or the root's removal ends a watch, and after a loss it costs nothing to renew it.
        waiting.has_failed |= waiting.heard.get(&b""[..]) == Some(&Doubt::Subtree);
        self.changed.notify_all();
    }
}

fn doubt(event: &notify::Event) -> Doubt {
    match event.kind {
        _ if event.need_rescan() => Doubt::Subtree,
        EventKind::Create(CreateKind::File) | EventKind::Remove(RemoveKind::File) => Doubt::Entry,
        EventKind::Modify(ModifyKind::Name(_)) => Doubt::Subtree,
        EventKind::Modify(_) | EventKind::Access(_) => Doubt::Entry,
        _ => Doubt::Subtree,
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
        let mut source = self.source.lock();
        // Only with a look at the whole root, which makes up for the moment without a watch.
        let is_spent = |source: &Source| {
            let has_failed = || mem::take(&mut self.inbox.state.lock().has_failed);
            path.0.is_empty() && (has_failed() || source.root.stamp.identity != stat.stamp.identity)
        };
        if source.as_ref().is_none_or(is_spent) {
            *source = self.begin();
        }
        // A watch does not reach into other filesystems.
        let covers = |source: &Source| source.watch.is_some() && source.root.device == stat.device;
        source.as_ref().is_some_and(covers) && os::reports_changes_in(path)
    }

    fn forget(&self, _: &RawPath) {}

    fn rename(&self, _: &RawPath, _: &RawPath) {}

    fn drain(&self, report: &mut dyn FnMut(Event)) {
        let ready = mem::take(&mut self.inbox.state.lock().ready);
        for (path, doubt) in ready {
            let (folder, name) = path.split();
            report(match doubt {
                Doubt::Subtree if name.is_empty() => Event::Lost(b""),
                Doubt::Entry if name.is_empty() => Event::Folder(b""),
                Doubt::Names => Event::Folder(path.as_bytes()),
                _ => Event::Entry { folder, name, is_folder: doubt == Doubt::Subtree },
            });
        }
    }

    /// Also asks the disk how it spells the paths, which no query should have to wait for.
    fn wait(&self) {
        let Inbox { state, changed } = &*self.inbox;
        let mut waiting = state.lock();
        changed.wait_while(&mut waiting, |waiting| waiting.heard.is_empty() && !waiting.is_woken);
        let heard = mem::take(&mut waiting.heard);
        drop(waiting);
        let ready = os::respell(&self.root, heard);
        state.lock().ready.extend(ready);
    }

    fn wake(&self) {
        self.inbox.state.lock().is_woken = true;
        self.inbox.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use notify::event::Flag;

    use super::*;

    /// What is reported after these events, in a root that holds the file `Kept`.
    fn reported(
        events: impl Fn(&std::path::Path) -> Vec<notify::Result<notify::Event>>,
    ) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = crate::disk::resolve(folder.path()).unwrap();
        std::fs::write(root.join("Kept"), "").unwrap();
        let watcher = WholeTree {
            root: root.as_path().into(),
            source: Mutex::default(),
            inbox: Arc::default(),
        };
        events(&root).into_iter().for_each(|event| watcher.inbox.hear(&watcher.root, event));
        watcher.wait();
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
        assert_eq!(reported(|root| vec![changed(root.join("Kept")), overflow()]), ["Lost([])"]);
        assert_eq!(reported(|_| vec![Err(notify::Error::generic("gone"))]), ["Lost([])"]);
    }

    #[test]
    fn too_many_changes_become_one_look_at_the_root() {
        let flood = |root: &std::path::Path| {
            (0..=MAX_WAITING).map(|n| changed(root.join(n.to_string()))).collect()
        };
        assert_eq!(reported(flood), ["Lost([])"]);
    }

    #[test]
    #[cfg(windows)]
    fn a_name_is_reported_as_the_disk_spells_it_and_a_lost_one_by_its_folder() {
        assert_eq!(reported(|root| vec![changed(root.join("KEPT"))]), ["KEPT", "Kept"]);
        assert_eq!(reported(|root| vec![changed(root.join("GONE~1"))]), ["Folder([])", "GONE~1"]);
    }
}
