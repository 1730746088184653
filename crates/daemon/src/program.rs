//! The everfind executable, which an upgrade may replace or delete while it runs.

use std::path::{self, Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};
use std::{env, io};

use serde::{Deserialize, Serialize};

/// The everfind executable to run, as the daemon or as another child process.
#[derive(Clone, Debug)]
pub struct Program {
    /// `None` if it is the executable of this process.
    path: Option<PathBuf>,
}

impl Program {
    /// The executable at `path`, which may be from another release than this library. A relative
    /// path is resolved against the current folder, not against `PATH`.
    pub fn at(path: impl AsRef<Path>) -> Program {
        let path = path.as_ref();
        Program { path: Some(path::absolute(path).unwrap_or_else(|_| path.to_owned())) }
    }

    /// The executable of this process. Only everfind's own `main` may call this.
    pub fn current_exe() -> Program {
        Program { path: None }
    }

    /// The path to run for a child process. For [`Program::current_exe`] it is the same build as
    /// this process, as long as the system still has that.
    pub fn path(&self) -> io::Result<PathBuf> {
        // The real path is preferred to `/proc/self/exe`, since `ps` shows the name that was run.
        let real = || env::current_exe().ok().filter(|path| path.exists());
        self.path.clone().or_else(real).map_or_else(running_file, Ok)
    }

    /// Like [`Program::path`], but prefers the file that an upgrade has put in its place.
    pub(crate) fn newest_path(&self) -> io::Result<PathBuf> {
        if let Some(build) = self.build()
            && let Some(path) = env::current_exe()?.to_str()
            && let Some(installed) = path.strip_suffix(" (deleted)").map(Path::new)
            && modified(installed) >= Some(build.modified)
        {
            return Ok(installed.to_owned());
        }
        self.path()
    }

    /// The build, which is known only for the executable of this process.
    pub(crate) fn build(&self) -> Option<&'static Build> {
        self.path.is_none().then(Build::current)
    }

    /// Whether the program is known to be no older than `build`.
    pub(crate) fn is_at_least(&self, build: &Build) -> bool {
        match &self.path {
            None => Build::current() >= build,
            Some(path) => modified(path) == Some(build.modified),
        }
    }
}

/// Identifies an executable. A later release is greater, and so is a later build of one release.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build {
    version: semver::Version,
    /// The file's modified time, since the Unix epoch.
    modified: Duration,
}

impl Build {
    /// Meaningful only if this process is the everfind program.
    pub fn current() -> &'static Build {
        static CURRENT: LazyLock<Build> = LazyLock::new(|| Build {
            version: env!("CARGO_PKG_VERSION").parse().expect("cargo checks the version"),
            modified: running_file().ok().and_then(|file| modified(&file)).unwrap_or_default(),
        });
        &CURRENT
    }
}

/// On Linux this leads to the running executable even after its file is deleted.
fn running_file() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}

fn modified(file: &Path) -> Option<Duration> {
    file.metadata().ok()?.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()
}
