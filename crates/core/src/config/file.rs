//! Reads `config.toml` on every request, so that an edit applies to a running server.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::dirs::Dirs;
use super::parse::parse;
use super::values::Config;
use crate::environment::Environment;
use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// What was last read from the file, which need not exist.
#[derive(Default)]
pub struct ConfigFile(Mutex<Option<(Vec<u8>, Arc<Config>)>>);

impl ConfigFile {
    /// The settings now: the same `Arc` for as long as the file stays the same.
    pub fn current(&self, dirs: &Dirs, environment: &Environment) -> Result<Arc<Config>> {
        let path = dirs.config_file();
        let invalid = |line, cause| Error::Config { path: path.clone(), line, cause };
        // Reading a small file costs little more than its time stamp, which can miss a quick edit.
        let bytes = read(&path).map_err(|error| invalid(None, error.to_string()))?;
        if let Some(found) = dirs.xdg_config_file(environment)
            && read(&found).is_ok_and(|other| !other.is_empty() && other != bytes)
        {
            return Err(Error::MisplacedConfig { found, expected: path });
        }
        let mut last = self.0.lock();
        if let Some((_, config)) = last.as_ref().filter(|(seen, _)| *seen == bytes) {
            return Ok(config.clone());
        }
        let config =
            parse(&bytes, environment).map_err(|error| invalid(Some(error.line), error.cause))?;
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
