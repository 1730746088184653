//! Where everfind keeps its own files.
//!
//! Agent hosts start a server with little more than `HOME`, and that server must find the same
//! settings and daemon as a shell does. So the XDG variables deliberately move nothing.

use std::path::{self, Path, PathBuf};

use everfind_daemon::HOME_VARIABLE;

use super::migration::migrate;
use crate::environment::Environment;
use crate::error::{Error, Result};

/// The folders of one user's settings, and of the indexes and the daemon. They need not exist yet.
#[derive(Clone, Debug)]
pub struct Dirs {
    pub config: PathBuf,
    pub state: PathBuf,
}

impl Dirs {
    /// The `chosen` folder or `EVERFIND_HOME` for both, or else the usual places in the home folder.
    pub fn new(chosen: Option<PathBuf>, environment: &Environment) -> Result<Dirs> {
        let absolute = |folder: &Path| path::absolute(folder).map_err(|_| Error::NoDataDir);
        let both = |folder: PathBuf| Dirs { config: folder.clone(), state: folder };
        let named = || environment.variable(HOME_VARIABLE).filter(|folder| !folder.is_empty());
        if let Some(folder) = chosen.or_else(|| named().map(PathBuf::from)) {
            return absolute(&folder).map(both);
        }
        let home = absolute(environment.home.as_deref().ok_or(Error::NoDataDir)?)?;
        Ok(if cfg!(windows) {
            // Not in `AppData`, of which a packaged host's children write to a private copy.
            both(migrate(home.join(r"AppData\Local\everfind"), home.join(".everfind"))?)
        } else {
            Dirs {
                config: home.join(".config/everfind"),
                state: home.join(".local/state/everfind"),
            }
        })
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// Where a user who sets `XDG_CONFIG_HOME` may have put `config.toml` instead.
    pub fn xdg_config_file(&self, environment: &Environment) -> Option<PathBuf> {
        let folder = PathBuf::from(environment.variable("XDG_CONFIG_HOME")?);
        let file = folder.join("everfind").join("config.toml");
        let is_usual = environment.home.as_ref().is_some_and(|home| home.join(".config") == folder);
        // Whoever chose another folder on purpose knows that the usual file is not read.
        let is_chosen = self.config == self.state && (is_usual || self.config_file().exists());
        (folder.is_absolute() && file != self.config_file() && !is_chosen).then_some(file)
    }
}
