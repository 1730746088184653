//! This program's own file, which an upgrade may replace or delete while it runs.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};
use std::{env, io};

use serde::{Deserialize, Serialize};

/// On Linux this leads to the running program even after its file is deleted.
const RUNNING: &str = "/proc/self/exe";

/// Which program a process runs. A later release is greater, and so is a later build of one release.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build {
    pub version: semver::Version,
    /// The modified time of the program's file.
    written: Duration,
}

impl Build {
    pub fn own() -> &'static Build {
        static OWN: LazyLock<Build> = LazyLock::new(|| Build {
            version: env!("CARGO_PKG_VERSION").parse().expect("cargo checks the version"),
            written: own_file().ok().and_then(|file| written(&file)).unwrap_or_default(),
        });
        &OWN
    }
}

/// A path that runs this very program, where the system still has it.
pub fn running() -> io::Result<PathBuf> {
    // The real path is preferred, since a process is listed under the name that ran it.
    env::current_exe().ok().filter(|path| path.exists()).map_or_else(own_file, Ok)
}

/// A path that runs this program, or the one that an upgrade has put in its place.
pub fn newest() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    let installed = path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(Path::new);
    match installed.filter(|path| written(path) >= Some(Build::own().written)) {
        Some(installed) => Ok(installed.to_owned()),
        None => running(),
    }
}

fn own_file() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok(RUNNING.into()) } else { env::current_exe() }
}

fn written(file: &Path) -> Option<Duration> {
    file.metadata().ok()?.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()
}
