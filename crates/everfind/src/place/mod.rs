//! Turns a path as somebody typed it into the place that it names on the disk.
//!
//! Links are followed one step at a time, so that the walk knows where a dangling one points, and
//! stops before it touches a network or FUSE mount, which may never answer.

pub mod remote;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf, Prefix};

use everfind_query::language::Context;
use everfind_query::{RawPath, Rules};
use serde::{Deserialize, Serialize};

const MAX_LINKS: usize = 40;

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Absolute, with links resolved for as far as it exists.
    pub path: PathBuf,
    /// What is there.
    pub kind: Kind,
}

/// What is at a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Folder,
    File,
    Missing,
    /// The operating system would not say, for this reason.
    Unreachable(String),
    /// Unknown: it lies in this mount, which was not touched.
    Remote(PathBuf),
}

/// Reads `~`, `~/…` and `file://` URIs as the paths that they stand for.
pub fn typed_path(typed: &Path) -> PathBuf {
    let from_uri = || {
        let uri = typed.to_str().filter(|text| {
            text.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:/"))
        })?;
        // In a path, these two start neither a query nor a fragment.
        url::Url::parse(&uri.replace('?', "%3F").replace('#', "%23")).ok()?.to_file_path().ok()
    };
    let from_home = || {
        let rest = typed.strip_prefix("~").ok()?;
        Some(std::env::home_dir()?.join(rest))
    };
    from_uri().or_else(from_home).unwrap_or_else(|| typed.to_owned())
}

/// Resolves an absolute path without entering a remote mount. What `hidden` covers is missing.
pub fn locate(path: &Path, hidden: &Rules) -> Place {
    walk(path, |at| {
        let raw = RawPath::from(at);
        if hidden.matching(raw.as_bytes(), raw.name()).is_some() {
            return Some(Kind::Missing);
        }
        share(at).or_else(|| everfind_fs::mounts::remote_mount(at)).map(Kind::Remote)
    })
}

/// An absolute path with its links resolved, for as far as it exists on a local disk.
pub fn resolved(path: &Path) -> PathBuf {
    locate(path, &Rules::default()).path
}

/// What a query is resolved in. Its `~/` must be spelled as scopes are, with links resolved.
pub fn context_for(query: &str) -> Context {
    let mut context = Context::current();
    if query.contains('~') {
        context.home = context.home.map(|home| resolved(&home));
    }
    context
}

/// Resolves an absolute path wherever it leads, which may take for ever.
fn locate_anywhere(path: &Path) -> Place {
    walk(path, |_| None)
}

fn walk(path: &Path, known_without_looking: impl Fn(&Path) -> Option<Kind>) -> Place {
    let steps = |path: &Path| -> Vec<OsString> {
        path.components().rev().map(|part| part.as_os_str().to_owned()).collect()
    };
    let (mut at, mut ahead) = (PathBuf::new(), steps(path));
    let (mut kind, mut links, mut steps_past_end) = (Kind::Folder, 0, 0);
    while let Some(step) = ahead.pop() {
        match (&kind, step.to_str()) {
            (_, Some(".")) => continue,
            (Kind::Remote(_), _) => at.push(step),
            // `x/..` leads back whether or not `x` exists, so it cannot be used to ask.
            (_, Some("..")) => {
                at.pop();
                match steps_past_end {
                    0 => kind = Kind::Folder,
                    _ => steps_past_end -= 1,
                }
                continue;
            }
            (Kind::Folder, _) => at.push(step),
            _ => {
                at.push(step);
                steps_past_end += 1;
                if kind == Kind::File {
                    kind = Kind::Missing;
                }
            }
        }
        if kind != Kind::Folder || !at.has_root() {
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
                Ok(_) => kind = Kind::Unreachable("its links go round in a circle".to_owned()),
                Err(error) => kind = Kind::Unreachable(error.kind().to_string()),
            },
            Ok(found) if found.is_dir() => {}
            Ok(_) => kind = Kind::File,
            Err(error) if error.kind() == ErrorKind::NotFound => kind = Kind::Missing,
            Err(error) => kind = Kind::Unreachable(error.kind().to_string()),
        }
    }
    if !cfg!(target_os = "linux") && !matches!(kind, Kind::Remote(_)) {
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

/// Whether resolved `path` is `folder` or lies below it, by whole components.
pub fn lies_in(path: &Path, folder: &Path) -> bool {
    // A share is not asked how it spells its names.
    if share(folder).is_some() {
        let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        return lower(path).starts_with(lower(folder));
    }
    path.starts_with(folder)
}
