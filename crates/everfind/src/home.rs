//! Where everfind keeps its own files.
//!
//! Agent hosts start a server with little more than `HOME`, and that server must find the same
//! settings and daemon as a shell does. So the XDG variables are deliberately not read.

use std::path::{Path, PathBuf};
use std::{env, io, path};

use everfind_daemon::StateDir;

/// The variable that puts all of everfind's files in one folder.
pub const VARIABLE: &str = everfind_daemon::HOME_VARIABLE;

/// The folders of one user's settings, indexes and daemon. They need not exist yet.
#[derive(Clone, Debug)]
pub struct Home {
    settings: PathBuf,
    state: PathBuf,
}

/// There is no folder to keep everfind's files in.
#[derive(Debug, thiserror::Error)]
#[error("cannot tell where everfind's files belong ({0}); set {VARIABLE} to an absolute folder")]
pub struct NoHome(io::Error);

impl Home {
    /// `EVERFIND_HOME`, or else the usual places in the user's home folder.
    pub fn locate() -> Result<Home, NoHome> {
        if let Some(folder) = env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) {
            return path::absolute(folder).map(Home::at).map_err(NoHome);
        }
        let user = env::home_dir().ok_or_else(|| io::Error::other("there is no home folder"));
        let user = user.and_then(path::absolute).map_err(NoHome)?;
        Ok(if cfg!(windows) {
            Home::at(user.join(r"AppData\Local\everfind"))
        } else {
            let settings = user.join(".config/everfind");
            Home { settings, state: user.join(".local/state/everfind") }
        })
    }

    /// Everything in this one absolute folder.
    pub fn at(folder: PathBuf) -> Home {
        Home { settings: folder.clone(), state: folder }
    }

    /// `config.toml`.
    pub fn config_file(&self) -> PathBuf {
        self.settings.join("config.toml")
    }

    /// Where a user who sets `XDG_CONFIG_HOME` may have put `config.toml` instead.
    pub fn xdg_config_file(&self) -> Option<PathBuf> {
        let folder = PathBuf::from(env::var_os("XDG_CONFIG_HOME")?);
        let file = folder.join("everfind").join("config.toml");
        // Whoever chose another folder on purpose knows that the usual file is passed over.
        let is_chosen = self.settings == self.state
            && (self.config_file().exists()
                || env::home_dir().is_some_and(|user| user.join(".config") == folder));
        (folder.is_absolute() && file != self.config_file() && !is_chosen).then_some(file)
    }

    /// The folders of the settings and of the state, which may be one.
    pub fn folders(&self) -> [&Path; 2] {
        [&self.settings, &self.state]
    }

    /// The folder of all that everfind writes: the indexes, the socket, its locks and the log.
    pub fn state(&self) -> &Path {
        &self.state
    }

    /// The folder of saved indexes.
    pub fn store(&self) -> PathBuf {
        StateDir::new(&self.state).store()
    }

    /// The daemon's log.
    pub fn log_file(&self) -> PathBuf {
        StateDir::new(&self.state).log_file()
    }
}
