//! Finds other programs.

use std::env;
use std::path::PathBuf;

/// The files on `PATH` that `command` may mean, as a shell would find them.
pub fn on_path(command: &str) -> impl Iterator<Item = PathBuf> {
    let extensions: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let bare = folders.into_iter().map(move |folder| folder.join(command));
    bare.flat_map(|path| extensions.iter().map(move |extension| path.with_extension(extension)))
        .filter(|path| path.is_absolute() && path.is_file())
}
