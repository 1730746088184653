//! The daemon's settings, and the variables that it inherits from the client that starts it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use everfind_fs::ignore::GIT_VARIABLES;
use everfind_fs::watch::WatcherKind;
use everfind_live::Live;
use everfind_query::{Error, GitEnvironment};

use crate::program::Program;
use crate::state::StateDir;

/// The variable that puts all of everfind's files in one folder.
pub const HOME_VARIABLE: &str = "EVERFIND_HOME";
/// Set for the daemon that a client starts. Its program may be a copy under a name, such as `es`,
/// that gives `daemon run` another meaning.
pub const DAEMON_VARIABLE: &str = "EVERFIND_AS_DAEMON";
const WATCHER: &str = "EVERFIND_WATCHER";
const MAX_WATCHES: &str = "EVERFIND_MAX_WATCHES";
const IDLE_SECONDS: &str = "EVERFIND_DAEMON_IDLE_SECONDS";
/// The variables that hold the [`DaemonSettings`].
pub const SETTING_VARIABLES: [&str; 3] = [WATCHER, MAX_WATCHES, IDLE_SECONDS];

/// Longer than any pause in a working day.
const DEFAULT_IDLE_TIMEOUT: Duration = Duration::from_secs(8 * 3600);

/// The only variables that a daemon inherits: its settings, and those that locate git's
/// configuration. The default has none of them.
#[derive(Clone, Debug, Default)]
pub struct DaemonEnvironment(pub(crate) BTreeMap<&'static str, OsString>);

impl DaemonEnvironment {
    /// Takes the variables from `lookup`, such as `|name| std::env::var_os(name)`.
    pub fn capture(lookup: impl Fn(&str) -> Option<OsString>) -> DaemonEnvironment {
        let names = SETTING_VARIABLES.into_iter().chain(GIT_VARIABLES);
        let names = names.chain(cfg!(windows).then_some("SystemRoot"));
        DaemonEnvironment(names.filter_map(|name| Some((name, lookup(name)?))).collect())
    }

    /// Parses the settings. An invalid value is an error, never a silent default.
    pub fn settings(&self) -> Result<DaemonSettings, Error> {
        let watcher = self.parse(WATCHER, "auto, inotify, fanotify or poll")?;
        let idle = self.parse::<NonZeroU32>(IDLE_SECONDS, "a number of seconds, from 1")?;
        let idle = idle.map(|seconds| Duration::from_secs(seconds.get().into()));
        Ok(DaemonSettings {
            watcher: watcher.unwrap_or(WatcherKind::Auto),
            max_watches: self.parse(MAX_WATCHES, "a whole number, such as 100000")?,
            idle_timeout: idle.unwrap_or(DEFAULT_IDLE_TIMEOUT),
        })
    }

    fn parse<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>, Error> {
        let value = self.0.get(name).map(|value| value.to_string_lossy()).unwrap_or_default();
        match value.trim() {
            "" => Ok(None),
            text => text.to_lowercase().parse().map(Some).map_err(|_| Error::InvalidVariable {
                name: name.into(),
                value: text.into(),
                expected: expected.into(),
            }),
        }
    }
}

/// How the indexes are kept current, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct DaemonSettings {
    /// How changes are noticed.
    pub watcher: WatcherKind,
    /// How many inotify watches may be used.
    pub max_watches: Option<usize>,
    /// The daemon exits after this long without a call.
    pub idle_timeout: Duration,
}

impl DaemonSettings {
    /// Opens the indexes that are stored in `state`, in this process. `program` extracts the text of
    /// documents. Only a process that `is_long_lived` builds content indexes in the background.
    pub fn open(
        &self,
        state: &StateDir,
        git: GitEnvironment,
        program: Option<&Program>,
        is_long_lived: bool,
    ) -> Live {
        // If the folder cannot be created, searches still work; nothing is saved.
        let _ = state.create();
        Live::new(everfind_live::Settings {
            store: state.store(),
            state: vec![state.path().to_owned()],
            watcher: self.watcher,
            max_watches: self.max_watches,
            git,
            is_long_lived,
            documents: program.and_then(|it| it.path().ok()).map(|it| (it, state.documents())),
        })
    }
}
