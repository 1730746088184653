//! What everfind writes into its own folder.
//!
//! `EVERFIND_HOME` may name a folder that holds the user's files too, so these are known by name.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// What is everfind's in the folder `state`, in path order: the indexes of names and contents, the
/// journals, the text of documents, the picker's history, and the daemon's files.
pub fn entries(state: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for (name, path) in list(state)? {
        let is_ours: fn(&str) -> bool = match name.as_str() {
            "index" => |name| name == "contents" || starts_with_key(name),
            "documents" => |name| name.starts_with("text-"),
            "history" => |_| true,
            _ => {
                found.extend(is_daemon_file(&name).then_some(path));
                continue;
            }
        };
        let (ours, others): (Vec<_>, Vec<_>) =
            list(&path)?.into_iter().partition(|(name, _)| is_ours(name));
        // Deleting a link would leave what it leads to.
        if others.is_empty() && path.symlink_metadata()?.is_dir() {
            found.push(path);
        } else {
            found.extend(ours.into_iter().map(|(_, path)| path));
        }
    }
    found.sort();
    Ok(found)
}

fn list(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let named = |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into(), entry.path());
    match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(Vec::new()),
        listed => listed?.map(|entry| entry.map(named)).collect(),
    }
}

/// A root's snapshots, journal and locks are named for the hash of its path.
fn starts_with_key(name: &str) -> bool {
    let key = name.split(['-', '.']).next().unwrap_or(name);
    key.len() == 16 && key.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_daemon_file(name: &str) -> bool {
    let versioned = name.strip_prefix("daemon-").and_then(|rest| rest.split_once('.'));
    matches!(name, "daemon.log" | "daemon.replaced")
        || versioned.is_some_and(|(version, _)| version.parse::<u32>().is_ok())
}
