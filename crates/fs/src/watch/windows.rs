//! What `whole_tree` must know about ReadDirectoryChangesW.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use everfind_query::RawPath;
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::{s, w};

use super::change::ChangeKind;
use crate::disk;

pub const NAME: &str = "ReadDirectoryChangesW";

pub fn relative(root: &RawPath, path: &RawPath) -> Option<RawPath> {
    path.below(root).map(RawPath::from)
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
