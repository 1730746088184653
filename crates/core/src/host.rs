//! What only the everfind program needs: being the daemon or a child process, and controlling them.
//! None of it is stable.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use everfind_content::documents;
use everfind_daemon::{Client, DaemonInfo, Program};
pub use everfind_daemon::{DAEMON_VARIABLE, DaemonError, HOME_VARIABLE, SETTING_VARIABLES};
pub use everfind_everything::{NOT_ES_STATUS, REAL_ES_VARIABLE};
pub use everfind_fs::file_times::CLOCK_LAG;
pub use everfind_fs::system::bound_idle_memory;
pub use everfind_live::create_private_folder;
use everfind_query::{CancelToken, Error};

pub use crate::backends::name_start;
use crate::config::stored;
use crate::everfind::Everfind;
pub use crate::paths::{current_folder, is_device};
use crate::{child, paths};

/// Sets the process up. If it was started as one of everfind's children, does its whole work.
pub fn run_if_child() -> Option<ExitCode> {
    everfind_daemon::ignore_file_size_signal();
    #[cfg(windows)]
    everfind_everything::serve_sdk_if_asked();
    paths::remote::run_if_child().or_else(|| documents::run_if_child(std::env::args_os()))
}

/// What this program prints when it is set up by `prepare` and given `input`.
pub fn run_again(
    prepare: impl FnOnce(&mut Command),
    input: Vec<u8>,
    cancel: &CancelToken,
) -> Result<Vec<u8>, Error> {
    child::output(&Program::current_exe(), prepare, input, cancel)
}

/// Starts the daemon, unless it runs already.
pub fn start_daemon(Everfind(instance): &Everfind) -> Result<DaemonInfo, DaemonError> {
    let state = instance.backends.index.state.clone();
    Client::new(state, Program::current_exe(), instance.environment.for_daemon()).start()
}

/// Stops the daemon, and waits for its exit. Says whether one was running.
pub fn stop_daemon(Everfind(instance): &Everfind) -> Result<bool, DaemonError> {
    everfind_daemon::stop(&instance.backends.index.state)
}

/// The folder of all that everfind has stored, and those of its entries that are everfind's.
pub fn stored_files(Everfind(instance): &Everfind) -> (&Path, io::Result<Vec<PathBuf>>) {
    (&instance.dirs.state, stored::entries(&instance.dirs.state))
}

/// Where the picker keeps its history. It need not exist.
pub fn history_folder(Everfind(instance): &Everfind) -> PathBuf {
    instance.dirs.state.join(stored::HISTORY)
}

/// Serves as the daemon until it is stopped or idle.
pub fn run_daemon(Everfind(instance): &Everfind) -> Result<(), Box<dyn std::error::Error>> {
    let environment = &instance.environment;
    let settings = environment.for_daemon().settings()?;
    bound_idle_memory();
    Ok(everfind_daemon::serve(&instance.backends.index.state, &settings, environment.git())?)
}
