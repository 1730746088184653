//! Turns the handles in one mount's events into paths.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::os::fd::OwnedFd;

use everfind_query::RawPath;
use rustix::fs::{Mode, OFlags};

use super::records::{DirEntryRef, Record};
use super::sys::{self, Location};
use crate::mounts;
use crate::watch::Event;
use crate::watch::linux::ids::RootId;

/// Folders whose path is cached. Most events on a filesystem lie outside the root, and with the
/// cache those cost no system call.
const MAX_CACHED_HANDLES: usize = 4096;

/// A mount through which handles are resolved. No handle to it is kept, as that would block `umount`.
pub struct MarkedMount {
    /// The root that it reports to, and its path.
    pub owner: RootId,
    pub root: RawPath,
    pub point: RawPath,
    pub device: u64,
    /// The id that its events carry; `None` if it could not be marked.
    pub filesystem: Option<u64>,
    known: HashMap<Vec<u8>, Location>,
}

impl MarkedMount {
    pub fn new(owner: RootId, root: &RawPath, point: &RawPath, device: u64) -> MarkedMount {
        let (root, point) = (root.clone(), point.clone());
        MarkedMount { owner, root, point, device, filesystem: None, known: HashMap::new() }
    }

    /// `None` if something else is at the mount point now.
    pub fn open(point: &RawPath, device: u64) -> Option<OwnedFd> {
        if mounts::current().kind_at(point) == mounts::MountKind::Remote {
            return None;
        }
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let mount = rustix::fs::open(point.as_bytes(), flags, Mode::empty()).ok()?;
        (rustix::fs::fstat(&mount).ok()?.st_dev == device).then_some(mount)
    }

    pub fn clear_cache(&mut self) {
        self.known.clear();
    }

    /// Reports the records that concern its root; `None` if the mount is gone.
    pub fn translate<'a>(
        &mut self,
        records: impl Iterator<Item = Record<'a>>,
        report: &mut dyn FnMut(Event),
    ) -> Option<()> {
        let MarkedMount { root, point, device, filesystem, known, .. } = self;
        let mount = LazyCell::new(|| MarkedMount::open(point, *device));
        let is_here =
            |record: &Record| record.entries().any(|at| Some(at.filesystem) == *filesystem);
        for record in records.filter(is_here) {
            if (record.is_folder() && record.mask & libc::FAN_RENAME != 0)
                || known.len() > MAX_CACHED_HANDLES
            {
                known.clear();
            }
            for entry in record.entries() {
                if known.get(entry.handle).is_none_or(|known| matches!(known, Location::Unknown)) {
                    known.insert(entry.handle.to_vec(), sys::locate(mount.as_ref()?, entry.handle));
                }
            }
            report_record(&record, |entry| &known[entry.handle], root, report);
        }
        Some(())
    }
}

fn report_record<'a>(
    record: &Record,
    locate: impl Fn(&DirEntryRef) -> &'a Location,
    root: &RawPath,
    report: &mut dyn FnMut(Event),
) {
    let is_folder = record.is_folder();
    let inside = |entry: &Option<DirEntryRef>| {
        let entry = entry.as_ref()?;
        let Location::At(folder) = locate(entry) else { return None };
        Some(RawPath::from(folder.below(root)?).join(entry.name))
    };
    if is_folder && let [Some(from), Some(to)] = record.entries.each_ref().map(inside) {
        return report(Event::Moved { from, to });
    }
    for entry @ &DirEntryRef { name, .. } in record.entries() {
        let event = match locate(entry) {
            Location::At(path) => match path.below(root) {
                Some(folder) if name == b"." => Some(Event::Folder(folder)),
                Some(folder) => Some(Event::Entry { folder, name, action: record.action() }),
                // While the root was elsewhere, its events were ignored.
                None => (is_folder && root.below(&path.join(name)).is_some())
                    .then_some(Event::Lost(b"")),
            },
            Location::Below(path) if root.below(path).is_some() => Some(Event::Lost(b"")),
            Location::Below(path) => path.below(root).map(Event::Lost),
            Location::Unknown => Some(Event::Lost(b"")),
            Location::Deleted => None,
        };
        event.into_iter().for_each(&mut *report);
    }
}
