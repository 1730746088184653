//! Paths as Everything_Mew judges them: by their spelling, on any platform.

use std::path::Path;

pub use everfind_core::host::is_device;

/// A scope without the space and quotes around it.
pub fn unquoted(scope: &Path) -> &Path {
    scope.to_str().map_or(scope, |text| text.trim().trim_matches('"').trim().as_ref())
}

/// Whether `path` is absolute in the spelling of any platform.
pub fn is_absolute(path: &str) -> bool {
    match path.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] | [drive, b':'] => drive.is_ascii_alphabetic(),
        [b'\\' | b'/', b'\\' | b'/', ..] => true,
        [b'/', ..] => !cfg!(windows),
        _ => false,
    }
}

/// Whether `path` spells the root of a drive, a share or the filesystem.
pub fn is_root(path: &str) -> bool {
    let is_share = path.starts_with(r"\\") || (cfg!(windows) && path.starts_with("//"));
    let prefix = if is_share { 2 } else { usize::from(!path.starts_with('/')) };
    let depth = path.split(['/', '\\']).fold(0, |depth: usize, part| match part {
        "" | "." => depth,
        ".." => depth.saturating_sub(1).max(prefix),
        _ => depth + 1,
    });
    is_absolute(path) && !is_device(path.as_ref()) && depth <= prefix
}
