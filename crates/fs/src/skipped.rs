//! The folders that a search enters only if its scope lies in them.

use everfind_query::{RawPath, extension};

use crate::mounts::{MountKind, MountTable};

const IS_MACOS: bool = cfg!(target_os = "macos");
/// The folders in a Mac's `~/Library` that hold the user's documents.
const CLOUD_FOLDERS: [&[u8]; 2] = [b"CloudStorage", b"Mobile Documents"];
const MEDIA_LIBRARIES: [&[u8]; 3] = [b"photoslibrary", b"musiclibrary", b"tvlibrary"];

/// Whether a crawl of `root` stops at `folder`, which lies below it.
pub fn is_skipped(mounts: &MountTable, root: &RawPath, folder: &RawPath) -> bool {
    let mount = mounts.0.iter().find(|mount| mount.point == *folder);
    mount.is_some_and(|mount| mount.is_skipped || mount.kind == MountKind::Pseudo)
        || mounts.holds_snapshots(folder)
        || (IS_MACOS && is_protected_on_macos(root, folder))
}

/// Whether `scope` is a Mac's `~/Library`. The home folder's index has it, but not its folders.
pub fn needs_own_index(scope: &RawPath) -> bool {
    IS_MACOS && in_mac_home(scope) == Some(b"Library")
}

/// Whether listing `folder` may have macOS ask the user for permission, time and again.
fn is_protected_on_macos(root: &RawPath, folder: &RawPath) -> bool {
    let Some(path) = in_mac_home(folder) else { return false };
    match path.strip_prefix(b"Library/") {
        Some(name) if !name.contains(&b'/') => {
            !CLOUD_FOLDERS.contains(&name) && root.as_bytes() != folder.split().0
        }
        _ => {
            path == b".Trash"
                || extension(folder.name()).is_some_and(|it| MEDIA_LIBRARIES.contains(&it))
        }
    }
}

/// The rest of a path that lies below `/Users/NAME`.
fn in_mac_home(path: &RawPath) -> Option<&[u8]> {
    path.as_bytes().strip_prefix(b"/Users/")?.splitn(2, |&byte| byte == b'/').nth(1)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn is_protected(root: &str, folder: &str) -> bool {
        is_protected_on_macos(&root.as_bytes().into(), &folder.as_bytes().into())
    }

    #[test]
    fn a_crawl_of_a_mac_home_keeps_out_of_what_raises_a_privacy_dialog() {
        for (folder, expected) in [
            ("Library/Containers", true),
            ("Library/Group Containers", true),
            ("Library/Mail", true),
            (".Trash", true),
            ("Pictures/Photos Library.photoslibrary", true),
            ("Music/Music/Music Library.musiclibrary", true),
            ("Library", false),
            ("Library/CloudStorage", false),
            ("Library/CloudStorage/Dropbox", false),
            ("Library/Mobile Documents", false),
            ("Music/Music/Media", false),
            ("code/game/Library/Artifacts", false),
        ] {
            for root in ["/", "/Users/me"] {
                assert_eq!(
                    is_protected(root, &format!("/Users/me/{folder}")),
                    expected,
                    "{folder}"
                );
            }
        }
        assert!(!is_protected("/", "/Library/Fonts"));
    }

    #[test]
    fn a_scope_in_the_library_is_searched_whole() {
        assert!(!is_protected("/Users/me/Library", "/Users/me/Library/Caches"));
        assert!(!is_protected("/Users/me/Library/Caches", "/Users/me/Library/Caches/pip"));
    }
}
