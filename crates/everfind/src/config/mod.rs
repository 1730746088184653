//! `config.toml`: what its owner may set, and the defaults.
//!
//! The file is looked at on every request, so an edit applies to a running server.

pub mod defaults;
mod globs;
mod parse;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use everfind_query::PathRule;
use parking_lot::Mutex;

use crate::home::Home;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// The folders that the tools may see, absolute.
    pub roots: Vec<PathBuf>,
    /// What the tools treat as absent.
    pub deny: RuleList,
    /// What the tools may list, but never read.
    pub private: RuleList,
    /// What is left out of the index.
    pub exclude: Vec<PathRule>,
    /// The bounds on a call.
    pub limits: Limits,
}

/// A setting whose rules add to its defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleList {
    /// The default rules, less those that the owner lifted.
    pub defaults: Vec<&'static str>,
    /// The owner's rules.
    pub own: Vec<PathRule>,
}

impl Config {
    /// The rules of the key stores, and then those of `deny`. This looks at the disk.
    pub fn all_denied(&self) -> Result<Vec<PathRule>, String> {
        let stores: Result<Vec<_>, _> =
            self.deny.defaults.iter().map(|name| globs::key_store(name)).collect();
        Ok(stores?.into_iter().flatten().chain(self.deny.own.clone()).collect())
    }
}

/// The bounds on a call. All but `check_wait` are for the tools only.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The largest `limit` argument.
    pub rows: u64,
    /// The size of each form of a reply.
    pub reply_bytes: usize,
    /// The time for a whole call.
    pub timeout: Duration,
    /// The wait for a first index.
    pub index_wait: Duration,
    /// The wait for a look at folders that no watcher follows.
    pub check_wait: Duration,
    /// The files that a term such as `content:` may read.
    pub disk_files: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            rows: 100,
            reply_bytes: 12_000,
            timeout: Duration::from_secs(15),
            index_wait: Duration::from_secs(10),
            check_wait: Duration::from_secs(1),
            disk_files: 50_000,
        }
    }
}

/// The file, which need not exist, and what was last read from it.
pub struct ConfigFile {
    home: Home,
    last: Mutex<Option<(Vec<u8>, Arc<Config>)>>,
}

impl ConfigFile {
    /// The file of `home`, not yet read.
    pub fn new(home: Home) -> ConfigFile {
        ConfigFile { home, last: Mutex::new(None) }
    }

    /// The settings now: the same `Arc` for as long as the file stays the same.
    pub fn current(&self) -> Result<Arc<Config>, String> {
        let path = self.home.config_file();
        // Reading a small file costs little more than its time stamp, which can miss a quick edit.
        let bytes = read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        if let Some(stray) = self.home.xdg_config_file()
            && read(&stray).is_ok_and(|stray| !stray.is_empty() && stray != bytes)
        {
            return Err(format!(
                "{} is not read, because agent hosts do not pass on XDG_CONFIG_HOME; move it to \
                 {}, or make that a link to it",
                stray.display(),
                path.display()
            ));
        }
        let mut last = self.last.lock();
        if let Some((_, config)) = last.as_ref().filter(|(seen, _)| *seen == bytes) {
            return Ok(config.clone());
        }
        let config = parse::parse(&bytes)
            .map_err(|slip| format!("{}, line {}: {}", path.display(), slip.line, slip.cause))?;
        Ok(last.insert((bytes, Arc::new(config))).1.clone())
    }
}

/// The bytes of a file of settings; none if it does not exist.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let mut bytes = Vec::new();
    match std::fs::File::open(path) {
        Ok(file) => _ = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?,
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {}
        Err(error) => return Err(error),
    }
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("the file is over 1 MiB; shorten it"));
    }
    Ok(bytes)
}
