//! Turns a path into the place that it names on the disk.
//!
//! Links are followed one step at a time, so that the walk knows where a dangling one points, and
//! stops before it touches a network or FUSE mount, which may never answer.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf, Prefix};

use everfind_query::{RawPath, Rules};
use serde::{Deserialize, Serialize};

const MAX_LINKS: usize = 40;

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Absolute, with links resolved for as far as it exists.
    pub path: PathBuf,
    /// What is there.
    pub kind: PlaceKind,
}

/// What is at a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlaceKind {
    Folder,
    File,
    Missing,
    /// The operating system would not say, for this reason.
    Unreachable(String),
    /// Unknown: it lies in this mount, which was not touched.
    Remote(PathBuf),
}

/// Resolves an absolute path without entering a remote mount. What `hidden` covers is missing.
pub fn locate(path: &Path, hidden: &Rules) -> Place {
    locate_in(Path::new(""), path, hidden)
}

/// The same for a path below a local `folder` that is resolved already.
pub fn locate_in(folder: &Path, path: &Path, hidden: &Rules) -> Place {
    let mounts = everfind_fs::mounts::current();
    walk(folder, path, |at| {
        let raw = RawPath::from(at);
        if hidden.matching(raw.as_bytes(), raw.name()).is_some() {
            return Some(PlaceKind::Missing);
        }
        share(at).or_else(|| mounts.remote_mount(&raw)).map(PlaceKind::Remote)
    })
}

/// An absolute path with its links resolved, for as far as it exists on a local disk.
pub fn resolved(path: &Path) -> PathBuf {
    locate(path, &Rules::default()).path
}

/// The working folder, resolved.
pub fn current_folder() -> Option<PathBuf> {
    Some(resolved(dunce::simplified(&std::env::current_dir().ok()?)))
}

/// Resolves an absolute path wherever it leads, which may take for ever.
pub fn locate_anywhere(path: &Path) -> Place {
    walk(Path::new(""), path, |_| None)
}

fn walk(
    start: &Path,
    path: &Path,
    known_without_looking: impl Fn(&Path) -> Option<PlaceKind>,
) -> Place {
    let steps = |path: &Path| -> Vec<OsString> {
        path.components().rev().map(|part| part.as_os_str().to_owned()).collect()
    };
    let (mut at, mut ahead) = (start.to_owned(), steps(path));
    let (mut kind, mut links, mut steps_past_end) = (PlaceKind::Folder, 0, 0);
    while let Some(step) = ahead.pop() {
        match (&kind, step.to_str()) {
            (_, Some(".")) => continue,
            (PlaceKind::Remote(_), _) => at.push(step),
            // `x/..` leads back whether or not `x` exists, so it cannot be used to ask.
            (_, Some("..")) => {
                at.pop();
                match steps_past_end {
                    0 => kind = PlaceKind::Folder,
                    _ => steps_past_end -= 1,
                }
                continue;
            }
            (PlaceKind::Folder, _) => at.push(step),
            _ => {
                at.push(step);
                steps_past_end += 1;
                if kind == PlaceKind::File {
                    kind = PlaceKind::Missing;
                }
            }
        }
        if kind != PlaceKind::Folder || !at.has_root() {
            continue;
        }
        if let Some(known) = known_without_looking(&at) {
            kind = known;
            continue;
        }
        match at.symlink_metadata() {
            Ok(found) if found.is_symlink() => match at.read_link() {
                Ok(target) if links < MAX_LINKS => {
                    links += 1;
                    at.pop();
                    ahead.extend(steps(dunce::simplified(&target)));
                }
                Ok(_) => kind = PlaceKind::Unreachable("its links go round in a circle".to_owned()),
                Err(error) => kind = PlaceKind::Unreachable(error.kind().to_string()),
            },
            Ok(found) if found.is_dir() => {}
            Ok(_) => kind = PlaceKind::File,
            Err(error) if error.kind() == ErrorKind::NotFound => kind = PlaceKind::Missing,
            Err(error) => kind = PlaceKind::Unreachable(error.kind().to_string()),
        }
    }
    if !cfg!(target_os = "linux") && !matches!(kind, PlaceKind::Remote(_)) {
        at = as_stored(&at);
    }
    Place { path: at, kind }
}

/// The path in the letter case and long names that the filesystem keeps.
fn as_stored(path: &Path) -> PathBuf {
    let stored = path.ancestors().find_map(|known| {
        let mut stored = everfind_fs::disk::resolve(known).ok()?;
        stored.extend(path.strip_prefix(known).ok()?);
        Some(stored)
    });
    stored.unwrap_or_else(|| path.to_owned())
}

/// The `\\server\share` that a Windows path lies in.
pub fn share(path: &Path) -> Option<PathBuf> {
    match path.components().next()? {
        Component::Prefix(prefix)
            if matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)) =>
        {
            Some(prefix.as_os_str().into())
        }
        _ => None,
    }
}

/// Whether the path starts with `\\?\` or `\\.\`, which reach past the filesystem's rules.
pub fn is_device(path: &Path) -> bool {
    let slash = |byte: &u8| *byte == b'\\' || (cfg!(windows) && *byte == b'/');
    match path.as_os_str().as_encoded_bytes() {
        [a, b'?', b'?', c, ..] => slash(a) && slash(c),
        [a, b, b'?' | b'.', c, ..] => slash(a) && slash(b) && slash(c),
        _ => false,
    }
}

/// Whether one resolved path is the other, or lies below it.
pub fn overlap(a: &Path, b: &Path) -> bool {
    lies_in(a, b) || lies_in(b, a)
}

/// The innermost of `folders` that holds the resolved `path`.
pub fn innermost(folders: impl IntoIterator<Item = PathBuf>, path: &Path) -> Option<PathBuf> {
    let around = folders.into_iter().filter(|folder| lies_in(path, folder));
    around.max_by_key(|folder| folder.as_os_str().len())
}

/// Whether resolved `path` is `folder` or lies below it, by whole components.
pub fn lies_in(path: &Path, folder: &Path) -> bool {
    // A share is not asked how it spells its names.
    if share(folder).is_some() {
        let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        return lower(path).starts_with(lower(folder));
    }
    path.starts_with(folder)
}
