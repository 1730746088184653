//! Everything_Mew's variables, which say what an agent may see.

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::paths::{is_device, is_root, unquoted};

pub const ROOTS: &str = "EVERYTHING_MCP_ALLOWED_ROOTS";
const UNSCOPED: &str = "EVERYTHING_MCP_ALLOW_UNSCOPED";
pub const METADATA: &str = "EVERYTHING_MCP_ALLOW_METADATA";

/// What the variables allow.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    /// The folders that a scope may lie in.
    pub roots: Vec<PathBuf>,
    /// Any scope is allowed, and so is none.
    pub unscoped: bool,
    /// Sizes, dates and attributes may be shown.
    pub metadata: bool,
}

impl Variables {
    /// Whether the environment holds an Everything_Mew configuration, right or wrong.
    pub fn are_set() -> bool {
        text(ROOTS).is_some() || text(UNSCOPED).is_some()
    }

    /// The configuration, or what is wrong with it.
    pub fn read() -> Result<Variables, String> {
        let roots = text(ROOTS).map_or(Ok(Vec::new()), |list| roots(&list))?;
        let variables =
            Variables { roots, unscoped: switch(UNSCOPED)?, metadata: switch(METADATA)? };
        if variables.unscoped && !variables.roots.is_empty() {
            return Err(format!("{UNSCOPED}=1 contradicts {ROOTS}; unset one of them"));
        }
        Ok(variables)
    }

    /// Makes this contract hold in a child too, which has no command name to tell it so.
    pub fn pass_on(child: &mut Command) {
        if !Variables::are_set() {
            child.env(UNSCOPED, "0");
        }
    }
}

/// A variable's positive number of seconds, if it holds one.
pub fn seconds(name: &str) -> Option<Duration> {
    let seconds: f64 = env::var(name).ok()?.trim().parse().ok()?;
    Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0)
}

fn text(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().into_owned();
    Some(value).filter(|value| !value.is_empty())
}

fn switch(name: &str) -> Result<bool, String> {
    match text(name).as_deref() {
        None | Some("0") => Ok(false),
        Some("1") => Ok(true),
        Some(other) => Err(format!("{name} is `{other}`; set it to 0 or 1, with no spaces")),
    }
}

fn roots(list: &str) -> Result<Vec<PathBuf>, String> {
    let entries: Vec<String> = serde_json::from_str(list).map_err(|error| {
        format!(r#"{ROOTS} must be a JSON array of folders, such as ["/srv/app"] or ["D:\\app"] ({error})"#)
    })?;
    let root = |entry: &String| {
        let path = unquoted(entry.as_ref());
        let cause = if is_device(path) {
            "a device path"
        } else if !path.is_absolute() {
            "not absolute"
        } else if is_root(&path.to_string_lossy()) {
            "the root of a drive or share"
        } else {
            return Ok(path.to_owned());
        };
        Err(format!("{ROOTS} holds `{entry}`, which is {cause}; name a folder by its full path"))
    };
    entries.iter().map(root).collect()
}
