//! The daemon's own settings, which are all that it inherits from the client that starts it.

use std::str::FromStr;
use std::time::Duration;

use everfind_live::{GIT_VARIABLES, Live, WatcherKind, git_environment};
use everfind_query::Error;

use crate::home::Home;

const WATCHER: &str = "EVERFIND_WATCHER";
const MAX_WATCHES: &str = "EVERFIND_MAX_WATCHES";
const IDLE_SECONDS: &str = "EVERFIND_DAEMON_IDLE_SECONDS";

/// Those that [`Settings::from_env`] reads, and the way to git's configuration. A client that has
/// other values for git still gets its own answer.
pub(super) const VARIABLES: [&str; 8] = {
    let [home, xdg, global, system, no_system] = GIT_VARIABLES;
    [WATCHER, MAX_WATCHES, IDLE_SECONDS, home, xdg, global, system, no_system]
};

/// Longer than any pause in a working day.
const DEFAULT_IDLE: Duration = Duration::from_secs(8 * 3600);

/// How the index is kept, and for how long.
pub struct Settings {
    pub watcher: WatcherKind,
    pub max_watches: Option<usize>,
    /// The daemon leaves after this long without a call.
    pub idle: Duration,
}

impl Settings {
    /// Fails on a value that cannot be read, rather than run with another.
    pub fn from_env() -> Result<Settings, Error> {
        let watcher = variable(WATCHER, "auto, inotify, fanotify or poll")?;
        let idle = variable::<std::num::NonZeroU32>(IDLE_SECONDS, "a number of seconds, from 1")?;
        Ok(Settings {
            watcher: watcher.unwrap_or(WatcherKind::Auto),
            max_watches: variable(MAX_WATCHES, "a whole number, such as 100000")?,
            idle: idle.map_or(DEFAULT_IDLE, |seconds| Duration::from_secs(seconds.get().into())),
        })
    }

    /// The index that is stored in `home`.
    pub fn open(&self, home: &Home) -> Live {
        super::os::prepare_saving();
        // A home that cannot be written only means that nothing is saved.
        let _ = home.create();
        Live::new(everfind_live::Settings {
            store: home.store(),
            state: vec![home.state().to_owned()],
            watcher: self.watcher,
            max_watches: self.max_watches,
            git: git_environment(),
        })
    }
}

fn variable<T: FromStr>(name: &str, expected: &str) -> Result<Option<T>, Error> {
    let value = std::env::var_os(name).unwrap_or_default();
    let value = value.to_string_lossy();
    match value.trim() {
        "" => Ok(None),
        text => text.to_lowercase().parse().map(Some).map_err(|_| {
            Error::Unavailable(format!("{name} is {text:?}; set it to {expected}, or unset it"))
        }),
    }
}
