//! Environment variables. An empty one counts as unset.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub fn path_variable(name: &str) -> Option<PathBuf> {
    variable(name).map(PathBuf::from)
}

pub fn is_set(name: &str) -> bool {
    variable(name).is_some()
}
