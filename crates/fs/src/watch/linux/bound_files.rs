//! Watches files that are mounted by themselves, as containers have them.
//!
//! A write to the source of such a mount is reported only at the source. There are few of them, so
//! each drain stats them all.

use std::sync::Arc;

use everfind_query::{Meta, RawPath};
use parking_lot::Mutex;

use crate::disk::Folder;
use crate::mounts::{self, MountKind, MountTable};
use crate::watch::{Action, Event};

pub struct BoundFiles {
    root: RawPath,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    table: Arc<MountTable>,
    /// Each mount point that may be a file, and what was last seen there.
    points: Vec<(RawPath, Option<Meta>)>,
}

impl BoundFiles {
    pub fn new(root: &RawPath) -> BoundFiles {
        BoundFiles { root: root.clone(), known: Mutex::default() }
    }

    pub fn drain(&self, report: &mut dyn FnMut(Event)) {
        let (mut known, table) = (self.known.lock(), mounts::current());
        if !Arc::ptr_eq(&known.table, &table) {
            let is_local = |path: &RawPath| {
                !matches!(table.kind_at(path), MountKind::Remote | MountKind::Pseudo)
            };
            let points = table.below(&self.root).map(|mount| &mount.point);
            let local = points.filter(|point| is_local(point) && is_local(&point.split().0.into()));
            *known = Known { points: local.map(|point| (point.clone(), None)).collect(), table };
        }
        known.points.retain_mut(|(point, seen)| {
            let (above, name) = point.split();
            let now = Folder::open_root(&above.into(), false).and_then(|it| it.entry(name));
            let now = now.ok().flatten();
            if now.is_some_and(|meta| meta.flags.is_folder()) {
                return false;
            }
            if std::mem::replace(seen, now) != now {
                let folder = RawPath::from(above);
                let folder = folder.below(&self.root).unwrap_or_default();
                report(Event::Entry { folder, name, action: Action::Other });
            }
            now.is_some()
        });
    }
}
