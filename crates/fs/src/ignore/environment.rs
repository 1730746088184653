//! Finds the user's git configuration from the environment, as git does.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use everfind_query::{GitEnvironment, RawPath};

use super::config;

/// The variables that say where git's configuration files are.
pub const GIT_VARIABLES: [&str; 5] =
    ["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];

/// Settings that are read from `GIT_CONFIG_KEY_n` and `GIT_CONFIG_VALUE_n`.
const MAX_OVERRIDES: usize = 1000;

/// What git would use with the variables that `lookup` gives. It reads no file.
pub fn git_environment(lookup: impl Fn(&str) -> Option<OsString>) -> GitEnvironment {
    let [home, xdg, global, system, no_system] = GIT_VARIABLES.map(&lookup);
    let home = home.filter(|home| !home.is_empty()).map(PathBuf::from);
    let home = home.or_else(|| lookup("USERPROFILE").filter(|_| cfg!(windows)).map(PathBuf::from));
    let xdg = xdg.filter(|xdg| !xdg.is_empty()).map(PathBuf::from);
    let xdg = xdg.or_else(|| Some(home.as_ref()?.join(".config"))).map(|xdg| xdg.join("git"));
    let in_xdg = |name| Some(xdg.as_ref()?.join(name));

    let skips_system = no_system.is_some_and(|value| config::is_true(value.as_encoded_bytes()));
    let system =
        system.map(PathBuf::from).or_else(|| system_file(&lookup)).filter(|_| !skips_system);
    let files = match global {
        Some(global) => [system, Some(global.into()), None],
        None => [system, in_xdg("config"), home.as_ref().map(|home| home.join(".gitconfig"))],
    };
    GitEnvironment {
        config_files: files.iter().flatten().filter_map(|file| absolute(file)).collect(),
        excludes_file: in_xdg("ignore").and_then(|file| absolute(&file)),
        home: home.and_then(|home| absolute(&home)),
        overrides: overrides(&lookup),
    }
}

fn system_file(lookup: impl Fn(&str) -> Option<OsString>) -> Option<PathBuf> {
    if cfg!(windows) {
        return Some(Path::new(&lookup("ProgramFiles")?).join(r"Git\etc\gitconfig"));
    }
    Some("/etc/gitconfig".into())
}

/// The daemon has another current folder than its client.
fn absolute(path: &Path) -> Option<RawPath> {
    Some(std::path::absolute(path).ok()?.as_path().into())
}

/// Only those that matter here: others may hold credentials, and differ from call to call.
fn overrides(lookup: impl Fn(&str) -> Option<OsString>) -> Vec<(String, RawPath)> {
    let count = lookup("GIT_CONFIG_COUNT").and_then(|count| count.to_str()?.trim().parse().ok());
    let setting = |number| {
        let key = lookup(&format!("GIT_CONFIG_KEY_{number}"))?.to_str()?.to_ascii_lowercase();
        let value = lookup(&format!("GIT_CONFIG_VALUE_{number}"))?;
        config::OVERRIDABLE.contains(&&*key).then(|| (key, value.as_encoded_bytes().into()))
    };
    (0..MAX_OVERRIDES.min(count.unwrap_or(0))).filter_map(setting).collect()
}
