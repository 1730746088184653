//! Why `install` or `uninstall` failed.

use std::io;
use std::path::PathBuf;

/// Why a host's files could not be read or changed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot find the home folder, where agent hosts keep their settings; set HOME")]
    NoHome,
    #[error("{} is not valid Unicode, so it cannot be written to a host's settings", .0.display())]
    NotUnicode(PathBuf),
    #[error(
        "{host} would mistake part of {} for a variable. Rename the folder or, if it is a root, \
         list it under `roots` in config.toml instead of passing --root",
        .path.display()
    )]
    VariableInPath { host: &'static str, path: PathBuf },
    #[error("{} was left alone: {cause}. Fix that, and run this command again", .path.display())]
    Refused { path: PathBuf, cause: String },
    #[error("cannot change {}: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
}
