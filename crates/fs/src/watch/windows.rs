//! What `whole_tree` must know about ReadDirectoryChangesW.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::ptr::null_mut;
use std::sync::LazyLock;

use everfind_query::RawPath;
use windows_sys::Win32::Storage::FileSystem::GetDriveTypeW;
use windows_sys::Win32::System::IO::DeviceIoControl;
use windows_sys::Win32::System::Ioctl::{
    IOCTL_STORAGE_QUERY_PROPERTY, STORAGE_DEVICE_DESCRIPTOR, STORAGE_PROPERTY_QUERY,
};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::{s, w};

use super::change::ChangeKind;
use super::removable::is_removable;
use crate::disk;

pub const NAME: &str = "ReadDirectoryChangesW";

pub fn relative(root: &RawPath, path: &RawPath) -> Option<RawPath> {
    path.below(root).map(RawPath::from)
}

pub fn may_watch(root: &RawPath) -> bool {
    let &[letter, b':', ..] = root.as_bytes() else { return true };
    // SAFETY: the path ends in a zero.
    let drive_type = unsafe { GetDriveTypeW([letter, b':', b'\\', 0].map(u16::from).as_ptr()) };
    !is_removable(drive_type, bus_of(letter.into()))
}

fn bus_of(letter: char) -> Option<i32> {
    // Opening a volume with no access needs no privilege.
    let volume = File::options().access_mode(0).open(format!(r"\\.\{letter}:")).ok()?;
    // All zeros ask for the device's descriptor.
    let (query, mut device) =
        (STORAGE_PROPERTY_QUERY::default(), STORAGE_DEVICE_DESCRIPTOR::default());
    // SAFETY: the handle is open and synchronous, and each structure has the size that is given.
    let result = unsafe {
        DeviceIoControl(
            volume.as_raw_handle(),
            IOCTL_STORAGE_QUERY_PROPERTY,
            (&raw const query).cast(),
            size_of_val(&query) as u32,
            (&raw mut device).cast(),
            size_of_val(&device) as u32,
            &mut 0,
            null_mut(),
        )
    };
    (result != 0).then_some(device.BusType)
}

/// Wine accepts a watch of a whole tree, but tells nothing of the folders that were already in it.
pub fn reports_changes_in(folder: &RawPath) -> bool {
    // SAFETY: both names end in a zero, and ntdll is always loaded.
    static IS_WINE: LazyLock<bool> = LazyLock::new(|| unsafe {
        GetProcAddress(GetModuleHandleW(w!("ntdll.dll")), s!("wine_get_version")).is_some()
    });
    folder.0.is_empty() || !*IS_WINE
}

/// An event spells a path as the program that made the change did: in any case, or in 8.3 names.
/// What is gone cannot be asked for its real name, so its folder is listed.
pub fn canonicalize(
    root: &RawPath,
    reported: BTreeMap<RawPath, ChangeKind>,
) -> BTreeSet<(RawPath, ChangeKind)> {
    let (mut ready, mut folders) = (BTreeSet::new(), BTreeMap::new());
    for (path, change_kind) in reported {
        let (folder, name) = path.split();
        let stored = folders.entry(RawPath::from(folder)).or_insert_with_key(|folder| {
            relative(
                root,
                &disk::resolve(&root.join(folder.as_bytes()).to_path()).ok()?.as_path().into(),
            )
        });
        if let Some(folder) = stored.as_ref().filter(|_| !name.is_empty()) {
            ready.insert(match disk::stored_name(&root.join(folder.join(name).as_bytes())) {
                Some(name) => (folder.join(name.as_bytes()), change_kind),
                None => (folder.clone(), ChangeKind::Names),
            });
        }
        ready.insert((path, change_kind));
    }
    ready
}
