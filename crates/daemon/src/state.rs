//! The folder that holds the daemon's socket, locks and log, and the saved indexes.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::sys::ENDPOINT_EXTENSION;

/// The folder of all that everfind writes. It need not exist yet.
#[derive(Clone, Debug)]
pub struct StateDir(PathBuf);

impl StateDir {
    /// The path must be absolute, since the daemon has its own current folder.
    pub fn new(path: impl Into<PathBuf>) -> StateDir {
        StateDir(path.into())
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The folder of saved indexes.
    pub fn store(&self) -> PathBuf {
        self.0.join("index")
    }

    /// The folder in which the text of documents is cached.
    pub fn documents(&self) -> PathBuf {
        self.0.join("documents")
    }

    /// The daemon's log.
    pub fn log_file(&self) -> PathBuf {
        self.0.join("daemon.log")
    }

    /// Creates the folder, private to its user, unless it exists.
    pub(crate) fn create(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)
    }

    /// Every release names its files by protocol version, which is how it finds other releases.
    pub(crate) fn daemon_file(&self, version: u32, extension: &str) -> PathBuf {
        self.0.join(format!("daemon-{version}.{extension}"))
    }

    /// The socket, or on Windows the file that names the pipe.
    pub(crate) fn endpoint(&self, version: u32) -> PathBuf {
        self.daemon_file(version, ENDPOINT_EXTENSION)
    }

    /// The protocol versions that have an endpoint, whether or not a daemon still listens there.
    pub(crate) fn endpoint_versions(&self) -> impl Iterator<Item = u32> {
        self.0.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name();
            let (version, extension) = name.to_str()?.strip_prefix("daemon-")?.split_once('.')?;
            version.parse().ok().filter(|_| extension == ENDPOINT_EXTENSION)
        })
    }
}
