//! The paths that switches name.

use std::env;
use std::ffi::OsString;
use std::path::{self, Component, PathBuf};

/// A folder that the matches must lie in.
pub struct Folder {
    pub path: PathBuf,
    /// Its subfolders' contents count too.
    pub is_deep: bool,
}

impl Folder {
    pub fn below(written: OsString) -> Folder {
        Folder { path: path(written), is_deep: true }
    }

    pub fn directly_in(written: OsString) -> Folder {
        Folder { path: path(written), is_deep: false }
    }

    pub fn below_parent_of(written: OsString) -> Folder {
        let mut folder = Folder::below(written);
        folder.path.pop();
        folder
    }
}

/// The absolute path, with its `%VARIABLES%` expanded and its `..` taken away.
pub fn path(written: OsString) -> PathBuf {
    let written = file(written.to_str().map_or(written.clone(), expanded));
    let mut plain = PathBuf::new();
    for component in path::absolute(&written).unwrap_or(written).components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

/// A path that is written with either slash. Outside Windows a name may hold a backslash, so one
/// that exists stands.
pub fn file(written: OsString) -> PathBuf {
    let written = PathBuf::from(written);
    match written.to_str() {
        Some(text) if !cfg!(windows) && !written.exists() => text.replace('\\', "/").into(),
        _ => written,
    }
}

/// As on Windows, the name of a variable that is not set stays as it is.
fn expanded(mut text: &str) -> OsString {
    let mut whole = OsString::new();
    while let Some((before, after)) = text.split_once('%') {
        whole.push(before);
        let value = after.split_once('%').and_then(|(name, rest)| Some((env::var_os(name)?, rest)));
        let (value, rest) = value.unwrap_or(("%".into(), after));
        whole.push(value);
        text = rest;
    }
    whole.push(text);
    whole
}
