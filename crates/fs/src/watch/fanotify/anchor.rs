//! Turns the handles in one mount's events into paths.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::os::fd::OwnedFd;

use everfind_query::RawPath;
use rustix::fs::{Mode, OFlags};

use super::records::{Place, Record};
use super::sys::{self, Location};
use crate::mounts;
use crate::watch::Event;

/// Folders whose place is remembered. Most events on a filesystem are none of the root's concern,
/// and remembering makes those cost no system call.
const REMEMBERED: usize = 4096;

/// A mount through which handles are resolved. No handle to it is kept, as that would block `umount`.
pub struct Anchor {
    pub point: RawPath,
    pub device: u64,
    /// The id that its events carry; `None` if it could not be marked.
    pub filesystem: Option<u64>,
    known: HashMap<Vec<u8>, Location>,
}

impl Anchor {
    pub fn new(point: &RawPath, device: u64) -> Anchor {
        Anchor { point: point.clone(), device, filesystem: None, known: HashMap::new() }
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

    pub fn forget_places(&mut self) {
        self.known.clear();
    }

    /// Reports the records that concern `root`; `None` if the mount is gone.
    pub fn translate<'a>(
        &mut self,
        records: impl Iterator<Item = Record<'a>>,
        root: &RawPath,
        report: &mut dyn FnMut(Event),
    ) -> Option<()> {
        let Anchor { point, device, filesystem, known } = self;
        let mount = LazyCell::new(|| Anchor::open(point, *device));
        let is_here =
            |record: &Record| record.places().any(|at| Some(at.filesystem) == *filesystem);
        for record in records.filter(is_here) {
            if (record.is_folder() && record.mask & libc::FAN_RENAME != 0)
                || known.len() > REMEMBERED
            {
                known.clear();
            }
            for place in record.places() {
                if known.get(place.handle).is_none_or(|known| matches!(known, Location::Unknown)) {
                    known.insert(place.handle.to_vec(), sys::locate(mount.as_ref()?, place.handle));
                }
            }
            report_record(&record, |place| &known[place.handle], root, report);
        }
        Some(())
    }
}

fn report_record<'a>(
    record: &Record,
    locate: impl Fn(&Place) -> &'a Location,
    root: &RawPath,
    report: &mut dyn FnMut(Event),
) {
    let is_folder = record.is_folder();
    let inside = |place: &Option<Place>| {
        let place = place.as_ref()?;
        let Location::At(folder) = locate(place) else { return None };
        Some(RawPath::from(folder.below(root)?).join(place.name))
    };
    if is_folder && let [Some(from), Some(to)] = record.places.each_ref().map(inside) {
        return report(Event::Moved { from, to });
    }
    for place @ &Place { name, .. } in record.places() {
        let event = match locate(place) {
            Location::At(path) => match path.below(root) {
                Some(folder) if name == b"." => Some(Event::Folder(folder)),
                Some(folder) => Some(Event::Entry { folder, name, is_folder }),
                // While the root was elsewhere, its events were taken for others'.
                None => (is_folder && root.below(&path.join(name)).is_some())
                    .then_some(Event::Lost(b"")),
            },
            Location::Below(path) if root.below(path).is_some() => Some(Event::Lost(b"")),
            Location::Below(path) => path.below(root).map(Event::Lost),
            Location::Unknown => Some(Event::Lost(b"")),
            Location::Nowhere => None,
        };
        event.into_iter().for_each(&mut *report);
    }
}
