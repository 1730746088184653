//! Why a change to the user's settings failed.

use std::io;
use std::path::PathBuf;

/// Why a host's files could not be read or changed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot find the home folder; set HOME")]
    NoHome,
    #[error("{} is not valid Unicode, so it cannot be written to a host's settings", .0.display())]
    NotUnicode(PathBuf),
    #[error(
        "{} cannot be written to a login entry, because of a quote, a backslash or an unprintable \
         character. Move it to a plainer path",
        .0.display()
    )]
    UnquotablePath(PathBuf),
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
